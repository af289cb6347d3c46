// Each of GoogleTest's per-thread variables is a pthread key, whose value is made at first use. So a task's state can
// be moved by moving those values, and a thread with none starts afresh.
#include "google_test_state.hpp"

#include <pthread.h>

#include <climits>
#include <cstddef>
#include <string>
#include <utility>

namespace twinrun::detail {

// GoogleTest's own symbols, which are null in a program without it.
[[gnu::weak]] void push_scoped_trace(void* self, const char* file, int line, std::string text) asm(
    "_ZN7testing11ScopedTrace9PushTraceEPKciNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE");
[[gnu::weak]] void destroy_scoped_trace(void* self) asm("_ZN7testing11ScopedTraceD1Ev");
[[gnu::weak]] void make_failure_helper(void* self) asm("_ZN7testing8internal24HasNewFatalFailureHelperC1Ev");
[[gnu::weak]] void destroy_failure_helper(void* self) asm("_ZN7testing8internal24HasNewFatalFailureHelperD1Ev");
/// The key is that object's first member.
[[gnu::weak]] extern const pthread_key_t implicit_sequence_key asm("_ZN7testing8internal25g_gmock_implicit_sequenceE");
/// Defined by the library for instrumented programs. In a program that is run whole, GoogleTest is only more of that
/// program's code, which must not be called before its constructors have run.
[[gnu::weak]] bool is_whole_program() noexcept;

namespace {

struct ThreadKeys {
  std::array<pthread_key_t, 3> keys{};
  std::size_t count = 0;
};

/// The other two keys are private, but they are the ones that get a value when their features are first used.
ThreadKeys keys_of_first_use() {
  ThreadKeys found;
  if (is_whole_program && is_whole_program()) return found;
  if (!push_scoped_trace || !destroy_scoped_trace || !make_failure_helper || !destroy_failure_helper) return found;
  // An allocator may have a key too, which this sets.
  std::vector<void*> before(PTHREAD_KEYS_MAX);
  for (pthread_key_t key = 0; key < before.size(); ++key) before[key] = pthread_getspecific(key);
  std::array<void*, 16> object{};
  push_scoped_trace(&object, "", 0, "");
  destroy_scoped_trace(&object);
  make_failure_helper(&object);
  destroy_failure_helper(&object);
  for (pthread_key_t key = 0; key < before.size() && found.count < 2; ++key) {
    if (before[key] == nullptr && pthread_getspecific(key) != nullptr) found.keys[found.count++] = key;
  }
  return found;
}

/// Before `main`, when nothing has used them yet.
ThreadKeys google_test_keys = keys_of_first_use();

/// A value's type is private too. Its only virtual function is its destructor, whose second entry also frees it.
void delete_value(void* value) {
  using Function = void (*)(void*);
  (*static_cast<Function**>(value))[1](value);
}

bool thread_has_values() {
  for (std::size_t at = 0; at < google_test_keys.count; ++at) {
    if (pthread_getspecific(google_test_keys.keys[at]) != nullptr) return true;
  }
  return false;
}

}  // namespace

bool GoogleTestState::is_needed() {
  // Not before `main`, when gMock's key may not have been made yet.
  static const bool has_keys = [] {
    if (google_test_keys.count == 0) return false;
    if (&implicit_sequence_key != nullptr) google_test_keys.keys[google_test_keys.count++] = implicit_sequence_key;
    return true;
  }();
  return has_keys;
}

void GoogleTestState::take_from_thread(Values& values) noexcept {
  for (std::size_t at = 0; at < google_test_keys.count; ++at) {
    values[at] = pthread_getspecific(google_test_keys.keys[at]);
    if (values[at] != nullptr) pthread_setspecific(google_test_keys.keys[at], nullptr);
  }
}

/// What the thread has now was left by a task that ended there.
void GoogleTestState::give_to_thread(const Values& values) noexcept {
  for (std::size_t at = 0; at < google_test_keys.count; ++at) {
    void* left = pthread_getspecific(google_test_keys.keys[at]);
    if (left != values[at]) pthread_setspecific(google_test_keys.keys[at], values[at]);
    if (left != nullptr) delete_value(left);
  }
}

void GoogleTestState::begin_run() noexcept { take_from_thread(callers_); }
void GoogleTestState::end_run() noexcept { give_to_thread(callers_); }

void GoogleTestState::leaving(TaskIndex task) noexcept {
  if (tasks_.empty() && !thread_has_values()) return;
  if (task >= tasks_.size()) tasks_.resize(task + 1);
  take_from_thread(tasks_[task]);
}

void GoogleTestState::returned(TaskIndex task) noexcept {
  if (!tasks_.empty()) give_to_thread(task < tasks_.size() ? std::exchange(tasks_[task], {}) : Values{});
}

}  // namespace twinrun::detail
