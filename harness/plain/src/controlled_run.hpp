// One seeded run of instrumented code. The program's threads become tasks of the run, and what they would ask of the
// system becomes its steps. So the controller, the strategies, the shrinker and the reports serve them as they are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/core/run.hpp>
#include <twinrun/scope.hpp>
#include <twinrun/seeded/controller.hpp>

#include "api_order.hpp"
#include "local_descriptors.hpp"
#include "objects.hpp"
#include "process_state.hpp"
#include "race_reporter.hpp"
#include "remarks.hpp"
#include "stale_accesses.hpp"
#include "thread.hpp"

namespace twinrun::plain {

class ControlledRun final : detail::SwitchListener {
 public:
  enum class Extent : std::uint8_t {
    test_body,      ///< The first task is a task of twinrun's API, and the process keeps its state afterwards.
    whole_program,  ///< The first task is the main thread, and all is put back afterwards.
  };

  /// One at a time in a process.
  static detail::Ending execute(Extent extent, const detail::RuntimeEntry& runtime, const detail::Settings& settings,
                                detail::FunctionRef<void()> body);

  /// Null if the system has no room for it.
  Thread* start_thread(void* (*entry)(void*), void* argument, Location where);
  Thread* find_thread(pthread_t handle) const;
  /// Its handle may now be given to another.
  void retire(Thread& thread);
  /// All but the main one, also those that start meanwhile.
  void for_each_thread(detail::FunctionRef<void(Thread&)> visit);
  bool others_are_alive() const { return living_threads_ > 0; }
  /// Whether no thread or task but the first has ever run.
  bool has_one_task() const { return controller_->tasks().size() == 1; }

  /// Only the first counts.
  void give_verdict(Thread& self, Verdict verdict, std::string message, Location where);
  /// Gives the verdict. No more of the program's code runs on this thread.
  [[noreturn]] void end(Thread& self, Verdict verdict, std::string message = {}, Location where = {"", 0});
  /// For a call that twinrun cannot control. The search is then inconclusive.
  [[noreturn]] void refuse(Thread& self, const std::string& call, const char* why, Location where);
  /// After a wait or a step: stops the thread for good if the run has its verdict.
  void leave_if_over(Thread& self) {
    if (self.task.run->over()) [[unlikely]]
      leave(self);
  }

  /// What the system may do one way or another. 0 is the plainest.
  std::size_t choose(std::size_t options) { return controller_->choose({detail::Choice::Kind::mishap, options}); }
  /// What happens before the present point of any thread.
  VectorClock everything_so_far();
  std::string name_of(TaskIndex thread) const;
  const Thread& thread(TaskIndex index) const { return *threads_[index]; }
  std::optional<TaskIndex> owner_of_stack(std::uintptr_t address) const;

  bool is_whole_program() const { return extent_ == Extent::whole_program; }
  detail::Controller& controller() const { return *controller_; }

  ProcessState& process = ProcessState::get();
  const detail::MemoryChecks checks;
  const bool traced;
  const bool has_patient_timers;
  Remarks remarks;
  RaceReporter races{*this};
  ObjectTable<AtomicLocation> atomics;
  ObjectTable<SyncObject> sync_objects;
  ObjectTable<SyncObject> racing_variables;  ///< Where races are not reported, the accesses to these are steps.
  LocalDescriptors descriptors;
  std::optional<MemoryModel> memory;
  std::vector<AtomicValue> large_values;  ///< A trace shows each by its place here.
  StaleAccesses stale_accesses;
  std::vector<ExitHandler> exit_handlers;
  std::vector<pthread_key_t> keys;
  std::vector<void*> freed_blocks;  ///< Of the system's heap. They are kept to the end, so that none is reused.
  std::size_t freed_bytes = 0;
  // What synchronises in code that is not instrumented.
  VectorClock at_thread_exits;  ///< The C++ library makes a future ready there.
  VectorClock through_exceptions;
  std::uint32_t steps_skipped = 0;

 private:
  ControlledRun(Extent extent, const detail::Settings& settings);
  ~ControlledRun();

  void run_first_task(detail::FunctionRef<void()> body);
  void run_on_slot(Thread& self, detail::FunctionRef<void()> body);
  Thread& add_thread(detail::TaskRecord& task);
  void finish(Thread& self);
  bool lend_slot(Thread& thread);
  [[noreturn]] void leave(Thread& self);

  void began(TaskIndex task) noexcept override;
  void ended(TaskIndex task) noexcept override;
  void leaving(TaskIndex task) noexcept override;
  void returned(TaskIndex task) noexcept override;

  struct Chooser {
    std::size_t operator()(std::size_t options) const { return run.choose(options); }
    ControlledRun& run;
  };

  const Extent extent_;
  const Chooser chooser_{*this};
  detail::Controller* controller_ = nullptr;
  Scope* scope_ = nullptr;
  std::vector<std::unique_ptr<Thread>> threads_;  ///< By task.
  std::optional<ApiOrder> api_order_;
  std::size_t living_threads_ = 0;  ///< Those of the program's, apart from its main one.
  std::uint32_t threads_started_ = 0;
  std::vector<Thread*> by_slot_;
  std::deque<std::size_t> free_slots_;
  std::string message_;
  Location where_{"", 0};
};

/// Thrown by pthread_exit.
struct ThreadExit {};

/// Runs the destructors of the thread's `thread_local` variables.
void destroy_thread_locals(Thread& self);
/// Runs those of its pthread keys. With no `self`, it only clears the keys.
void destroy_key_values(Thread* self);

}  // namespace twinrun::plain
