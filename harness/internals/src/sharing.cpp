#include "sharing.hpp"

#include <algorithm>
#include <bitset>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

#include "stage.hpp"

namespace twinrun::internals {
namespace {

constexpr unsigned most_counted_workers = 128;
/// So many are served before the count, and so many again during it.
constexpr std::uint64_t requests_of_each_worker = 200;

/// Gives each thread a step in turn, and keeps the books of caches that hold one variable in each line.
class CacheCounter final : public detail::Strategy {
 public:
  explicit CacheCounter(unsigned workers) : window_(workers * requests_of_each_worker) {}

  std::size_t pick(const detail::World& world) override {
    const auto turns_away = [&](const detail::Step& step) { return step.task - thread_ - 1; };
    const auto step = std::ranges::min_element(world.enabled(), {}, turns_away);
    thread_ = step->task;
    if (step->object != detail::no_index) count(holders_[step->object], step->writes);
    return step - world.enabled().begin();
  }

  /// A client asks before each request whether to make it.
  std::size_t choose(const detail::World&, const detail::Choice& choice) override {
    if (choice.kind != detail::Choice::Kind::value) return 0;
    ++asked_;
    if (is_counting()) {
      ++sharing_.requests;
      sharing_.busy_workers = busy_.set(thread_).count();
    }
    return asked_ <= 2 * window_ ? 1 : 0;
  }

  const Sharing& sharing() const { return sharing_; }

 private:
  using Threads = std::bitset<most_counted_workers>;

  struct Holders {
    Threads threads;
    bool was_written = false;  ///< During the count. Otherwise only the first read of each thread would miss.
  };

  bool is_counting() const { return asked_ > window_ && asked_ <= 2 * window_; }

  void count(Holders& holders, bool writes) {
    const Threads own = Threads().set(thread_);
    const bool misses = writes ? (holders.threads & ~own).any() : holders.was_written && !holders.threads[thread_];
    holders.threads = writes ? own : holders.threads | own;
    if (!is_counting()) return;
    holders.was_written |= writes;
    ++sharing_.operations;
    sharing_.contended += misses ? 1 : 0;
  }

  const std::uint64_t window_;
  std::uint64_t asked_ = 0;
  detail::TaskIndex thread_ = 0;
  std::unordered_map<detail::ObjectIndex, Holders> holders_;
  Threads busy_;
  Sharing sharing_;
};

}  // namespace

Sharing count_sharing(unsigned workers) {
  if (workers == 0 || workers > most_counted_workers) {
    throw std::invalid_argument("the workers must be from 1 to " + std::to_string(most_counted_workers));
  }
  const std::vector<Workload> cases = built_in_cases();
  const Workload& requests = *std::ranges::find(cases, "independent_requests", &Workload::name);
  CacheCounter counter(workers);
  TransitionCounts transitions{};
  const Performance ended = Stage::get().perform({Runtime::p2, workers, Setup::Sizes::shipped}, {.strategy = &counter},
                                                 transitions, requests);
  if (ended.execution.outcome.verdict != Verdict::pass)
    throw std::runtime_error(ended.rule + ": " + ended.execution.message);
  return counter.sharing();
}

}  // namespace twinrun::internals
