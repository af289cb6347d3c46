#pragma once

#include <twinrun/detail/function_ref.hpp>
#include <twinrun/seeded/strategy.hpp>

#include "hang_watch.hpp"

namespace twinrun::detail {

/// Steers as `source` does. It tells `hangs` of each step, and calls `at_verdict` while every task still stands where
/// the verdict found it.
class RunWatch final : public Strategy {
 public:
  RunWatch(Strategy& source, HangWatch& hangs, FunctionRef<void()> at_verdict)
      : source_(source), hangs_(hangs), at_verdict_(at_verdict) {}

  void begin(const World& world) override { source_.begin(world); }
  std::size_t pick(const World& world) override {
    hangs_.step();
    return source_.pick(world);
  }
  std::size_t choose(const World& world, const Choice& choice) override { return source_.choose(world, choice); }
  void end(const World& world) override {
    source_.end(world);
    at_verdict_();
  }

 private:
  Strategy& source_;
  HangWatch& hangs_;
  FunctionRef<void()> at_verdict_;
};

}  // namespace twinrun::detail
