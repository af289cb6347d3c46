#include <chrono>
#include <exception>
#include <filesystem>
#include <memory>
#include <optional>
#include <utility>

#include <twinrun/platform/process.hpp>
#include <twinrun/storage/failure_files.hpp>
#include <twinrun/storage/files.hpp>
#include <twinrun/storage/report_folder.hpp>

#include "../platform/last_acts.hpp"
#include "../stored.hpp"

namespace twinrun::detail {
namespace {

class TestReport {
 public:
  /// If another process has the folder, only the failures' files are written.
  explicit TestReport(const std::string& folder) : path_(std::filesystem::absolute(folder).lexically_normal()) {
    attempt([&] { folder_.emplace(path_); });
    report_.errors.clear();
  }

  void begin_test() {
    ++report_.planned;
    test_began_ = std::chrono::steady_clock::now();
    if (report_.planned == 1) write("it is still running, or was killed");
  }

  void add(const TestBody& body, reports::CaseResult& result) {
    const std::string name = storage::full_name(program_path().filename().native(), body.name);
    if (result.failure) {
      const storage::Replay replay =
          storage::replay_of_test(*result.failure, program_path(), own_arguments(), std::string(body.name));
      attempt([&] { storage::save_failure(replay, path_ / storage::failures_folder, name, *result.failure); });
      result.failure->command = repeating_command(*result.failure, body);
    }
    reports::ProgramResult& entry = report_.tests.emplace_back(reports::test_result_of(name, result));
    entry.seconds = seconds_since(test_began_);
    for (reports::Failure& failure : entry.failures) storage::shorten_test_failure(failure);
    ++report_.finished;
  }

  void write(std::string why_incomplete) {
    if (!folder_) return;
    report_.incomplete = std::move(why_incomplete);
    report_.seconds = seconds_since(began_);
    is_written_ = false;
    attempt([&] {
      folder_->write(report_);
      is_written_ = true;
    });
  }

  void finish() {
    write(is_replay_untaken() ? "no test took TWINRUN_REPLAY" : "");
    if (is_written_) write_error("Report: " + (path_ / "index.html").string() + "\n");
  }

 private:
  static double seconds_since(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  void attempt(FunctionRef<void()> work) try { work(); } catch (const std::runtime_error& error) {
    write_error(std::string("twinrun: TWINRUN_OUT: ") + error.what() + "\n");
    report_.errors.emplace_back(error.what());
  }

  const std::filesystem::path path_;
  const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point test_began_;
  std::optional<storage::ReportFolder> folder_;
  bool is_written_ = false;
  reports::Report report_{.release = std::string(storage::release()), .wave = "by hand", .started = storage::utc_now()};
};

TestReport& test_report(const std::string& folder = "") {
  // A child of a death test exits too, and must leave the folder and its lock alone.
  const auto at_exit = [](TestReport* report) {
    if (!is_first_process()) return;
    const std::unique_ptr<TestReport> owned(report);
    report->finish();
  };
  static const std::unique_ptr<TestReport, decltype(at_exit)> report(new TestReport(folder));
  return *report;
}

}  // namespace

void begin_test_report(const std::string& folder) { test_report(folder).begin_test(); }

void add_to_test_report(const TestBody& body, reports::CaseResult& result, bool is_last) {
  test_report().add(body, result);
  if (is_last) test_report().write("the program ended in the middle of " + std::string(body.name));
}

}  // namespace twinrun::detail
