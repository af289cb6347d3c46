#include <link.h>

#include <algorithm>
#include <cstdint>
#include <span>

#include <twinrun/platform/per_thread.hpp>
#include <twinrun/platform/sanitizers.hpp>

namespace twinrun::detail::sync {

[[gnu::used]] constinit thread_local void* thread_slots[static_cast<std::size_t>(Slot::count)]{};

namespace {

/// `noinline` alone is not enough: with link-time optimisation the compiler still proves the address constant.
[[gnu::always_inline]] inline void** address_of(Slot slot) {
  void** address = &thread_slots[static_cast<std::size_t>(slot)];
  asm volatile("" : "+r"(address)::"memory");
  return address;
}

#ifdef __x86_64__
bool slots_are_in_executable() {
  bool found = false;
  // The executable is the first module, and has no name.
  const auto look_in_first = [](dl_phdr_info* module, std::size_t, void* result) {
    const std::uintptr_t distance =
        reinterpret_cast<std::uintptr_t>(thread_slots) - reinterpret_cast<std::uintptr_t>(module->dlpi_tls_data);
    const auto holds_slots = [&](const auto& segment) {
      return segment.p_type == PT_TLS && distance < segment.p_memsz;
    };
    *static_cast<bool*>(result) = *module->dlpi_name == '\0' &&
                                  std::ranges::any_of(std::span(module->dlpi_phdr, module->dlpi_phnum), holds_slots);
    return 1;
  };
  dl_iterate_phdr(look_in_first, &found);
  return found;
}

/// Runs before the constructors of statics, which may start threads that read the offset.
[[gnu::constructor(101)]] void find_slots_offset() {
  std::byte* thread_pointer = nullptr;
  asm("movq %%fs:0, %0" : "=r"(thread_pointer));
  if (slots_are_in_executable()) slots_offset = reinterpret_cast<std::byte*>(thread_slots) - thread_pointer;
}
#endif

}  // namespace

[[gnu::noinline]] TWINRUN_UNWATCHED void* read_slot(Slot slot) noexcept { return *address_of(slot); }
[[gnu::noinline]] TWINRUN_UNWATCHED void write_slot(Slot slot, void* value) noexcept { *address_of(slot) = value; }
void* const* slot_address(Slot slot) noexcept { return address_of(slot); }

}  // namespace twinrun::detail::sync
