// All that a signal handler may do to a task is to resume it, and a suspension cannot be cancelled. So a wait has a
// second task suspend in its place, which passes the news on through a semaphore.
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <twinrun/cancellation.hpp>
#include <twinrun/seeded/controller.hpp>
#include <twinrun/semaphore.hpp>
#include <twinrun/signals.hpp>
#include <twinrun/suspension.hpp>

#include "../platform/signal_subscription.hpp"

namespace twinrun {
namespace {

/// A search must not take the steps that raise and take a signal for independent.
void touch_signals() {
  if (detail::Controller* controller = detail::current_controller()) controller->touch_everything();
}

}  // namespace

class SignalListener::Arrivals {
 public:
  explicit Arrivals(const std::set<int>& signals)
      : signals_(signals.begin(), signals.end()),
        pending_(signals.size()),
        subscription_(signals_, [this](int signal) { add(signal); }) {}

  /// Of the signals that are pending, the one that has been so for longest.
  std::optional<int> take() {
    touch_signals();
    while (true) {
      const auto oldest = std::ranges::min_element(pending_, {}, &Pending::rank);
      std::uint64_t count = oldest->count.load();
      if (count == 0 && !any_pending()) return std::nullopt;
      if (count > 0 && oldest->count.compare_exchange_strong(count, count - 1))
        return signals_[oldest - pending_.begin()];
    }
  }

  /// Returns when a signal may be pending, or the task is cancelled.
  void await(Location where) const {
    Semaphore news(0, where);
    news.set_name("signal (" + names() + ")");
    const auto relay = [&] {
      suspend_until_signal(where);
      news.release(1, where);
    };
    scope(
        [&](Scope& hidden) {
          const auto suspended = hidden.spawn({.name = "signal relay"}, relay, where);
          if (!news.acquire(1, where)) resume(suspended, where);
        },
        where);
  }

 private:
  struct Pending {
    std::uint64_t rank() const { return count.load() == 0 ? UINT64_MAX : since.load(); }

    std::atomic<std::uint64_t> count = 0;
    std::atomic<std::uint64_t> since = 0;
  };

  /// Handlers run one at a time.
  void add(int signal) {
    touch_signals();
    Pending& pending = pending_[std::ranges::find(signals_, signal) - signals_.begin()];
    if (pending.count.load() == 0) pending.since.store(++stamp_);
    pending.count.fetch_add(1);
  }

  bool any_pending() const {
    return std::ranges::any_of(pending_, [](const Pending& pending) { return pending.count.load() > 0; });
  }

  void suspend_until_signal(Location where) const {
    detail::TaskRecord& task = detail::this_record();
    task.own.handlers = nullptr;  // A user's handler for suspensions is not meant for this one.
    // No signal will come from outside to a search, which would wait for ever where it should report a deadlock.
    std::optional<Waker> keeps_run_open;
    if (!task.controller || !task.run->settings().capture) keeps_run_open.emplace();
    const detail::SignalSubscription resumes(signals_,
                                             [&](int) { task.backend->trigger(task, detail::Signal::resume); });
    touch_signals();
    if (!any_pending()) suspend(where);
  }

  std::string names() const {
    std::string text;
    for (const int signal : signals_) text += (text.empty() ? "" : " or ") + detail::signal_name(signal);
    return text;
  }

  const std::vector<int> signals_;
  std::vector<Pending> pending_;  ///< For each of `signals_`.
  std::uint64_t stamp_ = 0;
  detail::SignalSubscription subscription_;
};

SignalListener::SignalListener(std::initializer_list<int> signals) {
  if (signals.size() == 0) throw Panic("a SignalListener needs at least one signal");
  arrivals_ = std::make_unique<Arrivals>(signals);
}

SignalListener::~SignalListener() = default;

Result<int> SignalListener::wait(Location where) const {
  while (!cancelled(where)) {
    if (const std::optional<int> signal = arrivals_->take()) return *signal;
    arrivals_->await(where);
  }
  return std::unexpected(Error::cancelled);
}

}  // namespace twinrun
