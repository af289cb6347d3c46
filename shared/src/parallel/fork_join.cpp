#include "fork_join.hpp"

#include <algorithm>
#include <system_error>

namespace twinrun::detail {
namespace {

thread_local ForkJoinPool* own_pool = nullptr;
thread_local std::size_t own_deque = 0;

std::exception_ptr attempt_piece(const Batch& batch, std::size_t piece) {
  std::fesetenv(&batch.floating_point);
  try {
    batch.work(piece);
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace

ForkJoinPool::ForkJoinPool(unsigned threads, const CpuSet& cpus) : deques_(threads + 1) {
  threads_.reserve(threads);
  try {
    for (std::size_t self = 0; self < threads; ++self) {
      threads_.emplace_back([this, self, cpus] {
        cpus.confine_thread();
        serve(self);
      });
    }
  } catch (const std::system_error& error) {
    // Fewer threads give the same results.
    if (threads_.empty()) throw std::system_error(error.code(), "twinrun: cannot start a thread for parallel work");
  }
}

ForkJoinPool::~ForkJoinPool() {
  const Held held(mutex_);
  stopping_ = true;
  changed_.notify_all();
}

void ForkJoinPool::submit(Batch& batch) {
  const Held held(mutex_);
  deques_.back().push_back({&batch, 0, batch.unfinished - 1});
  changed_.notify_all();
}

bool ForkJoinPool::run_nested(Batch& batch) {
  if (!own_pool) return false;
  if (batch.unfinished == 0) return true;
  Held held(own_pool->mutex_);
  own_pool->work_on(own_deque, {&batch, 0, batch.unfinished - 1}, held);
  // Helping with other batches would pile unrelated calls on this stack, without bound.
  while (batch.unfinished > 0) {
    if (const auto stretch = own_pool->find_work(own_deque, &batch)) {
      own_pool->work_on(own_deque, *stretch, held);
    } else {
      own_pool->changed_.wait(held);
    }
  }
  return true;
}

void ForkJoinPool::serve(std::size_t self) {
  own_pool = this;
  own_deque = self;
  for (Held held(mutex_); !stopping_;) {
    if (const auto stretch = find_work(self, nullptr)) {
      work_on(self, *stretch, held);
    } else {
      changed_.wait(held);
    }
  }
}

std::optional<ForkJoinPool::Stretch> ForkJoinPool::find_work(std::size_t self, const Batch* only) {
  const auto fits = [only](const Stretch& stretch) { return !only || stretch.batch == only; };
  for (std::size_t distance = 0; distance < deques_.size(); ++distance) {
    auto& deque = deques_[(self + distance) % deques_.size()];
    if (deque.empty()) continue;
    const auto found = distance == 0 ? deque.end() - 1 : std::ranges::find_if(deque, fits);
    if (found == deque.end() || !fits(*found)) continue;
    const Stretch stretch = *found;
    deque.erase(found);
    return stretch;
  }
  return std::nullopt;
}

void ForkJoinPool::work_on(std::size_t self, Stretch stretch, Held& held) {
  auto [batch, piece, last] = stretch;
  if (last > piece) changed_.notify_all();
  while (last > piece) {
    const std::size_t middle = piece + (last - piece) / 2;
    deques_[self].push_back({batch, middle + 1, last});
    last = middle;
  }

  if (piece < batch->failed_piece) {
    held.unlock();
    std::exception_ptr failure = attempt_piece(*batch, piece);
    held.lock();
    if (failure && piece < batch->failed_piece) {
      batch->failed_piece = piece;
      batch->failure = std::move(failure);
    }
  }

  if (--batch->unfinished > 0) return;
  if (const auto finished = batch->finished) {
    finished();
  } else {
    changed_.notify_all();
  }
}

}  // namespace twinrun::detail
