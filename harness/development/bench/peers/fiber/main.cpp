// bench_fiber WORKLOAD WORKERS SIZE: the workloads of docs/benchmarks.md on Boost.Fiber, which has no network.
#include <boost/fiber/all.hpp>

#include <atomic>
#include <mutex>
#include <numeric>
#include <thread>
#include <vector>

#include "../../src/primes.hpp"
#include "../../src/protocol.hpp"

namespace bench {
namespace {

namespace fibers = boost::fibers;
using Channel = fibers::buffered_channel<Count>;

/// Boost's pooled allocator is for one thread only, and without a cache a spawn is mostly `malloc`. No guard pages.
class CachedStack {
 public:
  boost::context::stack_context allocate() {
    if (spare().empty()) return fresh_.allocate();
    const boost::context::stack_context stack = spare().back();
    spare().pop_back();
    return stack;
  }
  void deallocate(boost::context::stack_context& stack) {
    // Stacks pile up on a thread that ends more fibers than it starts.
    if (spare().size() >= 2000) return fresh_.deallocate(stack);
    spare().push_back(stack);
  }

 private:
  [[gnu::noinline]] static std::vector<boost::context::stack_context>& spare() {
    // Never destroyed, since a thread's scheduler frees stacks as it ends.
    thread_local auto* const stacks = new std::vector<boost::context::stack_context>;
    return *stacks;
  }

  fibers::fixedsize_stack fresh_{16 << 10};
};

template <class F>
fibers::fiber start(F body, fibers::launch policy = fibers::launch::post) {
  return fibers::fiber(policy, std::allocator_arg, CachedStack(), std::move(body));
}

template <class F>
Count sum_of_tasks(Count count, const F& body, fibers::launch policy = fibers::launch::post) {
  std::vector<Count> results(count);
  std::vector<fibers::fiber> tasks;
  tasks.reserve(count);
  for (Count index = 0; index < count; ++index) {
    tasks.push_back(start([&, index] { results[index] = body(index); }, policy));
  }
  for (auto& task : tasks) task.join();
  return std::reduce(results.begin(), results.end());
}

Count yields(Count size) {
  return sum_of_tasks(2, [size](Count) {
    for (Count turn = 0; turn < size / 2; ++turn) boost::this_fiber::yield();
    return size / 2;
  });
}

Count spawns(Count size) {
  Count checksum = 0;
  for (Count batch = 0; batch < size / 1000; ++batch) checksum += sum_of_tasks(1000, [](Count index) { return index; });
  return checksum;
}

Count pingpong(Count size) {
  // A channel holds one value fewer than this says.
  Channel pings(2);
  Channel pongs(2);
  auto partner = start([&] {
    for (const Count value : pings) pongs.push(value + 1);
  });
  Count ball = 0;
  for (Count trip = 0; trip < size; ++trip) {
    pings.push(ball);
    ball = pongs.value_pop();
  }
  pings.close();
  partner.join();
  return ball;
}

Count mpmc(Count size) {
  Channel values(64);
  auto feeder = start([&] {
    sum_of_tasks(4, [&](Count) {
      for (Count value = 0; value < size / 4; ++value) values.push(value);
      return 0;
    });
    values.close();
  });
  const Count checksum = sum_of_tasks(4, [&](Count) {
    Count total = 0;
    for (Count value = 0; values.pop(value) == fibers::channel_op_status::success;) total += value;
    return total;
  });
  feeder.join();
  return checksum;
}

Count mutex(Count size) {
  fibers::mutex lock;
  Count counter = 0;
  sum_of_tasks(8, [&](Count) {
    for (Count turn = 0; turn < size / 8; ++turn) {
      const std::lock_guard held(lock);
      ++counter;
    }
    return 0;
  });
  return counter;
}

/// Children run at once, or the whole tree would have stacks at one time.
Count sum_of_leaves(Count first, Count leaves) {
  if (leaves <= 1) return first;
  const auto branch = [=](Count child) { return sum_of_leaves(first + child * (leaves / 10), leaves / 10); };
  return sum_of_tasks(10, branch, fibers::launch::dispatch);
}

Count skynet(Count size) { return sum_of_leaves(0, size); }

Count primes(Count size) {
  return sum_of_tasks(1000, [share = size / 1000](Count index) { return count_primes(index * share, share); });
}

Count park(Count size) {
  Channel gate(2);
  std::atomic<Count> arrived = 0;
  auto opener = start([&] {
    while (arrived < size) boost::this_fiber::yield();
    gate.close();
  });
  const Count checksum = sum_of_tasks(size, [&](Count) {
    ++arrived;
    Count nothing = 0;
    return gate.pop(nothing) == fibers::channel_op_status::closed ? 1 : 0;
  });
  opener.join();
  return checksum;
}

void answer(const BenchRequest& request) {
  const Named<Count (*)(Count)> workloads = {{"yield", yields},  {"spawn", spawns}, {"pingpong", pingpong},
                                             {"mpmc", mpmc},     {"mutex", mutex},  {"skynet", skynet},
                                             {"primes", primes}, {"park", park}};
  const auto workload = find(workloads, request.workload);

  const auto steal = [&] { fibers::use_scheduling_algorithm<fibers::algo::work_stealing>(request.workers); };
  Channel done(2);
  std::vector<std::jthread> helpers;
  for (unsigned helper = 1; helper < request.workers; ++helper) {
    helpers.emplace_back([&] {
      steal();
      Count nothing = 0;
      done.pop(nothing);
    });
  }
  if (request.workers > 1) steal();

  // In a fiber of its own, since the main one is pinned to its thread.
  start([&] { measure([&] { return WorkDone{request.size, workload(request.size)}; }); }).join();
  done.close();
}

}  // namespace
}  // namespace bench

int main(int count, char** words) { return bench::serve(count, words, bench::answer); }
