#include "panic_place.hpp"

#include <expected>
#include <filesystem>
#include <string>

namespace twinrun::detail {
namespace {

/// Such an exception nearly always comes from the line of an operation: `.value()` on its result, or its misuse.
bool follows_an_operation(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::bad_expected_access<void>&) {
    return true;
  } catch (const Panic&) {
    return true;
  } catch (...) {
    return false;
  }
}

/// Debug information has whole paths, but steps have what the compiler was given. A report should use one for both.
std::string spelled_as(Location step, const std::string& file) {
  std::string tail = std::filesystem::path(step.file).lexically_normal();
  while (tail.starts_with("../")) tail.erase(0, 3);
  return file == tail || file.ends_with('/' + tail) ? step.file : file;
}

}  // namespace

void locate_panic(const std::exception_ptr& failure, trace::Execution& execution) {
  const std::optional<ThrowSite> site = site_of(failure);
  if (!site) return;
  const Location step = site->latest_step;
  const std::optional<StackFrame> frame = innermost_users_frame(site->stack);
  if (frame && frame->line != 0) {
    execution.place = {spelled_as(step, frame->file), frame->line};
    return;
  }

  std::string& remark = execution.remark;
  if (frame && !frame->function.empty()) remark = "It was thrown in " + frame->function + ". ";
  if (step.line != 0 && follows_an_operation(failure)) {
    execution.place = {step.file, step.line};
    remark += "The line is that of the task's last operation. ";
  } else if (step.line != 0) {
    remark += "The task's last operation was at " + std::string(step.file) + ':' + std::to_string(step.line) + ". ";
  }
  remark += advice_on_missing_lines();
}

}  // namespace twinrun::detail
