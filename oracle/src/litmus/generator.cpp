// Makes litmus programs from seeds. Models differ only on cycles of program order and communication, so each program
// starts as such a cycle, and then gains updates, fences, other accesses and plain data.
#include <algorithm>
#include <array>
#include <initializer_list>
#include <span>
#include <utility>

#include <twinrun/oracle/litmus.hpp>

namespace twinrun::oracle {
namespace litmus_generation {
namespace {

using Kind = LitmusOperation::Kind;
using enum MemoryOrder;

/// No expression may draw twice unless the language orders the two draws, or compilers would disagree about a seed.
class LitmusGenerator {
 public:
  explicit LitmusGenerator(std::uint64_t seed) : state_(seed) {}

  Litmus generate() {
    const bool with_plain = chance(20);
    room_ = with_plain ? 7 : 9;
    seq_cst_percent_ = pick({0, 0, 25, 50, 75, 90});
    relaxed_percent_ = pick({10, 40, 80});
    add_cycle(with_plain);
    add_fences(pick({0, 0, 40, 90}));
    for (int extra = pick({0, 1, 1, 2, 3}); extra > 0 && room_ > 0; --extra) add_access();
    choose_expected_values();
    if (with_plain) add_plain_accesses();
    return litmus_;
  }

 private:
  using Operations = std::vector<LitmusOperation>;

  /// SplitMix64.
  int below(std::ptrdiff_t bound) {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return static_cast<int>((bits ^ (bits >> 31)) % static_cast<std::uint64_t>(bound));
  }

  bool chance(int percent) { return below(100) < percent; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }

  MemoryOrder order_for(Kind kind) {
    if (chance(seq_cst_percent_)) return seq_cst;
    if (chance(relaxed_percent_)) return relaxed;
    if (kind == Kind::load) return acquire;
    return kind == Kind::store ? release : pick({acquire, release, acq_rel});
  }

  Kind any_update() { return pick({Kind::exchange, Kind::fetch_add, Kind::compare_exchange}); }

  /// Constants differ within a location, and sums differ from them, so that a value tells which write it came from.
  LitmusOperation access(Kind kind, int location) {
    LitmusOperation operation{.kind = kind, .location = location, .order = order_for(kind)};
    if (kind == Kind::fetch_add) {
      operation.value = 10 << additions_[location]++;
    } else if (kind != Kind::load) {
      operation.value = ++constants_[location];
    }
    if (kind == Kind::compare_exchange) operation.failure_order = order_for(Kind::load);
    --room_;
    return operation;
  }

  /// The last access of each thread and the first of the next share a location, and at least one of them writes. A
  /// thread of one access passes the location on, as the writers of IRIW and the updates of a release sequence do.
  void add_cycle(bool starts_with_message) {
    const int threads = pick({2, 2, 2, 3, 3, 3, 3, 4, 4});
    std::vector<bool> single(threads);
    int pairs = threads;
    for (int thread = threads - 1; thread > 0; --thread) {
      single[thread] = threads + pairs > room_ || (pairs > 2 && chance(45));
      if (single[thread]) --pairs;
    }
    locations_ = chance(8) ? 1 : std::min(pairs, pairs == 4 ? 2 : pick({2, 3, 3, 3}));

    // What the last access of each thread does, and what the first of the next one does.
    constexpr std::pair rf{Kind::store, Kind::load};
    constexpr std::pair rb{Kind::load, Kind::store};
    constexpr std::pair mo{Kind::store, Kind::store};
    std::vector<std::pair<Kind, Kind>> edges;
    for (int thread = 0; thread < threads; ++thread) edges.push_back(pick({rf, rf, rb, rb, rb, mo, mo}));
    if (starts_with_message) edges[0] = rf;

    const auto sometimes_update = [&](Kind kind) { return chance(15) ? any_update() : kind; };
    int moves = 0;
    for (int thread = 0; thread < threads; ++thread) {
      const Kind first = edges[(thread + threads - 1) % threads].second;
      const Kind last = edges[thread].first;
      Operations& operations = litmus_.threads.emplace_back();
      if (single[thread]) {
        operations.push_back(access(first == Kind::load ? any_update() : Kind::store, moves % locations_));
        continue;
      }
      operations.push_back(access(sometimes_update(first), moves % locations_));
      moves = (moves + 1) % pairs;
      operations.push_back(access(sometimes_update(last), moves % locations_));
    }
  }

  void add_fences(int percent) {
    for (Operations& thread : litmus_.threads) {
      if (thread.size() < 2 || room_ == 0 || !chance(percent)) continue;
      const MemoryOrder order = pick({acquire, release, acq_rel, acq_rel, seq_cst, seq_cst, seq_cst, seq_cst});
      thread.insert(thread.begin() + 1, {.kind = Kind::fence, .order = chance(2) ? relaxed : order});
      --room_;
    }
  }

  void add_access() {
    Operations& thread = litmus_.threads[below(std::ssize(litmus_.threads))];
    const int location = below(locations_);
    const auto reads = std::ranges::count_if(
        thread, [&](const LitmusOperation& operation) { return operation.reads() && operation.location == location; });
    const Kind kind = reads == 3 ? Kind::store : pick({Kind::load, Kind::load, Kind::store, Kind::store, any_update()});
    const int place = below(std::ssize(thread) + 1);
    thread.insert(thread.begin() + place, access(kind, location));
  }

  void choose_expected_values() {
    for (Operations& thread : litmus_.threads) {
      for (LitmusOperation& operation : thread) {
        if (operation.kind != Kind::compare_exchange) continue;
        // The initial value, or any constant of the location but its own.
        operation.expected = below(constants_[operation.location]);
        if (operation.expected >= operation.value) ++operation.expected;
      }
    }
  }

  /// Where the threads after the first read a location.
  std::vector<std::pair<Operations*, int>> readers_of(int location) {
    std::vector<std::pair<Operations*, int>> readers;
    for (Operations& thread : std::span(litmus_.threads).subspan(1)) {
      for (int place = 0; place < std::ssize(thread); ++place) {
        if (thread[place].reads() && thread[place].location == location) readers.emplace_back(&thread, place);
      }
    }
    return readers;
  }

  /// Passes plain data from the first thread to another, along the last write that another reads. There is one, since
  /// the cycle starts with a message. Whether the data races is mostly left to the orders and fences.
  void add_plain_accesses() {
    Operations& sender = litmus_.threads.front();
    LitmusOperation& flag = *std::find_if(sender.rbegin(), sender.rend(), [&](const LitmusOperation& operation) {
      return operation.may_write() && !readers_of(operation.location).empty();
    });
    const auto readers = readers_of(flag.location);
    int guard = flag.value;
    auto [receiver, place] = readers[below(std::ssize(readers))];
    for (const auto& [thread, other] : readers) {
      // Waiting for a sum makes the data depend on a release sequence.
      const LitmusOperation& update = (*thread)[other];
      if (thread != receiver && update.kind == Kind::fetch_add && chance(70)) guard += update.value;
    }
    if (chance(35)) {
      if (flag.order != seq_cst) flag.order = release;
      if ((*receiver)[place].order != seq_cst) (*receiver)[place].order = acquire;
    }

    ++place;
    if (place < std::ssize(*receiver) && (*receiver)[place].kind == Kind::fence && chance(85)) ++place;
    const bool sender_writes = chance(80);
    const bool receiver_writes = !sender_writes || chance(25);
    LitmusOperation received = plain_access(receiver_writes, 2);
    if (chance(95)) received.guard = guard;
    receiver->insert(receiver->begin() + place, received);
    const int sent_at = chance(75) ? 0 : below(std::ssize(sender) + 1);
    sender.insert(sender.begin() + sent_at, plain_access(sender_writes, 1));
  }

  static LitmusOperation plain_access(bool writes, int value) {
    return writes ? LitmusOperation{.kind = Kind::plain_write, .value = value}
                  : LitmusOperation{.kind = Kind::plain_read};
  }

  std::uint64_t state_;
  Litmus litmus_;
  int room_ = 0;  ///< For atomic operations and fences.
  int locations_ = 0;
  int seq_cst_percent_ = 0;
  int relaxed_percent_ = 0;  ///< Of the orders that are not seq_cst.
  std::array<int, Litmus::max_locations> constants_{};
  std::array<int, Litmus::max_locations> additions_{};
};

}  // namespace
}  // namespace litmus_generation

Litmus litmus_numbered(std::uint64_t seed) { return litmus_generation::LitmusGenerator(seed).generate(); }

}  // namespace twinrun::oracle
