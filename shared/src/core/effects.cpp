#include <exception>
#include <memory>
#include <optional>
#include <tuple>

#include <twinrun/cancellation.hpp>
#include <twinrun/core/call.hpp>
#include <twinrun/core/cleanup.hpp>
#include <twinrun/core/compact_stacks.hpp>
#include <twinrun/scope.hpp>

#include "../primitives/channel.hpp"
#include "handlers.hpp"
#include "panic_place.hpp"

namespace twinrun::detail {
namespace {

/// Makes `frame` the task's nearest handler for a while.
class NearestHandler {
 public:
  NearestHandler(TaskRecord& task, const HandlerFrame* frame)
      : task_(task), before_(std::exchange(task.own.handlers, frame)) {}
  ~NearestHandler() { task_.own.handlers = before_; }
  NearestHandler(const NearestHandler&) = delete;
  NearestHandler& operator=(const NearestHandler&) = delete;

 private:
  TaskRecord& task_;
  const HandlerFrame* before_;
};

/// The two rendezvous between performers and a server. The server answers before it takes another request, so only one
/// performer at a time waits for an answer. Performing is no cancellation point. The request lives on the performer's
/// stack, so once the server has it nothing may end the wait for the answer.
class Service {
 public:
  explicit Service(Location where)
      : where_(where), requests_(element_type<void*>, 0, where), answers_(element_type<std::exception_ptr>, 0, where) {}

  void ask(void* request) {
    const Loan loan(this_record());
    std::optional<std::exception_ptr> answer;
    if (!shield([&] { return requests_.send(&request, WaitPolicy::wait, where_); })) {
      if (deserted_.load()) throw Panic("the task that was to serve this effect could not start");
      unwind(this_record());  // Only the cancellation after a verdict gets through a shield.
    }
    std::ignore = answers_.receive(&answer, WaitPolicy::insist, where_);
    if (*answer) std::rethrow_exception(*answer);
  }

  void answer_all(Handler handler) {
    std::optional<void*> request;
    while (shield([&] { return requests_.receive(&request, WaitPolicy::wait, where_); })) {
      std::exception_ptr error;
      try {
        call_users_code(this_record(), [&] { handler(*request); });
      } catch (...) {
        error = std::current_exception();
      }
      std::ignore = answers_.send(&error, WaitPolicy::insist, where_);
    }
  }

  void close() { requests_.close(where_); }

  /// The server holds this until it starts. On P2 it may get no stack, and then no performer must wait for it.
  auto promise_to_serve() {
    const auto desert = [](Service* service) {
      service->deserted_.store(true);
      service->close();
    };
    return std::unique_ptr<Service, decltype(desert)>(this, desert);
  }

 private:
  Location where_;
  sync::Atomic<bool> deserted_ = false;
  Channel requests_;
  Channel answers_;
};

}  // namespace

void run_handled(const void* type_key, Handler handler, FunctionRef<void()> body) {
  TaskRecord& task = this_record();
  const HandlerFrame frame{type_key, handler, task.own.handlers};
  const NearestHandler installed(task, &frame);
  body();
}

bool offer_to_handler(const void* type_key, void* request) {
  TaskRecord& task = this_record();
  charge(task, CallKind::immediate);
  const HandlerFrame* frame = nearest_handler(task, type_key);
  if (!frame) return false;
  const NearestHandler outward(task, frame->outer);
  frame->handler(request);
  return true;
}

void run_served(const TaskOptions& server, const void* type_key, Handler handler, FunctionRef<void()> body,
                Location where) {
  Service service(where);
  scope(
      [&](Scope& hidden) {
        auto serve = [handler, promise = service.promise_to_serve()]() mutable {
          promise.release()->answer_all(handler);
        };
        hidden.spawn(server, std::move(serve), where);
        try {
          call_users_code(this_record(),
                          [&] { run_handled(type_key, [&](void* request) { service.ask(request); }, body); });
        } catch (...) {
          service.close();
          throw;
        }
        service.close();
      },
      where);
}

}  // namespace twinrun::detail
