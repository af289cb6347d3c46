// Stands in for the shipped header of this name, which says what each call means. Here threads are simulated, time is
// virtual, and a strategy decides who moves before each call.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace twinrun::internals {

/// Names an atomic or a lock by when it was made, since addresses differ from run to run.
class Identity {
 public:
  Identity() noexcept : number_(++latest) {}
  ~Identity() { number_ = 0; }
  Identity(const Identity&) = delete;
  Identity& operator=(const Identity&) = delete;

  /// 0 once it is destroyed.
  std::uint64_t number() const noexcept { return number_; }
  static inline std::uint64_t latest = 0;

 private:
  volatile std::uint64_t number_;  ///< Or the compiler would drop the destructor's store.
};

enum class Touch : std::uint8_t {
  load,
  weak_store,  ///< It is not sequentially consistent, so the thread's later loads may overtake it.
  write,       ///< It waits until all of the thread's earlier stores can be seen.
};

struct Store {
  void* atomic;
  std::uint64_t bytes;
  void (*commit)(const Store&);
};

/// Returns when the strategy lets the calling thread touch `object`.
void stand_before(const Identity& object, Touch touch) noexcept;
void store_weakly(const Store& store) noexcept;
/// The calling thread's latest that others cannot see yet, or null.
const Store* own_store_to(const void* atomic) noexcept;
void forget_stores_to(const void* atomic) noexcept;

}  // namespace twinrun::internals

namespace twinrun::detail::sync {

inline constexpr bool simulated = true;
inline constexpr bool tiny = true;

template <class T>
class Atomic {
 public:
  Atomic(T value = {}) noexcept : value_(value) {}
  ~Atomic() { internals::forget_stores_to(this); }

  T load(std::memory_order = {}) const noexcept {
    stand_before(identity_, internals::Touch::load);
    const internals::Store* own = internals::own_store_to(this);
    return own ? value_in(*own) : value_.load(unordered);
  }
  void store(T value, std::memory_order order = std::memory_order_seq_cst) noexcept {
    if (order == std::memory_order_seq_cst) return writable().store(value, unordered);
    stand_before(identity_, internals::Touch::weak_store);
    internals::Store made{this, 0, commit};
    std::memcpy(&made.bytes, static_cast<const void*>(&value), size);
    store_weakly(made);
  }
  T exchange(T value, std::memory_order = {}) noexcept { return writable().exchange(value, unordered); }
  T fetch_add(T amount, std::memory_order = {}) noexcept { return writable().fetch_add(amount, unordered); }
  T fetch_sub(T amount, std::memory_order = {}) noexcept { return writable().fetch_sub(amount, unordered); }
  T fetch_and(T bits, std::memory_order = {}) noexcept { return writable().fetch_and(bits, unordered); }
  T fetch_or(T bits, std::memory_order = {}) noexcept { return writable().fetch_or(bits, unordered); }
  bool compare_exchange_strong(T& expected, T desired, std::memory_order = {}, std::memory_order = {}) noexcept {
    return writable().compare_exchange_strong(expected, desired, unordered);
  }

 private:
  /// There is only one real thread.
  static constexpr std::memory_order unordered = std::memory_order_relaxed;
  static constexpr std::size_t size = sizeof(std::atomic<T>);
  static_assert(size <= sizeof(internals::Store::bytes));

  static T value_in(const internals::Store& store) noexcept {
    T value;
    std::memcpy(static_cast<void*>(&value), &store.bytes, size);
    return value;
  }
  static void commit(const internals::Store& store) noexcept {
    static_cast<Atomic*>(store.atomic)->value_.store(value_in(store), unordered);
  }
  std::atomic<T>& writable() noexcept {
    stand_before(identity_, internals::Touch::write);
    return value_;
  }

  std::atomic<T> value_;
  internals::Identity identity_;
};

inline bool is_only_thread() noexcept { return false; }

using Instant = std::chrono::steady_clock::time_point;
Instant now() noexcept;
std::uint64_t entropy(std::uint64_t salt) noexcept;

void yield_thread() noexcept;

struct Backoff {
  void pause() noexcept { yield_thread(); }
};

class Lock {
 public:
  void lock() noexcept;
  void unlock() noexcept;
  std::uintptr_t rank() const noexcept { return identity_.number(); }

 private:
  bool held_ = false;
  bool contended_ = false;
  internals::Identity identity_;
};

void futex_wait(Atomic<std::uint32_t>& word, std::uint32_t expected, Instant deadline = Instant::max()) noexcept;
void futex_wake(Atomic<std::uint32_t>& word) noexcept;

class Thread {
 public:
  void start(void (*entry)(void*), void* argument, std::span<std::byte> stack = {});
  void join() noexcept;

 private:
  unsigned id_ = 0;
};

enum class Slot : std::size_t { task, worker, count };
void* read_slot(Slot slot) noexcept;
void write_slot(Slot slot, void* value) noexcept;
inline void* const* slot_address(Slot) noexcept { return nullptr; }

template <Slot slot>
void* per_thread() noexcept {
  return read_slot(slot);
}

template <Slot slot>
void set_per_thread(void* value) noexcept {
  write_slot(slot, value);
}

[[noreturn]] void invariant_broken(const char* what) noexcept;

}  // namespace twinrun::detail::sync
