#include "modules.hpp"

#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <string_view>

namespace twinrun::plain {
namespace {

constexpr std::string_view own_name = "libtwinrun_plain";
/// What internals mode searches. There this code is part of the program, and so no library names it.
constexpr std::string_view subject_name = "libtwinrun_subject";

std::span<const ElfW(Phdr)> segments_of(const dl_phdr_info& info) { return {info.dlpi_phdr, info.dlpi_phnum}; }

AddressRange range_of(const dl_phdr_info& info, const ElfW(Phdr) & segment) {
  return {info.dlpi_addr + segment.p_vaddr, segment.p_memsz};
}

AddressRange code_of(const dl_phdr_info& info) {
  const auto code =
      std::ranges::find_if(segments_of(info), [](const auto& each) { return (each.p_flags & PF_X) != 0; });
  return code == segments_of(info).end() ? AddressRange() : range_of(info, *code);
}

const ElfW(Dyn) * dynamic_section_of(const dl_phdr_info& info) {
  const auto found = std::ranges::find(segments_of(info), PT_DYNAMIC, &ElfW(Phdr)::p_type);
  return reinterpret_cast<const ElfW(Dyn)*>(range_of(info, *found).start);
}

std::uintptr_t value_of(const ElfW(Dyn) * entry, ElfW(Sxword) tag) {
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/// `twinrun c++` links this library into all that it builds.
bool needs_this_library(const dl_phdr_info& info) {
  const ElfW(Dyn)* entry = dynamic_section_of(info);
  const auto* names = reinterpret_cast<const char*>(value_of(entry, DT_STRTAB));
  for (; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_NEEDED && std::string_view(names + entry->d_un.d_val).contains(own_name)) return true;
  }
  return false;
}

std::string_view file_name_of(const dl_phdr_info& info) {
  const std::string_view path = info.dlpi_name;
  return path.substr(path.rfind('/') + 1);
}

Module::Role role_of(const dl_phdr_info& info) {
  const std::string_view name = file_name_of(info);
  for (const char* system : {"libc.so", "libm.so", "libgcc_s.so", "libatomic.so", "ld-linux", "linux-vdso"}) {
    if (name.starts_with(system)) return Module::Role::system;
  }
  if (code_of(info).contains(reinterpret_cast<std::uintptr_t>(&role_of))) return Module::Role::twinrun;
  if (name.starts_with("libstdc++")) return Module::Role::standard;
  return needs_this_library(info) || name.starts_with(subject_name) ? Module::Role::instrumented : Module::Role::other;
}

Module module_of(const dl_phdr_info& info) {
  Module module{.role = role_of(info), .code = code_of(info), .is_race_detector = file_name_of(info).contains("tsan")};
  const auto frozen = std::ranges::find(segments_of(info), PT_GNU_RELRO, &ElfW(Phdr)::p_type);
  const AddressRange read_only = frozen == segments_of(info).end() ? AddressRange() : range_of(info, *frozen);
  for (const auto& segment : segments_of(info)) {
    const AddressRange range = range_of(info, segment);
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) {
      const std::uintptr_t start = read_only.contains(range.start) ? read_only.start + read_only.size : range.start;
      const std::uintptr_t end = std::max(start, range.start + range.size);
      module.variables.emplace_back(reinterpret_cast<std::byte*>(start), end - start);
    } else if (segment.p_type == PT_TLS && info.dlpi_tls_data) {
      module.thread_locals = {static_cast<char*>(info.dlpi_tls_data) - static_cast<char*>(__builtin_thread_pointer()),
                              range.size,
                              {reinterpret_cast<const std::byte*>(range.start), segment.p_filesz}};
    }
  }
  return module;
}

template <class F>
void for_each_module(F visit) {
  dl_iterate_phdr([](dl_phdr_info* info, std::size_t, void* erased) { return (*static_cast<F*>(erased))(*info), 0; },
                  &visit);
}

template <class Function>
std::span<Function* const> program_functions(ElfW(Sxword) tag, ElfW(Sxword) size_tag) {
  const link_map& program = *_r_debug.r_map;
  return {reinterpret_cast<Function* const*>(program.l_addr + value_of(program.l_ld, tag)),
          value_of(program.l_ld, size_tag) / sizeof(Function*)};
}

}  // namespace

const std::vector<Module>& modules() {
  static const auto& all = *[] {
    auto* found = new std::vector<Module>;
    for_each_module([&](const dl_phdr_info& info) { found->push_back(module_of(info)); });
    return found;
  }();
  return all;
}

Module::Role role_at(std::uintptr_t code) {
  const auto found = std::ranges::find_if(modules(), [&](const Module& module) { return module.code.contains(code); });
  return found == modules().end() ? Module::Role::other : found->role;
}

bool is_thread_local(std::uintptr_t address) {
  const auto pointer = reinterpret_cast<std::uintptr_t>(__builtin_thread_pointer());
  return std::ranges::any_of(modules(), [&](const Module& module) {
    return AddressRange{pointer + module.thread_locals.offset, module.thread_locals.size}.contains(address);
  });
}

bool is_system_code(std::uintptr_t code) noexcept {
  static constinit AddressRange library;
  static constinit AddressRange loader;
  if (library.size == 0) {
    for_each_module([](const dl_phdr_info& info) {
      if (file_name_of(info).starts_with("libc.so")) library = code_of(info);
      if (file_name_of(info).starts_with("ld-linux")) loader = code_of(info);
    });
  }
  return library.contains(code) || loader.contains(code);
}

void run_initialisers(int count, char** arguments) {
  using Initialiser = void(int, char**, char**);
  for (Initialiser* each : program_functions<Initialiser>(DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ))
    each(count, arguments, environ);
  for (Initialiser* each : program_functions<Initialiser>(DT_INIT_ARRAY, DT_INIT_ARRAYSZ))
    each(count, arguments, environ);
}

void run_finalisers() {
  const auto all = program_functions<void()>(DT_FINI_ARRAY, DT_FINI_ARRAYSZ);
  std::for_each(all.rbegin(), all.rend(), [](auto* each) { each(); });
}

}  // namespace twinrun::plain
