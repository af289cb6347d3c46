// What a browser cannot offer.
#include <cstdint>
#include <stdexcept>
#include <string>

#include <twinrun/p1/runtime.hpp>
#include <twinrun/platform/exceptions.hpp>
#include <twinrun/platform/poller.hpp>
#include <twinrun/platform/stack_shelf.hpp>
#include <twinrun/task_dump.hpp>

#include "fs/file_system.hpp"
#include "net/blocking_pool.hpp"
#include "net/network.hpp"
#include "platform/closed_stacks.hpp"
#include "platform/net/system.hpp"
#include "platform/signal_subscription.hpp"

namespace twinrun {
namespace {

[[noreturn]] void refuse_on_web(const std::string& what) { throw Panic("on the web there " + what); }

[[noreturn]] void refuse_descriptors() { refuse_on_web("are no descriptors to wait for"); }

[[noreturn]] void refuse_dumps() {
  refuse_on_web("are no dumps of tasks; the browser's debugger shows the one that runs");
}

}  // namespace

void p1::run_free(backend::RunHandle& /*run*/) {
  throw std::invalid_argument("twinrun: on the web there is no p1, which needs threads");
}
void p1::run_seeded(backend::RunHandle& run) { run_free(run); }

void dump_tasks(std::ostream& /*out*/) { refuse_dumps(); }
void dump_tasks() { refuse_dumps(); }
void dump_tasks_on_signal(int /*signal*/) { refuse_dumps(); }

namespace detail {

io::Network& io::real_network() {
  refuse_on_web("are no real sockets; await a fetch or a WebSocket, or give a seed for the simulated network");
}

io::FileSystem& io::real_file_system() { refuse_on_web("are no real files; give a seed for a simulated disk"); }

// The engine shows no frames.
bool is_inside_noexcept(std::uintptr_t /*stack_address*/) { return false; }

bool io::run_on_pool(IoCall& /*call*/, std::function<void()> /*work*/) {
  refuse_on_web("is no thread for `blocking`; await a promise with twinrun::web::await");
}

IoResult<bool> io::is_ready(int /*descriptor*/, Direction /*direction*/, std::chrono::milliseconds /*patience*/) {
  refuse_descriptors();
}
IoResult<> io::wait_through_poller(IoCall& /*call*/, int /*descriptor*/, Direction /*direction*/) {
  refuse_descriptors();
}

// There is never a poller, so the scheduler calls none of the rest.
Poller::Poller(std::size_t /*sets*/) { refuse_descriptors(); }
Poller::~Poller() = default;
void Poller::await(sync::Instant /*deadline*/) noexcept {}
void Poller::interrupt() const noexcept {}
void Poller::dispatch() noexcept {}
bool Poller::dispatch(std::size_t /*set*/) noexcept { return false; }

// Compact stacks are never on.
StackShelf::StackShelf() = default;
StackShelf::~StackShelf() = default;
std::unique_ptr<StackCopy> StackShelf::set_aside(Stack /*stack*/, std::span<std::byte> /*used*/,
                                                 StackCopy::Label /*label*/, const Schedulable& /*task*/) noexcept {
  return nullptr;
}
void StackShelf::bring_back(const StackCopy& /*copy*/) const noexcept {}
ClosedStacks::ClosedStacks(std::span<std::byte> /*memory*/, std::size_t /*count*/) {}
ClosedStacks::~ClosedStacks() = default;
ClosedFrames::ClosedFrames(std::span<std::byte> pages, const Schedulable& /*task*/) : listed_(pages, 1) {}
ClosedFrames::~ClosedFrames() = default;
void leave_gap(FunctionRef<void(std::byte*)> below) { below(nullptr); }

SignalSubscription::SignalSubscription(std::vector<int> /*signals*/, std::function<void(int)> /*react*/) {
  refuse_on_web("are no signals; a callback can wake a task through a Waker");
}
SignalSubscription::~SignalSubscription() = default;
std::string signal_name(int signal) { return std::to_string(signal); }

}  // namespace detail
}  // namespace twinrun
