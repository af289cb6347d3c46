#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>

#include <twinrun/backend.hpp>
#include <twinrun/candidate/contracts.hpp>
#include <twinrun/launch/runtimes.hpp>
#include <twinrun/run.hpp>

namespace twinrun::candidate {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

void run_on_p1(backend::RunHandle& run) { launch::entry_of(Runtime::p1).run_free(run); }

const int plain = backend::add_runtime(backend::seam_version, "plain", {.name = "plain", .run_free = run_on_p1});
const int stale = backend::add_runtime(backend::seam_version - 1, "stale", {.name = "stale", .run_free = run_on_p1});

auto refusal_of(const Config& config) {
  return [config] { run(config, [] {}); };
}

TEST(Contracts, HoldOnBothBuiltInRuntimes) {
  ASSERT_GT(contracts().size(), 15);
  for (const Runtime runtime : {Runtime::p1, Runtime::p2}) {
    for (const Contract& contract : contracts()) {
      EXPECT_TRUE(contract.suits(runtime));
      EXPECT_NO_THROW(contract.check(runtime)) << contract.name << " on " << launch::name_of(runtime);
    }
  }
}

TEST(AddedRuntime, IsSelectedByName) {
  EXPECT_EQ(runtime_named("plain"), static_cast<Runtime>(plain));
  EXPECT_EQ(run({.runtime = runtime_named("plain")}, [] { return 7; }), 7);
  EXPECT_THAT([] { runtime_named("p3"); }, ThrowsMessage<std::invalid_argument>(HasSubstr("p1 or p2 or plain")));
}

TEST(AddedRuntime, RefusesWhatItDoesNotOffer) {
  EXPECT_THAT(refusal_of({.runtime = runtime_named("plain"), .seed = 1}),
              ThrowsMessage<std::invalid_argument>(HasSubstr("does not offer seeded runs")));
  EXPECT_THAT(refusal_of({.runtime = runtime_named("plain"), .domains = 2}),
              ThrowsMessage<std::invalid_argument>(HasSubstr("does not offer domains")));
}

TEST(AddedRuntime, IsRefusedIfBuiltForAnotherSeam) {
  EXPECT_THAT(refusal_of({.runtime = static_cast<Runtime>(stale)}),
              ThrowsMessage<std::invalid_argument>(HasSubstr("stale was built for version 0 of the seam")));
}

}  // namespace
}  // namespace twinrun::candidate
