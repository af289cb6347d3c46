#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <twinrun/reports/failure.hpp>
#include <twinrun/search/hunt.hpp>
#include <twinrun/search/token.hpp>
#include <twinrun/testing.hpp>

namespace twinrun::detail {

/// A run spawned more tasks than it may.
struct TooManyTasks : std::runtime_error {
  using runtime_error::runtime_error;
};

/// One body under one set of conditions.
class Trial {
 public:
  /// Throws std::invalid_argument for conditions that make no sense.
  Trial(const TestBody& body, const search::TokenHeader& conditions);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial();

  /// These two throw TooManyTasks.
  Finding hunt(const Search& search, Compare compare);
  Finding replay(const search::Token& token);

 private:
  trace::Execution execute(Runtime runtime, const Seeded& seeded);
  trace::Execution execute_and_stop(Runtime runtime);
  void hear(Complaint complaint);
  search::Program program(Compare compare);
  reports::Failure confirm(search::Witness& witness, Compare compare);
  reports::Failure failure_of(trace::Execution execution) const;
  Finding finding_of(reports::Failure failure, const search::Schedule& schedule) const;

  const TestBody& body_;
  search::TokenHeader conditions_;
  Runtime runtime_ = Runtime::p2;
  std::uint64_t seed_offset_ = 0;
  std::size_t task_limit_ = 0;
  /// A token does not hold the task limit. So no search jumps sooner than a replay may.
  std::size_t tasks_before_jumps_ = Search().task_limit - Search().task_limit / 10;
  Settings settings_;
  std::vector<std::string> command_;  ///< The words that run this program again.
  std::string command_line_;
  std::optional<search::Divergence> divergence_;
  bool stop_is_due_ = false;  ///< A replay stops a debugger once, at its failure.

  search::Recorder* recorder_ = nullptr;  ///< Of the run under way.
  std::mutex complaint_mutex_;
  std::optional<Complaint> complaint_;  ///< The run's first, and how many steps came before it.
  std::size_t steps_before_complaint_ = 0;
};

}  // namespace twinrun::detail
