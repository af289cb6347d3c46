#include "throw_site.hpp"

#include <unwind.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <new>
#include <unordered_map>
#include <utility>

#include <twinrun/seeded/controller.hpp>

namespace twinrun::detail {
namespace {

/// What lies just before a thrown object, as the Itanium ABI lays it out.
struct ExceptionHeader {
  static ExceptionHeader& of(void* object) { return static_cast<ExceptionHeader*>(object)[-1]; }

  void* type_or_original;  ///< `std::rethrow_exception` throws a header alone, which points at the original object.
  void (*destroy)(void* object);
  std::array<void*, 8> bookkeeping;
  _Unwind_Exception unwinding;
};

/// Null if it comes from another language, or is the unwinding of a cancelled thread.
void* object_thrown_as(_Unwind_Exception& exception) {
  constexpr std::uint64_t from_throw = 0x474e5543'432b2b00;  // "GNUCC++"
  void* after_header = &exception + 1;
  if (exception.exception_class == from_throw + 1) return ExceptionHeader::of(after_header).type_or_original;
  return exception.exception_class == from_throw ? after_header : nullptr;
}

struct ThrowSites {
  struct Entry {
    ThrowSite site;
    void (*destroy)(void* object);
  };
  std::mutex mutex;
  std::unordered_map<const void*, Entry> by_object;
};

/// Never destroyed, since an exception may be kept in a static.
ThrowSites& throw_sites() {
  static ThrowSites& sites = *new ThrowSites;
  return sites;
}

/// Stands in for the object's destructor, so that a later exception at the same address does not inherit its site.
void forget_site_and_destroy(void* object) {
  std::unique_lock held(throw_sites().mutex);
  const auto entry = throw_sites().by_object.extract(object);
  held.unlock();
  if (entry.mapped().destroy) entry.mapped().destroy(object);
}

void note_site(void* object) noexcept try {
  const std::lock_guard held(throw_sites().mutex);
  if (throw_sites().by_object.contains(object)) return;
  std::array<CodeAddress, 64> room{};
  const std::span<const CodeAddress> stack = capture_stack(room);
  ThrowSite site{{stack.begin(), stack.end()}};
  if (const Controller* controller = current_controller()) site.latest_step = controller->latest_step_of(this_record());
  ExceptionHeader& header = ExceptionHeader::of(object);
  throw_sites().by_object.try_emplace(object, std::move(site), header.destroy);
  header.destroy = forget_site_and_destroy;
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the exception goes on without a site
}

}  // namespace

extern "C" [[gnu::used, gnu::visibility("hidden")]] _Unwind_Reason_Code twinrun_note_throw(
    int /*version*/, _Unwind_Action actions, _Unwind_Exception_Class, _Unwind_Exception* exception, _Unwind_Context*) {
  if ((actions & _UA_SEARCH_PHASE) == 0) return _URC_CONTINUE_UNWIND;
  if (void* object = object_thrown_as(*exception)) note_site(object);
  return _URC_CONTINUE_UNWIND;
}

#if defined(__x86_64__) || defined(__aarch64__)
/// Calls `function(argument)` from a frame whose personality routine is `twinrun_note_throw`.
extern "C" [[gnu::visibility("hidden")]] void twinrun_call_noting_throws(void* argument, void (*function)(void*));

asm(R"(
  .pushsection .text
  .globl twinrun_call_noting_throws
  .hidden twinrun_call_noting_throws
  .type twinrun_call_noting_throws, %function
  .p2align 4
twinrun_call_noting_throws:
  .cfi_startproc
  .cfi_personality 0x1b, twinrun_note_throw
)"
#ifdef __x86_64__
    R"(
  sub $8, %rsp
  .cfi_adjust_cfa_offset 8
  call *%rsi
  add $8, %rsp
  .cfi_adjust_cfa_offset -8
)"
#else
    R"(
  stp x29, x30, [sp, -16]!
  .cfi_adjust_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  blr x1
  ldp x29, x30, [sp], 16
  .cfi_adjust_cfa_offset -16
  .cfi_restore x29
  .cfi_restore x30
)"
#endif
    R"(
  ret
  .cfi_endproc
  .size twinrun_call_noting_throws, . - twinrun_call_noting_throws
  .popsection
)");

void call_noting_throws(FunctionRef<void()> body) {
  twinrun_call_noting_throws(&body, [](void* erased) { (*static_cast<FunctionRef<void()>*>(erased))(); });
}
#else
void call_noting_throws(FunctionRef<void()> body) { body(); }
#endif

std::optional<ThrowSite> site_of(const std::exception_ptr& exception) {
  const void* object = nullptr;  // which is all that an exception_ptr holds
  std::memcpy(&object, static_cast<const void*>(&exception), sizeof object);
  const std::lock_guard held(throw_sites().mutex);
  const auto found = throw_sites().by_object.find(object);
  return found == throw_sites().by_object.end() ? std::nullopt : std::optional(found->second.site);
}

}  // namespace twinrun::detail
