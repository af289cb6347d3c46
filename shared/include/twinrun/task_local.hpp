#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include <twinrun/detail/function_ref.hpp>

namespace twinrun {

namespace detail {
std::uint64_t new_local_key();
void* task_local(std::uint64_t key, FunctionRef<std::shared_ptr<void>()> make);
}  // namespace detail

/// A variable of which each task has its own, made at first use and destroyed at the task's end. Unlike a
/// `thread_local`, it follows the task from worker to worker. Children do not inherit it.
template <class T>
class TaskLocal {
 public:
  TaskLocal() : make_([](const void*) -> std::shared_ptr<void> { return std::make_shared<T>(); }) {}
  explicit TaskLocal(T initial)
      : initial_(std::make_unique<T>(std::move(initial))), make_([](const void* from) -> std::shared_ptr<void> {
          return std::make_shared<T>(*static_cast<const T*>(from));
        }) {}

  T& get() const {
    return *static_cast<T*>(detail::task_local(key_, [this] { return make_(initial_.get()); }));
  }
  T& operator*() const { return get(); }
  T* operator->() const { return &get(); }

 private:
  std::uint64_t key_ = detail::new_local_key();
  std::unique_ptr<const T> initial_;
  std::shared_ptr<void> (*make_)(const void* initial);
};

}  // namespace twinrun
