#include <algorithm>
#include <exception>
#include <map>
#include <optional>
#include <utility>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/isolation.hpp>
#include <twinrun/application/relay.hpp>
#include <twinrun/reports/json.hpp>
#include <twinrun/workers/pool.hpp>

namespace twinrun::application {
namespace {

struct LegNumber {
  std::size_t hunt = 0;
  std::uint64_t leg = 0;
  auto operator<=>(const LegNumber&) const = default;
};

struct EndedLeg {
  reports::CaseResult result{};
  std::exception_ptr error{};

  bool ends_the_relay() const { return error || result.failure; }
};

EndedLeg read_leg(const workers::Ended& ended, const std::string& name) try {
  const auto answer = answer_or_failure(ended, name);
  if (!answer) return {{.verdict = answer.error().verdict, .failure = answer.error()}};
  return {reports::unpack<reports::CaseResult>(*answer).value()};
} catch (const std::runtime_error&) {
  return {.error = std::current_exception()};
}

/// The result of a hunt up to and including `leg`.
reports::CaseResult after(const reports::CaseResult& earlier, reports::CaseResult leg) {
  leg.runs += earlier.runs;
  if (leg.failure) {
    if (leg.failure->searched.runs != 0) leg.failure->searched.runs += earlier.runs;
    return leg;
  }
  for (const std::string& caveat : earlier.caveats) {
    if (std::ranges::count(leg.caveats, caveat) != 0) continue;
    leg.caveats.push_back(caveat);
    leg.note += " " + caveat;
  }
  return leg;
}

/// Hands out legs in order, and counts them in that order, however they end.
class Relay {
 public:
  explicit Relay(std::span<const HuntInLegs> hunts) : hunts_(hunts) {
    for (const HuntInLegs& hunt : hunts) legs_.push_back(hunt.most_legs);
  }

  /// Nothing if no leg is worth starting now.
  std::optional<LegNumber> start() {
    if (is_over() || std::ranges::any_of(early_, [](const auto& early) { return early.second.ends_the_relay(); })) {
      return std::nullopt;
    }
    if (next_.hunt < legs_.size() && next_.leg >= legs_[next_.hunt]) next_ = {next_.hunt + 1, 0};
    if (next_.hunt == legs_.size()) return std::nullopt;
    return LegNumber{next_.hunt, next_.leg++};
  }

  workers::ForkedCall work_of(LegNumber number) const {
    return minding_limits([this, number](workers::Heartbeat& heartbeat) {
      return reports::pack(hunts_[number.hunt].run_leg(number.leg, heartbeat));
    });
  }

  void finish(LegNumber number, const workers::Ended& ended) {
    if (number.leg >= legs_[number.hunt]) return;
    EndedLeg leg = read_leg(ended, hunts_[number.hunt].name);
    if (leg.ends_the_relay() || !leg.result.has_next_leg) {
      legs_[number.hunt] = number.leg + 1;
      early_.erase(early_.upper_bound(number), early_.lower_bound({number.hunt + 1, 0}));
    }
    early_.emplace(number, std::move(leg));
    while (!is_over() && early_.contains(due_)) count(std::move(early_.extract(due_).mapped()));
  }

  bool is_over() const { return has_failed_ || due_.hunt == hunts_.size(); }

  void show(const RelayObserver& observe) const {
    if (!is_over()) observe(due_.hunt, so_far_.runs);
  }

  std::vector<reports::CaseResult> results() && {
    if (error_) std::rethrow_exception(error_);
    return std::move(results_);
  }

 private:
  void count(EndedLeg leg) {
    has_failed_ = leg.ends_the_relay();
    error_ = leg.error;
    so_far_ = after(so_far_, std::move(leg.result));
    if (++due_.leg < legs_[due_.hunt]) return;
    results_.push_back(std::exchange(so_far_, {}));
    due_ = {due_.hunt + 1, 0};
  }

  std::span<const HuntInLegs> hunts_;
  std::vector<std::uint64_t> legs_;      ///< How many each hunt has at most, by what is known so far.
  LegNumber next_;                       ///< The next to start.
  LegNumber due_;                        ///< The next to count.
  std::map<LegNumber, EndedLeg> early_;  ///< Those that ended before the one that is due.
  reports::CaseResult so_far_;           ///< Of the hunt that is due.
  std::vector<reports::CaseResult> results_;
  bool has_failed_ = false;
  std::exception_ptr error_;
};

void run_in_workers(Relay& relay, const Context& context, const RelayObserver& observe) {
  workers::Pool pool(context.jobs);
  unsigned busy = 0;
  const std::function<void()> start_more = [&] {
    for (std::optional<LegNumber> number; busy < context.jobs && (number = relay.start()); ++busy) {
      pool.add({relay.work_of(*number), context.patience}, [&, number = *number](const workers::Ended& ended) {
        --busy;
        relay.finish(number, ended);
        if (relay.is_over()) pool.stop();
        start_more();
      });
    }
  };
  start_more();
  pool.run([&] { relay.show(observe); });
  if (pool.interruption() != 0) throw Interrupted{pool.interruption()};
}

void run_in_this_process(Relay& relay, const RelayObserver& observe) {
  workers::Heartbeat unwatched;
  while (const std::optional<LegNumber> number = relay.start()) {
    relay.show(observe);
    relay.finish(*number, {.output = relay.work_of(*number)(unwatched)});
  }
}

}  // namespace

std::vector<reports::CaseResult> run_relay(std::span<const HuntInLegs> hunts, const Context& context,
                                           const RelayObserver& observe) {
  Relay relay(hunts);
  context.forks ? run_in_workers(relay, context, observe) : run_in_this_process(relay, observe);
  return std::move(relay).results();
}

}  // namespace twinrun::application
