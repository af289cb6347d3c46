#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <twinrun/platform/sanitizers.hpp>

#include "coroutine.hpp"

namespace twinrun::p2 {

/// Every coroutine of a run, by id. Entries are reused but never move, so a lookup takes no lock.
class TaskTable {
 public:
  /// One worker's idle entries.
  struct Cache {
    Coroutine* first = nullptr;
    std::size_t size = 0;
  };

  TaskTable() = default;
  ~TaskTable();
  TaskTable(const TaskTable&) = delete;
  TaskTable& operator=(const TaskTable&) = delete;

  Coroutine& operator[](std::uint32_t id) const {
    const std::size_t position = id + first_chunk;
    const int top_bit = 63 - __builtin_clzll(position);
    return chunks_[top_bit - std::countr_zero(first_chunk)][position ^ (std::size_t{1} << top_bit)];
  }

  Coroutine& take(Cache& cache) {
    if (!cache.first) return take_slowly(cache);
    --cache.size;
    return *std::exchange(cache.first, cache.first->next);
  }

  void give_back(Coroutine& idle, Cache& cache) {
    if (cache.size >= batch()) return give_back_slowly(idle, cache);
    idle.next = std::exchange(cache.first, &idle);
    ++cache.size;
  }

 private:
  static constexpr std::size_t first_chunk = 64;
  // TSan would see the tasks of one worker race for its cache.
  static std::size_t batch() { return under_tsan ? 0 : second_build::sized(256, 1); }
  static std::size_t chunk_of(std::size_t chunk_size) { return std::countr_zero(chunk_size / first_chunk); }

  Coroutine& take_slowly(Cache& cache);
  void give_back_slowly(Coroutine& idle, Cache& cache);

  std::array<Coroutine*, 26> chunks_{};  ///< Each is twice the size of the one before.
  sync::Lock lock_;
  std::uint32_t size_ = 0;
  std::vector<Coroutine*> batches_;  ///< Lists of `batch` + 1 idle entries.
};

}  // namespace twinrun::p2
