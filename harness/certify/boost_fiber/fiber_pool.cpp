#include "fiber_pool.hpp"

#include <boost/fiber/algo/work_stealing.hpp>
#include <boost/fiber/fiber.hpp>
#include <boost/fiber/operations.hpp>
#include <boost/fiber/protected_fixedsize_stack.hpp>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <new>
#include <system_error>
#include <utility>

namespace twinrun::fibers {
namespace {

/// For Boost's own record of the fiber, and the frames below `run_task`.
constexpr std::size_t stack_overhead = 16 << 10;
/// The scheduler either spins for ever, or sleeps and is not woken when there is work to steal. So it sleeps, and
/// while a run goes on each thread wakes this often.
constexpr std::chrono::microseconds time_between_steals{200};

/// A stack allocator whose one stack is known before the fiber is made, since `run_task` needs to be told of it.
class KnownStack {
 public:
  explicit KnownStack(std::size_t size) try : allocator_(size), taken_(allocator_.allocate()) {
  } catch (const std::bad_alloc&) {
    throw std::system_error(std::make_error_code(std::errc::not_enough_memory),
                            "twinrun: cannot map memory for a fiber");
  }

  [[nodiscard]] boost::context::stack_context allocate() const { return taken_; }
  void deallocate(boost::context::stack_context& stack) { allocator_.deallocate(stack); }

  /// Without the guard page, which is its lowest.
  [[nodiscard]] Stack usable() const {
    auto* const top = static_cast<std::byte*>(taken_.sp);
    return {.memory = {top - taken_.size + boost::context::stack_traits::page_size(), top}};
  }

 private:
  boost::fibers::protected_fixedsize_stack allocator_;
  boost::context::stack_context taken_;
};

}  // namespace

FiberPool& FiberPool::of_process() {
  static FiberPool pool;
  return pool;
}

FiberPool::FiberPool() {
  const unsigned threads = std::max(2U, std::thread::hardware_concurrency());
  for (unsigned made = 0; made < threads; ++made) threads_.emplace_back([this, threads] { work(threads); });
}

// The threads must have stopped stealing before Boost's static variables go. If a task calls `exit`, they cannot be.
FiberPool::~FiberPool() {
  change([this] { is_closing_ = runs_ == 0; });
  for (std::thread& thread : threads_) is_closing_ ? thread.join() : thread.detach();
}

void FiberPool::change(FunctionRef<void()> what) {
  const std::lock_guard held(mutex_);
  what();
  changed_.notify_all();
}

void FiberPool::work(unsigned threads) {
  watch_for_overflow();
  boost::fibers::use_scheduling_algorithm<boost::fibers::algo::work_stealing>(threads, /*suspend=*/true);
  while (await_run()) {
    launch_waiting();
    boost::this_fiber::sleep_for(time_between_steals);
  }
}

bool FiberPool::await_run() {
  std::unique_lock held(mutex_);
  changed_.wait(held, [this] { return is_closing_ || runs_ > 0; });
  return !is_closing_;
}

void FiberPool::launch_waiting() {
  const std::lock_guard held(mutex_);
  for (const auto& start : std::exchange(launches_, {})) start();
}

void FiberPool::launch(const Schedulable& task, std::function<void(const Stack&)> life) {
  const KnownStack stack(task.stack_size + stack_reserve + stack_overhead);
  auto start = [stack, life = std::move(life)] {
    boost::fibers::fiber(std::allocator_arg, KnownStack(stack), life, stack.usable()).detach();
  };
  task.is_first ? change([&] { launches_.emplace_back(std::move(start)); }) : start();
}

}  // namespace twinrun::fibers
