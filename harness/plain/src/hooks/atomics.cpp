// What the compiler calls in place of each atomic operation. In a free run they do what it would have done.
#include <cstdint>
#include <functional>

#include "../atomic_operation.hpp"

namespace twinrun::plain {
namespace {

using Written = std::optional<AtomicValue>;

/// g++ keeps flags of its own in the upper bits.
std::memory_order order_of(int bits) { return static_cast<std::memory_order>(bits & 7); }

template <class T>
bool swap_if_equal(volatile T* address, T& expected, T desired) {
  const T found = __sync_val_compare_and_swap(address, expected, desired);
  return std::exchange(expected, found) == found;
}

template <class T>
[[gnu::always_inline]] inline T load(const volatile T* address, int bits) {
  if (Interception from; from && from.thread().unwatched == 0) {
    const auto nothing = [](AtomicValue) { return Written(); };
    return perform_atomic(from, Op::load, address, sizeof(T), {true, order_of(bits), order_of(bits), nothing});
  }
  if constexpr (sizeof(T) == 16) {
    return __sync_val_compare_and_swap(const_cast<volatile T*>(address), 0, 0);
  } else {
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);
  }
}

template <class T, class Change>
[[gnu::always_inline]] inline T update(Op op, volatile T* address, T operand, int bits, Change change) {
  if (Interception from; from && from.thread().unwatched == 0) {
    const auto result = [&](AtomicValue found) {
      return Written(static_cast<T>(change(static_cast<T>(found), operand)));
    };
    return perform_atomic(from, op, address, sizeof(T), {op != Op::store, order_of(bits), order_of(bits), result});
  }
  T found = *address;
  while (!swap_if_equal<T>(address, found, change(found, operand))) continue;
  return found;
}

/// clang has one hook for both kinds, and takes the expected value for success. So it cannot be made to fail
/// spuriously.
enum class Strength : std::uint8_t { strong, weak, unknown };

void note_unknown_strength(Interception& from) {
  ControlledRun& run = from.run();
  if (run.has_one_task() || run.process.sites.describe(from.site()).is_in_strong_swap) return;
  run.remarks.may_hide_weak_swap = true;
  run.controller().note_sampling();
}

template <class T>
[[gnu::always_inline]] inline bool compare_exchange(volatile T* address, T& expected, T desired, int bits,
                                                    int failure_bits, Strength strength) {
  Interception from;
  if (!from || from.thread().unwatched != 0) return swap_if_equal(address, expected, desired);
  std::optional<bool> fails_anyway;
  const auto result = [&, wanted = expected](AtomicValue found) {
    if (found != wanted) return Written();
    if (!fails_anyway) fails_anyway = strength == Strength::weak && is_spurious(from);
    return *fails_anyway ? Written() : Written(desired);
  };
  expected = perform_atomic(from, Op::cas, address, sizeof(T), {true, order_of(bits), order_of(failure_bits), result});
  if (strength == Strength::unknown) note_unknown_strength(from);
  if (fails_anyway == true) ++from.thread().progress;  // To try again is not to spin.
  return result(expected).has_value();
}

constexpr auto replace_with = [](auto, auto operand) { return operand; };
constexpr auto nand = [](auto found, auto operand) { return ~(found & operand); };

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): `T` is a type
#define UPDATE_HOOK(bits, T, name, op, change)                                \
  T __tsan_atomic##bits##_##name(volatile T* address, T operand, int order) { \
    return update(op, address, operand, order, change);                       \
  }

#define ATOMIC_HOOKS(bits, T)                                                                                        \
  T __tsan_atomic##bits##_load(const volatile T* address, int order) { return load(address, order); }                \
  void __tsan_atomic##bits##_store(volatile T* address, T value, int order) {                                        \
    update(Op::store, address, value, order, replace_with);                                                          \
  }                                                                                                                  \
  UPDATE_HOOK(bits, T, exchange, Op::exchange, replace_with)                                                         \
  UPDATE_HOOK(bits, T, fetch_add, Op::add, std::plus())                                                              \
  UPDATE_HOOK(bits, T, fetch_sub, Op::sub, std::minus())                                                             \
  UPDATE_HOOK(bits, T, fetch_and, Op::bit_and, std::bit_and())                                                       \
  UPDATE_HOOK(bits, T, fetch_or, Op::bit_or, std::bit_or())                                                          \
  UPDATE_HOOK(bits, T, fetch_xor, Op::exchange, std::bit_xor())                                                      \
  UPDATE_HOOK(bits, T, fetch_nand, Op::exchange, nand)                                                               \
  int __tsan_atomic##bits##_compare_exchange_strong(volatile T* address, T* expected, T desired, int order,          \
                                                    int failure) {                                                   \
    return compare_exchange(address, *expected, desired, order, failure, Strength::strong);                          \
  }                                                                                                                  \
  int __tsan_atomic##bits##_compare_exchange_weak(volatile T* address, T* expected, T desired, int order,            \
                                                  int failure) {                                                     \
    return compare_exchange(address, *expected, desired, order, failure, Strength::weak);                            \
  }                                                                                                                  \
  T __tsan_atomic##bits##_compare_exchange_val(volatile T* address, T expected, T desired, int order, int failure) { \
    compare_exchange(address, expected, desired, order, failure, Strength::unknown);                                 \
    return expected;                                                                                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

ATOMIC_HOOKS(8, std::uint8_t)
ATOMIC_HOOKS(16, std::uint16_t)
ATOMIC_HOOKS(32, std::uint32_t)
ATOMIC_HOOKS(64, std::uint64_t)
ATOMIC_HOOKS(128, AtomicValue)

void __tsan_atomic_thread_fence(int order) {
  if (Interception from; from) {
    if (from.run().traced) from.run().stale_accesses.note_fence(from, order_of(order));
    return perform_fence(from, order_of(order));
  }
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

void __tsan_atomic_signal_fence(int /*order*/) {}

}  // extern "C"

}  // namespace twinrun::plain
