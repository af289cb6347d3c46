#include <stdexcept>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

SUITE_ON_EVERY_RUNTIME(Effects);

struct Ask {
  using Answer = int;
  int question;
};

TEST_P(Effects, GoToTheNearestHandlerAndThenOutward) {
  run([] {
    const auto from_a_child = [] {
      return scope([](Scope& tasks) { return tasks.spawn([] { return perform(Ask{1}); }).join(); });
    };
    const auto inner = [&] { return handle<Ask>([](Ask ask) { return 10 * perform(ask); }, from_a_child); };
    EXPECT_EQ(handle<Ask>([](Ask ask) { return ask.question + 1; }, inner), 20);
    EXPECT_THAT([] { perform(Ask{1}); }, throws("nothing handles"));
  });
}

TEST_P(Effects, AServedHandlerRunsInItsOwnTask) {
  twinrun::run(with_domains(2), [] {
    const auto answer = [](Ask ask) {
      if (ask.question < 0) throw std::runtime_error("negative");
      return ask.question + static_cast<int>(current_domain());
    };
    serve<Ask>({.domain = 1}, answer, [] {
      EXPECT_EQ(perform(Ask{10}), 11);
      EXPECT_THAT([] { perform(Ask{-1}); }, throws<std::runtime_error>("negative"));
      EXPECT_EQ(perform(Ask{20}), 21);
      EXPECT_EQ(current_domain(), 0U);
    });
  });
}

TEST_P(Effects, OnlyExplicitYieldsReachAHandler) {
  run([] {
    int seen = 0;
    const auto count = [&](effects::Yield effect) {
      ++seen;
      grant_budget(10);
      perform(effect);
    };
    handle<effects::Yield>(count, [] {
      Atomic<int> busy;
      for (int i = 0; i < 1000; ++i) busy.fetch_add(1);
      yield();
      yield();
    });
    EXPECT_EQ(seen, 2);
  });
}

TEST_P(Effects, AHandlerCanReplaceSleep) {
  run([] {
    std::chrono::nanoseconds skipped{};
    const auto skip = [&](effects::Sleep effect) -> Result<> {
      skipped += effect.duration;
      return {};
    };
    EXPECT_TRUE(handle<effects::Sleep>(skip, [] { return sleep(24h); }));
    EXPECT_EQ(skipped, 24h);
  });
}

}  // namespace
}  // namespace twinrun::test
