// Carries out a litmus program with real atomics, fences and plain variables. A thread writes only to its own results,
// so nothing but the program's own operations orders one thread with another.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <string>
#include <utility>

#include <twinrun/oracle/litmus.hpp>

namespace twinrun::litmus {

using oracle::Litmus;
using oracle::LitmusOperation;
using oracle::MemoryOrder;

class Interpreter {
 public:
  explicit Interpreter(const Litmus& litmus) : litmus_(litmus) {}

  void run_thread(std::size_t thread) {
    int latest = 0;
    Results& results = results_[thread];
    for (const LitmusOperation& operation : litmus_.threads[thread]) {
      const int value = operation.guard && *operation.guard != latest ? Litmus::skipped : perform(operation);
      if (!operation.reads()) continue;
      results.values[results.count++] = value;
      if (!operation.is_plain()) latest = value;
    }
  }

  /// In the oracle's form. All threads must have ended.
  std::string outcome() const {
    std::string text;
    const auto add = [&](int value) { text += (text.empty() ? "" : " ") + std::to_string(value); };
    for (const Results& results : results_) {
      for (std::size_t at = 0; at < results.count; ++at) add(results.values[at]);
    }
    for (int location = 0; location < litmus_.atomic_locations(); ++location) add(atomics_[location].value.load());
    return text;
  }

 private:
  struct Results {
    std::array<int, Litmus::max_operations> values{};
    std::size_t count = 0;
  };
  /// A processor reorders more readily between cache lines.
  struct alignas(64) Atomic {
    std::atomic<int> value = 0;
  };

  static std::memory_order standard(MemoryOrder order) {
    static constexpr std::array orders = {std::memory_order_relaxed, std::memory_order_acquire,
                                          std::memory_order_release, std::memory_order_acq_rel,
                                          std::memory_order_seq_cst};
    return orders[std::to_underlying(order)];
  }

  // g++ takes an order that is no constant for seq_cst. On x86 only the code of these two depends on the order.
  static void store(std::atomic<int>& atomic, int value, MemoryOrder order) {
    if (order == MemoryOrder::relaxed) return atomic.store(value, std::memory_order_relaxed);
    if (order == MemoryOrder::release) return atomic.store(value, std::memory_order_release);
    atomic.store(value);
  }
  static void fence(MemoryOrder order) {
    if (order == MemoryOrder::acquire) std::atomic_thread_fence(std::memory_order_acquire);
    if (order == MemoryOrder::release) std::atomic_thread_fence(std::memory_order_release);
    if (order == MemoryOrder::acq_rel) std::atomic_thread_fence(std::memory_order_acq_rel);
    if (order == MemoryOrder::seq_cst) std::atomic_thread_fence(std::memory_order_seq_cst);
  }

  /// Gives what the operation read, if it reads.
  int perform(const LitmusOperation& operation) {
    using enum LitmusOperation::Kind;
    std::atomic<int>& atomic = atomics_[operation.location].value;
    const std::memory_order order = standard(operation.order);
    int found = operation.expected;
    switch (operation.kind) {
      case load:
        return atomic.load(order);
      case exchange:
        return atomic.exchange(operation.value, order);
      case fetch_add:
        return atomic.fetch_add(operation.value, order);
      case plain_read:
        return plain_[operation.location];
      case plain_write:
        plain_[operation.location] = operation.value;
        break;
      case store:
        Interpreter::store(atomic, operation.value, operation.order);
        break;
      case fence:
        Interpreter::fence(operation.order);
        break;
      case compare_exchange:
        atomic.compare_exchange_strong(found, operation.value, order, standard(operation.failure_order));
        break;
    }
    return found;
  }

  std::array<Atomic, Litmus::max_locations> atomics_;
  /// The first two share a word, whose bytes the race detector must tell apart.
  alignas(8) std::array<int, Litmus::max_locations> plain_{};
  std::array<Results, Litmus::max_threads> results_;
  const Litmus& litmus_;
};

}  // namespace twinrun::litmus
