#include "program_heap.hpp"

#include <cstdlib>

// Every instrumented file that includes twinrun's API defines this.
extern "C" [[gnu::weak]] const char twinrun_program_uses_api;

namespace twinrun::detail {

bool is_whole_program() noexcept { return &twinrun_program_uses_api == nullptr; }

}  // namespace twinrun::detail

namespace twinrun::plain {
namespace {

constinit Heap the_program_heap;
constinit bool has_loaded = false;
constinit bool free_thread_was_started = false;

bool is_set(const char* variable) {
  const char* value = std::getenv(variable);
  return value && *value != '\0';
}

}  // namespace

bool restarts_program() noexcept {
  enum class Answer : unsigned char { unknown, no, yes };
  static constinit Answer answer = Answer::unknown;
  if (answer == Answer::unknown) {
    answer = &twinrun_program_uses_api == nullptr && (is_set("TWINRUN_CHANNEL") || is_set("TWINRUN_REPLAY"))
                 ? Answer::yes
                 : Answer::no;
  }
  return answer == Answer::yes;
}

void finish_loading() { has_loaded = true; }
bool is_loading() noexcept { return !has_loaded && restarts_program(); }
Heap& program_heap() noexcept { return the_program_heap; }

void note_free_thread() noexcept {
  if (is_loading()) free_thread_was_started = true;
}
bool has_free_thread() { return free_thread_was_started; }

}  // namespace twinrun::plain
