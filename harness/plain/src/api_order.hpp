#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <memory>
#include <vector>

#include <twinrun/seeded/strategy.hpp>

#include "thread.hpp"

namespace twinrun::plain {

using Threads = std::vector<std::unique_ptr<Thread>>;

/// Has each thread release, and gives all that they did.
VectorClock release_all(const Threads& threads);

/// Tells the race detector what the steps of twinrun's own API put in order, by watching a strategy pick them. It errs
/// on the side of order: steps on one object are all ordered, also two that receive or that take a lock for reading.
class ApiOrder final : public detail::Strategy {
 public:
  ApiOrder(detail::Strategy& source, const Threads& threads) : source_(source), threads_(threads) {}

  void began(Thread& task);
  void returned(Thread& task);
  /// See `detail::order_through`.
  void order_through(Thread& task, const void* object);

  void begin(const detail::World& world) override;
  std::size_t pick(const detail::World& world) override;
  std::size_t choose(const detail::World& world, const detail::Choice& choice) override;
  void end(const detail::World& world) override;

 private:
  void take(const detail::Step& step, Thread& task, std::size_t objects);

  detail::Strategy& source_;
  const Threads& threads_;
  std::vector<VectorClock> by_object_;
  boost::unordered_flat_map<const void*, VectorClock> without_steps_;
  VectorClock ends_and_cancellations_;
  VectorClock network_;
  VectorClock latest_step_;  ///< For the tasks that it spawns or wakes.
  TaskIndex picked_ = detail::no_index;
};

}  // namespace twinrun::plain
