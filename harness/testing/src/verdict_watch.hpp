#pragma once

#include <functional>
#include <utility>

#include <twinrun/seeded/strategy.hpp>

namespace twinrun::detail {

/// Steers as `source` does, and calls `at_verdict` while every task still stands where the verdict found it.
class VerdictWatch final : public Strategy {
 public:
  VerdictWatch(Strategy& source, std::function<void()> at_verdict)
      : source_(source), at_verdict_(std::move(at_verdict)) {}

  void begin(const World& world) override { source_.begin(world); }
  std::size_t pick(const World& world) override { return source_.pick(world); }
  std::size_t choose(const World& world, const Choice& choice) override { return source_.choose(world, choice); }
  void end(const World& world) override {
    source_.end(world);
    at_verdict_();
  }

 private:
  Strategy& source_;
  std::function<void()> at_verdict_;
};

}  // namespace twinrun::detail
