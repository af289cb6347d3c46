#include "spare_records.hpp"

#include <new>
#include <utility>

#include <twinrun/core/task_record.hpp>
#include <twinrun/platform/sanitizers.hpp>
#include <twinrun/platform/second_build.hpp>

namespace twinrun::detail {
namespace {

/// A record, and a job with a few captures and arguments.
constexpr std::size_t usual_block = sizeof(TaskRecord) + 72;
constexpr std::size_t cache_line = 64;
// The sanitizers and internals mode must see each block freed.
constexpr std::size_t most_spare_blocks = under_asan || under_tsan || second_build::active ? 0 : 2048;

struct SpareBlock {
  SpareBlock* next;
};

// Neither function that uses these can switch tasks, and neither is inlined into one that can.
constinit thread_local SpareBlock* latest_spare = nullptr;
constinit thread_local std::size_t room_for_spares = most_spare_blocks;

struct SparesCleaner {
  ~SparesCleaner() {
    room_for_spares = 0;
    while (latest_spare) ::operator delete(std::exchange(latest_spare, latest_spare->next));
  }
};

}  // namespace

[[gnu::noinline]] void* allocate_record(std::size_t size) {
  if (size > usual_block || most_spare_blocks == 0) return ::operator new(size);
  if (!latest_spare) return ::operator new(usual_block);
  ++room_for_spares;
  void* block = std::exchange(latest_spare, latest_spare->next);
  // A spawn fills its block and then takes a lock, which waits for each of those writes to reach the cache.
  for (std::size_t at = 0; latest_spare && at < usual_block; at += cache_line) {
    __builtin_prefetch(reinterpret_cast<std::byte*>(latest_spare) + at, 1);
  }
  return block;
}

[[gnu::noinline]] void free_record(void* block, std::size_t size) noexcept {
  if (size > usual_block || most_spare_blocks == 0 || room_for_spares == 0) return ::operator delete(block);
  if (!latest_spare) {
    thread_local const SparesCleaner cleaner;
  }
  --room_for_spares;
  latest_spare = new (block) SpareBlock{latest_spare};
}

}  // namespace twinrun::detail
