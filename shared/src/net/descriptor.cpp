#include <algorithm>

#include <twinrun/net/descriptor.hpp>
#include <twinrun/seeded/controller.hpp>

#include "../platform/net/system.hpp"

namespace twinrun::detail::io {
namespace {

/// A seeded run looks again and again, so one whose own tasks make the descriptor ready stays repeatable. Each pause
/// passes in real time too, or the virtual clock would give the outside world no chance against a timeout.
IoResult<> wait_by_looking(IoCall& call, int descriptor, Direction direction) {
  using namespace std::chrono_literals;
  for (auto pause = 0ms;;) {
    call.task.controller->touch_everything();
    const IoResult<bool> ready = is_ready(descriptor, direction, pause);
    if (!ready) return Failed(ready.error());
    if (*ready) return {};
    pause = std::clamp(2 * pause, 1ms, 16ms);
    if (!call.sleep(pause)) return fail(Error::cancelled);
  }
}

IoResult<> wait_for_descriptor(int descriptor, Direction direction, Location where) {
  return operate(direction == Direction::in ? Op::read : Op::write, nullptr, where, [&](IoCall& call) {
    return (call.task.controller ? wait_by_looking : wait_through_poller)(call, descriptor, direction);
  });
}

}  // namespace
}  // namespace twinrun::detail::io

namespace twinrun::net {

IoResult<> wait_readable(int descriptor, Location where) {
  return detail::io::wait_for_descriptor(descriptor, detail::Direction::in, where);
}

IoResult<> wait_writable(int descriptor, Location where) {
  return detail::io::wait_for_descriptor(descriptor, detail::Direction::out, where);
}

}  // namespace twinrun::net
