#include <mutex>
#include <string>
#include <utility>

#include <twinrun/web.hpp>

#include "host.hpp"
#include "net/io_call.hpp"

namespace twinrun::web {
namespace {

using emscripten::val;

/// One task's wait for a promise.
class PromiseWait {
 public:
  explicit PromiseWait(const val& promise) { twinrun_watch_promise(this, promise.as_handle(), settle); }
  ~PromiseWait() { twinrun_forget_promise(this); }
  PromiseWait(const PromiseWait&) = delete;
  PromiseWait& operator=(const PromiseWait&) = delete;

  Result<val> outcome(detail::io::IoCall& call) {
    std::unique_lock held(lock_);
    if (!call.wait_outside(waiters_, held)) return std::unexpected(Error::cancelled);
    call.record(is_fulfilled_ ? trace::Status::ok : trace::Status::failed);
    if (!is_fulfilled_) throw Rejected(std::move(value_));
    return std::move(value_);
  }

 private:
  static void settle(void* erased, bool is_fulfilled, emscripten::EM_VAL value) {
    auto& wait = *static_cast<PromiseWait*>(erased);
    wait.is_fulfilled_ = is_fulfilled;
    wait.value_ = val::take_ownership(value);
    if (const detail::Waiter* waiter = serve_first(wait.waiters_)) wake(*waiter->task);
  }

  detail::sync::Lock lock_;
  detail::WaitQueue waiters_;
  bool is_fulfilled_ = false;
  val value_;
};

}  // namespace

Rejected::Rejected(val why) : runtime_error(val::global("String")(why).as<std::string>()), reason(std::move(why)) {}

Result<val> await(const val& promise, Location where) {
  detail::io::IoCall call(trace::Op::blocking, nullptr, where);
  if (!call.passes_check()) return call.refuse();
  return PromiseWait(promise).outcome(call);
}

}  // namespace twinrun::web
