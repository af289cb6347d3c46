#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <utility>

#include <twinrun/detail/test_framework.hpp>
#include <twinrun/search/schedule.hpp>
#include <twinrun/testing.hpp>

namespace twinrun::detail {

/// Null in a program that has none.
TestFramework* test_framework();

/// While this lives, the framework's failed assertions belong to the run in which they happen.
class Assertions {
 public:
  struct Failed {
    Complaint complaint;
    std::size_t steps_before = 0;
  };

  /// A framework has one current test, so this does nothing for a search inside another or on another thread.
  explicit Assertions(const TestBody& body);
  Assertions(const Assertions&) = delete;
  Assertions& operator=(const Assertions&) = delete;
  ~Assertions();

  /// The first failure stops a debugger if `stop_is_due`, which it then clears.
  void begin_run(const search::Recorder& recorder, bool& stop_is_due);
  void end_run();

  /// Of the latest run.
  const std::optional<Failed>& first_failed() const { return first_failed_; }
  bool wants_skip() const { return framework_ != nullptr && framework_->wants_skip(); }

  void grant_skip() { skips_ = true; }
  /// In any run.
  bool has_any_failed() const { return has_any_failed_; }

 private:
  bool hear(Complaint complaint);

  TestFramework* framework_ = nullptr;
  std::mutex mutex_;
  const search::Recorder* recorder_ = nullptr;
  bool* stop_is_due_ = nullptr;
  std::optional<Failed> first_failed_;
  bool has_any_failed_ = false;
  bool skips_ = false;
};

}  // namespace twinrun::detail
