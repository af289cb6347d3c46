// The answers that one thread, one module and no debug information make simple.
#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include <twinrun/platform/call_stack.hpp>
#include <twinrun/platform/cpus.hpp>
#include <twinrun/platform/google_test_state.hpp>
#include <twinrun/platform/memory.hpp>

#include "platform/net/system.hpp"
#include "platform/throw_site.hpp"

namespace twinrun::detail {

unsigned usable_cpus() { return 1; }
CpuSet CpuSet::allowed() { return {}; }
CpuSet CpuSet::present() { return {}; }
void CpuSet::confine_thread() const {}

// It matters only where another run could share the object.
bool is_static_storage(const void* /*address*/) { return false; }

const bool KeptGoogleTestState::is_needed = false;
void KeptGoogleTestState::take_from_thread() noexcept {}
void KeptGoogleTestState::give_to_thread() const noexcept {}

void call_noting_throws(FunctionRef<void()> body) { body(); }
std::optional<ThrowSite> site_of(const std::exception_ptr& /*exception*/) { return std::nullopt; }
std::optional<StackFrame> innermost_users_frame(std::span<const CodeAddress> /*stack*/) { return std::nullopt; }
std::string_view advice_on_missing_lines() { return ""; }

// Those that the simulated network gives, since a trace must name them as it does natively.
const char* io::error_name(int error) {
#define NAMED(name) {name, #name}
  static constexpr auto names = std::to_array<std::pair<int, const char*>>(
      {NAMED(EADDRINUSE), NAMED(EAFNOSUPPORT), NAMED(ECONNREFUSED), NAMED(ECONNRESET), NAMED(EINVAL), NAMED(EMSGSIZE),
       NAMED(ENAMETOOLONG), NAMED(ENETUNREACH), NAMED(ENOENT), NAMED(ENOTCONN), NAMED(EPIPE)});
#undef NAMED
  const auto found = std::ranges::find(names, error, &std::pair<int, const char*>::first);
  return found == names.end() ? nullptr : found->second;
}

}  // namespace twinrun::detail
