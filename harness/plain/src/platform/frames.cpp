#include "frames.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <unwind.h>

#include <twinrun/backend/random.hpp>

#include "modules.hpp"

namespace twinrun::plain {
namespace {

/// Calls `visit` with the caller's frame and those beyond it, for as long as it returns true.
template <class F>
void unwind_from(const Caller& caller, F visit) {
  auto each = [&](_Unwind_Context* frame) { return _Unwind_GetCFA(frame) < caller.stack_pointer || visit(frame); };
  const auto call = [](_Unwind_Context* frame, void* erased) {
    return (*static_cast<decltype(each)*>(erased))(frame) ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(call, &each);
}

}  // namespace

Caller Caller::outside_standard_library() const {
  // Unwinding is slow, so it is done once for each call: the library's frames have a fixed size. 0 is for other code.
  static auto& frame_sizes = *new boost::unordered_flat_map<detail::CodeAddress, std::size_t>;
  const auto [entry, is_new] = frame_sizes.try_emplace(returns_to);
  std::size_t& size = entry->second;
  if (is_new && role_at(returns_to) == Module::Role::standard) {
    unwind_from(*this, [&](_Unwind_Context* frame) { return (size = _Unwind_GetCFA(frame) - stack_pointer) == 0; });
  }
  if (size == 0) return *this;
  const std::uintptr_t outer = stack_pointer + size;
  return Caller{reinterpret_cast<const detail::CodeAddress*>(outer)[-1], outer}.outside_standard_library();
}

std::uint64_t Caller::fingerprint(std::uintptr_t top) const {
  std::uint64_t hash = stack_pointer;
  unwind_from(*this, [&](_Unwind_Context* frame) {
    // rbx, rbp and r12 to r15. A call may change all the others, so nothing is live in them.
    for (const int kept : {3, 6, 12, 13, 14, 15}) hash = detail::combine(hash, _Unwind_GetGR(frame, kept));
    return false;
  });
  for (std::uintptr_t word = stack_pointer; word + sizeof word <= top; word += sizeof word) {
    hash = (hash ^ *reinterpret_cast<const std::uint64_t*>(word)) * 0x9e3779b97f4a7c15 + (hash >> 29);
  }
  return hash;
}

}  // namespace twinrun::plain
