#include <link.h>
#include <sys/prctl.h>

#include <algorithm>
#include <climits>
#include <span>

#include <twinrun/platform/sanitizers.hpp>
#include <twinrun/platform/threads.hpp>

namespace twinrun::detail {

// The C library keeps a thread's own record and all its `thread_local` variables at the top of its stack.
std::size_t thread_overhead() {
  static const std::size_t overhead = [] {
    // It also refuses a stack below a least size, which on aarch64 is more than the smallest task asks for.
    std::size_t bytes = std::max<std::size_t>((under_tsan ? 256 : 32) << 10, PTHREAD_STACK_MIN);
    const auto add_module = [](dl_phdr_info* module, std::size_t, void* total) {
      for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
        if (segment.p_type == PT_TLS) *static_cast<std::size_t*>(total) += segment.p_memsz + segment.p_align;
      }
      return 0;
    };
    dl_iterate_phdr(add_module, &bytes);
    return bytes;
  }();
  return overhead;
}

void name_thread(const char* name) { prctl(PR_SET_NAME, name); }

}  // namespace twinrun::detail
