#include <link.h>

#include <algorithm>
#include <cstdint>
#include <span>

#include <twinrun/platform/memory.hpp>

namespace twinrun::detail {

bool is_static_storage(const void* address) {
  const auto holds_it = [](dl_phdr_info* module, std::size_t, void* wanted) -> int {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(wanted) - module->dlpi_addr;
    return std::ranges::any_of(std::span(module->dlpi_phdr, module->dlpi_phnum), [&](const auto& segment) {
      return segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz;
    });
  };
  return dl_iterate_phdr(holds_it, const_cast<void*>(address)) != 0;
}

}  // namespace twinrun::detail
