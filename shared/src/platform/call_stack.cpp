#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>

#include <twinrun/platform/call_stack.hpp>

#include "libbacktrace.hpp"
#include "users_code.hpp"

namespace twinrun::detail {
namespace {

/// Without the suffix, such as `.cold`, that a compiler gives to a part or a copy of something.
std::string demangled(const std::string& symbol) {
  std::string whole = symbol.substr(0, symbol.find_first_of(".@"));
  if (!whole.starts_with("_Z")) return whole;
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(whole.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  return name ? name.get() : whole;
}

/// Changes whenever a shared library is loaded or unloaded.
std::uint64_t count_module_changes() {
  std::uint64_t changes = 0;
  const auto read = [](dl_phdr_info* module, std::size_t, void* out) {
    *static_cast<std::uint64_t*>(out) = module->dlpi_adds + module->dlpi_subs;
    return 1;
  };
  dl_iterate_phdr(read, &changes);
  return changes;
}

/// The symbols and debug information of the modules that were loaded when it was made.
class DebugInformation {
 public:
  DebugInformation() : state_(libbacktrace::create_state(nullptr, 0, ignore_error, nullptr)) {
    constexpr std::string_view this_file = "shared/src/platform/call_stack.cpp";
    for (const StackFrame& frame : lines_at(reinterpret_cast<CodeAddress>(&capture_stack))) {
      if (frame.file.ends_with(this_file)) twinrun_root_ = frame.file.substr(0, frame.file.size() - this_file.size());
    }
  }

  const std::vector<StackFrame>& frames_at(CodeAddress address) {
    const auto [entry, added] = frames_.try_emplace(address);
    if (added) entry->second = look_up(address);
    return entry->second;
  }

  /// Mangled.
  std::string symbol_at(std::uintptr_t address) const {
    std::string symbol;
    const auto keep = [](void* out, std::uintptr_t, const char* name, std::uintptr_t, std::uintptr_t) {
      if (name) *static_cast<std::string*>(out) = name;
    };
    if (state_) libbacktrace::syminfo(state_, address, keep, ignore_error, &symbol);
    if (Dl_info exported{}; symbol.empty() && dladdr(reinterpret_cast<void*>(address), &exported) != 0) {
      if (exported.dli_sname) symbol = exported.dli_sname;
    }
    return symbol;
  }

  std::size_t offset_in_symbol(std::uintptr_t address) const {
    std::size_t offset = 0;
    const auto keep = [](void* out, std::uintptr_t asked, const char* name, std::uintptr_t start, std::uintptr_t) {
      if (name) *static_cast<std::size_t*>(out) = asked - start;
    };
    if (state_) libbacktrace::syminfo(state_, address, keep, ignore_error, &offset);
    return offset;
  }

 private:
  /// What cannot be read is left empty.
  static void ignore_error(void*, const char*, int) {}

  /// Only `function`, which is mangled, `file` and `line`.
  std::vector<StackFrame> lines_at(CodeAddress address) const {
    std::vector<StackFrame> frames;
    const auto add = [](void* out, std::uintptr_t, const char* file, int line, const char* function) {
      if (!file) return 0;
      static_cast<std::vector<StackFrame>*>(out)->push_back({.function = function ? function : "",
                                                             .file = std::filesystem::path(file).lexically_normal(),
                                                             .line = static_cast<std::uint32_t>(line)});
      return 0;
    };
    if (state_) libbacktrace::pcinfo(state_, address, add, ignore_error, &frames);
    return frames;
  }

  std::vector<StackFrame> look_up(CodeAddress address) const {
    std::vector<StackFrame> frames = lines_at(address);
    if (frames.empty()) frames.emplace_back();
    // The symbol names the function that the others were inlined in, and names a lambda more fully than its line does.
    if (std::string symbol = symbol_at(address); !symbol.empty()) frames.back().function = std::move(symbol);
    Dl_info module{};
    dladdr(reinterpret_cast<void*>(address), &module);
    for (StackFrame& frame : frames) {
      frame.module = module.dli_fname ? module.dli_fname : "";
      frame.offset = address - reinterpret_cast<std::uintptr_t>(module.dli_fbase);
      frame.is_users =
          !is_system_module(frame.module) &&
          (frame.file.empty() ? is_users_symbol(frame.function) : is_users_file(frame.file, twinrun_root_));
      frame.function = demangled(frame.function);
    }
    return frames;
  }

  libbacktrace::State* state_;  ///< libbacktrace has no way to free it.
  std::string twinrun_root_;
  std::unordered_map<CodeAddress, std::vector<StackFrame>> frames_;
};

template <class F>
auto with_debug_information(F use) {
  struct Latest {
    std::mutex mutex;
    std::uint64_t module_changes = 0;
    std::optional<DebugInformation> information;
  };
  static Latest& latest = *new Latest;  // Never destroyed, since another thread may use it at exit.
  const std::uint64_t changes = count_module_changes();
  const std::lock_guard held(latest.mutex);
  if (std::exchange(latest.module_changes, changes) != changes || !latest.information) latest.information.emplace();
  return use(*latest.information);
}

}  // namespace

[[gnu::noinline]] std::span<CodeAddress> capture_stack(std::span<CodeAddress> room) noexcept {
  struct Progress {
    std::span<CodeAddress> left;
    bool passed_own_frame = false;
  } progress{room};
  const auto add = [](_Unwind_Context* context, void* data) {
    auto& [left, passed_own_frame] = *static_cast<Progress*>(data);
    if (!std::exchange(passed_own_frame, true)) return _URC_NO_REASON;
    int was_interrupted = 0;
    const CodeAddress next = _Unwind_GetIPInfo(context, &was_interrupted);
    if (next == 0 || left.empty()) return _URC_END_OF_STACK;
    left.front() = was_interrupted ? next : next - 1;
    left = left.subspan(1);
    return _URC_NO_REASON;
  };
  _Unwind_Backtrace(add, &progress);
  return room.first(room.size() - progress.left.size());
}

std::vector<StackFrame> frames_of(std::span<const CodeAddress> stack) {
  return with_debug_information([&](DebugInformation& information) {
    std::vector<StackFrame> frames;
    for (const CodeAddress address : stack) {
      const std::vector<StackFrame>& more = information.frames_at(address);
      frames.insert(frames.end(), more.begin(), more.end());
    }
    return frames;
  });
}

std::optional<StackFrame> innermost_users_frame(std::span<const CodeAddress> stack) {
  return with_debug_information([&](DebugInformation& information) -> std::optional<StackFrame> {
    std::optional<StackFrame> without_line;
    for (const CodeAddress address : stack) {
      for (const StackFrame& frame : information.frames_at(address)) {
        if (frame.is_users && frame.line != 0) return frame;
        if (frame.is_users && !without_line) without_line = frame;
      }
    }
    return without_line;
  });
}

std::string static_variable_at(const void* address) {
  return demangled(with_debug_information(
      [&](DebugInformation& information) { return information.symbol_at(reinterpret_cast<std::uintptr_t>(address)); }));
}

std::size_t offset_in_static_variable(const void* address) {
  return with_debug_information([&](DebugInformation& information) {
    return information.offset_in_symbol(reinterpret_cast<std::uintptr_t>(address));
  });
}

std::string to_string(const StackFrame& frame) {
  const std::string function = frame.function.empty() ? "(no name)" : frame.function;
  if (frame.line != 0) return function + " at " + frame.file + ':' + std::to_string(frame.line);
  std::array<char, 16> digits{};
  const std::string offset(digits.data(), std::to_chars(digits.begin(), digits.end(), frame.offset, 16).ptr);
  return function + " in " + frame.module.substr(frame.module.rfind('/') + 1) + "+0x" + offset;
}

std::string_view advice_on_missing_lines() {
  return libbacktrace::is_present ? "Compile with -g to see files and lines."
                                  : "twinrun was built without libbacktrace, so it cannot show files and lines.";
}

}  // namespace twinrun::detail
