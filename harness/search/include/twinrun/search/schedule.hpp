// The decisions of one run, and the strategies that write them down and follow them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <twinrun/seeded/strategy.hpp>
#include <twinrun/strategies/fair.hpp>

namespace twinrun::search {

/// What was decided inside a step. An arm is given by its number in the source.
struct Answer {
  detail::Choice::Kind kind = detail::Choice::Kind::value;
  std::uint64_t value = 0;
  bool operator==(const Answer&) const = default;
};

struct Move {
  static constexpr std::uint32_t no_timer = UINT32_MAX;

  std::uint32_t task = 0;
  std::uint32_t timer = no_timer;  ///< Which of the task's timers fires. With none, the task takes its own next step.
  std::vector<Answer> answers{};   ///< Those of the first move start with any that were given before it.
  bool operator==(const Move&) const = default;
};

struct Schedule {
  std::vector<Move> moves;
  /// The names for `Move::task`. With none, tasks are numbered in the order in which the run spawns them.
  std::vector<std::string> tasks;
  /// Optional, and read only for `HuntOptions::near`: what the moves did. Assign the trace of the run that took them,
  /// as it is: `schedule.events = execution.events`. Places may be missing, and `tasks` is then not needed.
  trace::Trace events{};
};

/// The steps of a trace, such as the oracle's. Following them needs `Timers::any`.
Schedule schedule_of(const trace::Trace& events);

/// How often one task's step is followed by another's.
std::size_t count_switches(const Schedule& schedule);

/// Passes on another strategy's decisions, and keeps those of the latest run.
class Recorder final : public detail::Strategy {
 public:
  /// Names cost time, and are needed only to change the schedule afterwards.
  explicit Recorder(detail::Strategy& source, bool with_names = false) : source_(&source), with_names_(with_names) {}

  void begin(const detail::World& world) override;
  std::size_t pick(const detail::World& world) override;
  std::size_t choose(const detail::World& world, const detail::Choice& choice) override;
  void end(const detail::World& world) override;

  const Schedule& schedule() const { return schedule_; }
  /// The run has its verdict: whatever its tasks still do is cleaning up.
  bool ended() const { return ended_; }

 private:
  detail::Strategy* source_;
  bool with_names_;
  Schedule schedule_;
  std::vector<Answer> early_answers_;  ///< Given before the first step.
  bool ended_ = false;
};

/// Tells which of a schedule's tasks each task of a run is.
class TaskNumbers {
 public:
  explicit TaskNumbers(const Schedule& schedule);

  void begin();
  /// `detail::no_index` if the schedule has no such task.
  std::uint32_t of(const detail::World& world, detail::TaskIndex task);
  /// Where the move is among the enabled steps, if it is. Only a timer's takes a search.
  std::optional<std::size_t> find(const detail::World& world, const Move& move);

 private:
  std::unordered_map<std::string_view, std::uint32_t> by_name_;
  std::vector<std::uint32_t> numbers_;
  std::vector<detail::TaskIndex> tasks_;  ///< By number.
};

/// Where a run left the schedule that it should follow.
struct Misfit {
  std::size_t step = 0;  ///< From 1.
  std::string reason;
};

/// Takes exactly a schedule's steps, and abandons the run at the first that cannot be taken. If the run outlasts the
/// schedule, it goes on fairly.
class Follower final : public detail::Strategy {
 public:
  explicit Follower(const Schedule& schedule) : schedule_(schedule) {}

  void begin(const detail::World& world) override;
  std::size_t pick(const detail::World& world) override;
  std::size_t choose(const detail::World& world, const detail::Choice& choice) override;
  void end(const detail::World& world) override;

  /// Also set if the run ended with steps left over.
  const std::optional<Misfit>& misfit() const { return misfit_; }

 private:
  const Schedule& schedule_;
  TaskNumbers numbers_{schedule_};
  std::size_t taken_ = 0;
  std::vector<Answer> answers_;  ///< Those of the current step that have not been asked for.
  strategies::Fair afterwards_{0};
  std::optional<Misfit> misfit_;
};

}  // namespace twinrun::search
