#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <system_error>
#include <type_traits>
#include <utility>

#include <twinrun/core/call.hpp>
#include <twinrun/error.hpp>

namespace twinrun::detail::io {

/// Converts to any IoResult.
using Failed = std::unexpected<std::error_code>;
inline Failed fail(Error error) { return Failed(make_error_code(error)); }
inline Failed fail(std::errc error) { return Failed(make_error_code(error)); }

/// A network call. Being woken only means that it is worth another try, so it may wait many times; the trace shows one
/// `blocked` and one `wake`. Each wait returns false if the task was cancelled.
class IoCall : public Call {
 public:
  IoCall(Op operation, const Object* on, Location at, CallKind how = CallKind::cancellable)
      : Call(operation, on, at, how, 2) {}

  /// Waits for something outside the run, so that meanwhile there is no deadlock. Unlocks `held`.
  [[nodiscard]] bool wait_outside(WaitQueue& queue, std::unique_lock<sync::Lock>& held);
  /// Waits in a queue that has no lock, as in seeded mode, for `limit` at most.
  [[nodiscard]] bool wait(WaitQueue& queue, std::optional<std::chrono::nanoseconds> limit = {});
  [[nodiscard]] bool sleep(std::chrono::nanoseconds duration);

  /// Has each of the call's lines in the trace show `address`.
  void show(std::string address) { address_ = std::move(address); }

  template <class T>
  void report(const IoResult<T>& result) {
    if (!task.traced) [[likely]]
      return;
    if constexpr (std::is_same_v<T, std::size_t>) {
      if (result) return write_result({}, std::to_string(*result));
    } else if constexpr (requires { result->size; }) {
      if (result) return write_result({}, std::to_string(result->size));
    }
    write_result(result ? std::error_code() : result.error(), {});
  }

 private:
  bool goes_on(Decision decision) {
    return decision == Decision::served || decision == Decision::timed_out || conclude(decision);
  }
  void write_result(std::error_code error, const std::string& value);
  std::string with_address(const std::string& value) const;

  bool has_waited_ = false;
  std::string address_;
};

/// The whole of a network call: its check, its step, `body(IoCall&)` and its line in the trace.
template <class F>
std::invoke_result_t<F, IoCall&> operate(Op op, const Object* on, Location where, F body) {
  IoCall call(op, on, where);
  if (!call.passes_check()) return fail(call.refuse().error());
  auto result = body(call);
  call.report(result);
  return result;
}

}  // namespace twinrun::detail::io
