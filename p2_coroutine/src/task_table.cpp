#include "task_table.hpp"

#include <memory>
#include <mutex>
#include <new>

namespace twinrun::p2 {

TaskTable::~TaskTable() {
  for (Coroutine* chunk : chunks_) ::operator delete(chunk, std::align_val_t{alignof(Coroutine)});
}

Coroutine& TaskTable::take_slowly(Cache& cache) {
  const std::lock_guard held(lock_);
  if (!batches_.empty()) {
    Coroutine& first = *batches_.back();
    batches_.pop_back();
    if (batch() > 0) cache = {first.next, batch()};
    return first;
  }
  if (const std::size_t position = size_ + first_chunk; std::has_single_bit(position)) {
    chunks_.at(chunk_of(position)) =
        static_cast<Coroutine*>(::operator new(position * sizeof(Coroutine), std::align_val_t{alignof(Coroutine)}));
  }
  const std::uint32_t id = size_++;
  return *std::construct_at(&(*this)[id], id);
}

void TaskTable::give_back_slowly(Coroutine& idle, Cache& cache) {
  idle.next = cache.first;
  if (batch() > 0) cache = {};
  const std::lock_guard held(lock_);
  batches_.push_back(&idle);
}

}  // namespace twinrun::p2
