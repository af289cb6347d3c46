// Each of GoogleTest's per-thread variables is a pthread key, whose value is made at first use. So a task's state can
// be moved by moving those values, and a thread with none starts afresh.
#include <pthread.h>

#include <climits>
#include <cstddef>
#include <string>
#include <vector>

#include <twinrun/platform/google_test_state.hpp>

#include "tsan_ignores.hpp"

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
const ThreadKeys google_test_keys = keys_of_first_use();

/// A value's type is private too. Its only virtual function is its destructor, whose second entry also frees it.
void delete_value(void* value) {
  [[maybe_unused]] const TsanIgnores made_by_another_task;
  using Function = void (*)(void*);
  (*static_cast<Function**>(value))[1](value);
}

/// gMock's key is made by a constructor that may run after ours.
const ThreadKeys& all_keys() {
  static const ThreadKeys all = [] {
    ThreadKeys found = google_test_keys;
    if (&implicit_sequence_key != nullptr) found.keys[found.count++] = implicit_sequence_key;
    return found;
  }();
  return all;
}

}  // namespace

const bool KeptGoogleTestState::is_needed = google_test_keys.count != 0;

[[gnu::noinline]] void KeptGoogleTestState::take_from_thread() noexcept {
  const auto& [keys, count] = all_keys();
  for (std::size_t at = 0; at < count; ++at) {
    values_[at] = pthread_getspecific(keys[at]);
    if (values_[at] != nullptr) pthread_setspecific(keys[at], nullptr);
  }
}

/// What the thread has now was left by a task that ended there.
[[gnu::noinline]] void KeptGoogleTestState::give_to_thread() const noexcept {
  const auto& [keys, count] = all_keys();
  for (std::size_t at = 0; at < count; ++at) {
    void* left = pthread_getspecific(keys[at]);
    if (left != values_[at]) pthread_setspecific(keys[at], values_[at]);
    if (left != nullptr) delete_value(left);
  }
}

}  // namespace twinrun::detail
