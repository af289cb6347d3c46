#include <cstdlib>
#include <stdexcept>

#include "support/threads.hpp"

namespace twinrun::test {
namespace {

class Environment : public ::testing::Test {
 protected:
  ~Environment() override {
    for (const char* name : {"TWINRUN_RUNTIME", "TWINRUN_WORKERS", "TWINRUN_SEED"}) unsetenv(name);
  }
};

TEST_F(Environment, SwitchesTheRuntimeUnlessTheConfigSaysOtherwise) {
  setenv("TWINRUN_WORKERS", "1", 1);
  EXPECT_EQ(threads_of_ten_living_tasks({}), 1U);
  setenv("TWINRUN_RUNTIME", "p1", 1);
  EXPECT_EQ(threads_of_ten_living_tasks({}), 10U);
  EXPECT_EQ(threads_of_ten_living_tasks({.runtime = Runtime::p2}), 1U);
}

TEST_F(Environment, ASeedRepeatsARun) {
  const auto draw = [](const char* seed) {
    setenv("TWINRUN_SEED", seed, 1);
    return run([] { return choose(1 << 30); });
  };
  EXPECT_EQ(draw("5"), draw("5"));
  EXPECT_NE(draw("5"), draw("6"));
}

TEST_F(Environment, AValueThatMakesNoSenseIsAnError) {
  for (const auto& [name, value] : {std::pair{"TWINRUN_RUNTIME", "p3"},
                                    {"TWINRUN_WORKERS", "0"},
                                    {"TWINRUN_WORKERS", "2x"},
                                    {"TWINRUN_SEED", "-1"},
                                    {"TWINRUN_SEED", "99999999999999999999"}}) {
    setenv(name, value, 1);
    EXPECT_THAT([] { run([] {}); }, throws<std::invalid_argument>(name));
    unsetenv(name);
  }
  EXPECT_THAT([] { run({.stack_size = 1}, [] {}); }, throws<std::invalid_argument>("stack_size"));
}

}  // namespace
}  // namespace twinrun::test
