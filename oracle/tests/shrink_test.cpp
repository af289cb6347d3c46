#include <twinrun/oracle/outcomes.hpp>
#include <twinrun/oracle/shrink.hpp>

#include "support.hpp"

namespace twinrun::oracle {
namespace {

TEST(Shrink, CountsStatementsAndOperations) {
  const Scenario scenario = corpus_case("semantics/cancel_keeps_value");
  EXPECT_EQ(count_statements(scenario), 9);
  EXPECT_EQ(count_operations(scenario).at("catch"), 1);
  EXPECT_EQ(count_operations(scenario).at("channel"), 1);
  EXPECT_FALSE(count_operations(scenario).contains("lock"));
}

TEST(Shrink, KeepsOnlyWhatTheFailureNeeds) {
  const auto sometimes_deadlocks = [](const Scenario& candidate) {
    const auto allowed = outcomes(candidate, {.limits = {.idle_steps = 100, .states = 2000}}).allowed;
    return allowed.contains({Verdict::deadlock, {}}) && allowed.contains({Verdict::pass, {}});
  };
  for (const char* name : {"bugs/etcd_6857", "bugs/etcd_7492", "bugs/kubernetes_62464"}) {
    const Scenario small = shrink(corpus_case(name), sometimes_deadlocks);
    EXPECT_TRUE(sometimes_deadlocks(small));
    EXPECT_LE(count_statements(small), 12) << small.source;
    EXPECT_TRUE(shrink(small, sometimes_deadlocks) == small);
  }
}

TEST(Shrink, TriesOnlyAFewEditsOfAHugeScenario) {
  const Scenario huge = parse("fn main() {" + repeated("yield()\n", 200) + "}" + std::string(1'000'000, '#'));
  int tried = 0;
  EXPECT_TRUE(shrink(huge, [&](const Scenario&) { return ++tried == 0; }) == huge);
  EXPECT_GT(tried, 0);
  EXPECT_LT(tried, 100);
}

TEST(Shrink, InlinesUnwrapsAndLowersConstants) {
  const auto prints_over_40 = [](const Scenario& candidate) {
    const auto output = outcomes(candidate).allowed.begin()->output;
    return output.size() == 1 && output[0].size() >= 2 && std::stoi(output[0]) > 40;
  };
  const Scenario big =
      parse("let m = mutex()\nfn f(x) { with(m) { print(x + 7) } }\nfn main() { scope { spawn f(900) } }");
  EXPECT_EQ(shrink(big, prints_over_40).source, "fn main() { print(41) }\n");
}

}  // namespace
}  // namespace twinrun::oracle
