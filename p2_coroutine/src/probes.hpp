// What the scheduler tells internals mode, which keeps its own books and checks them. It says nothing of how the queues
// are laid out. The shipped library defines no `observe`, and there a probe is no code at all.
#pragma once

#include <cstdint>

#include <twinrun/backend/schedulable.hpp>
#include <twinrun/backend/timers.hpp>
#include <twinrun/platform/poller.hpp>
#include <twinrun/platform/second_build.hpp>

namespace twinrun::p2 {

enum class State : std::uint32_t;
class TaskState;
struct Coroutine;
struct Domain;
struct Handback;

enum class Milestone : std::uint8_t {
  queued,       ///< It is about to enter a ready queue or the triggers. A steal or a spill does not count.
  collected,    ///< It was taken from the triggers.
  turn_begins,  ///< It was taken from a ready queue, to run on the calling thread.
  turn_ends,    ///< Its stack is switched out.
};

void observe(Milestone milestone, const Coroutine& task, const Domain& domain);
void observe(const TaskState& task, State from, State to);
/// The calling thread is one of this domain's workers from now on.
void observe(const Domain& domain);
/// The task, on its own stack, is about to switch out, and has not ended.
void observe(const detail::Schedulable& task, const Handback& handback);
/// It has been given the units of its next turn.
void observe(const detail::Schedulable& task);
void observe(const detail::Timer& timer, bool is_armed);
/// The run has descriptors to watch from now on.
void observe(const detail::Poller& poller);

template <class... Facts>
[[gnu::always_inline]] inline void probe([[maybe_unused]] const Facts&... facts) {
  if constexpr (detail::second_build::active) observe(facts...);
}

}  // namespace twinrun::p2
