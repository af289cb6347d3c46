#include "users_code.hpp"

#include <algorithm>
#include <initializer_list>

namespace twinrun::detail {
namespace {

using Patterns = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view text, Patterns starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

bool contains_any(std::string_view text, Patterns parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.contains(part); });
}

}  // namespace

bool is_system_module(std::string_view path) {
  return starts_with_any(path.substr(path.rfind('/') + 1),
                         {"libc.so", "libm.so", "libpthread.so", "ld-linux", "linux-vdso", "libstdc++.so",
                          "libgcc_s.so", "libtwinrun_plain", "libasan.so", "libtsan.so", "libubsan.so", "libclang_rt.",
                          "libboost_", "libgtest", "libgmock"});
}

bool is_users_file(std::string_view path, std::string_view twinrun_root) {
  // A compiler cache makes some paths relative, so such a path has only the end of the root.
  if (const std::size_t own = path.find("shared/src/"); own != std::string_view::npos && path.starts_with("../")) {
    const std::size_t start = std::min(path.find_first_not_of("./"), own);
    if (!twinrun_root.empty() && twinrun_root.ends_with(path.substr(start, own - start))) return false;
  }
  if (!twinrun_root.empty() && path.starts_with(twinrun_root)) {
    const std::string_view inside = path.substr(twinrun_root.size());
    if (contains_any(inside, {"/src/", "/seam/twinrun/"})) return false;
  }
  return !contains_any(path, {"include/twinrun/", "/usr/include/", "/include/c++/", "/include/boost/",
                              "/include/gtest/", "/include/gmock/", "/googletest/src/", "/googlemock/src/",
                              "/libstdc++-v3/", "/libgcc/", "/libsanitizer/", "/compiler-rt/", "/sysdeps/"});
}

bool is_users_symbol(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) {
    return !starts_with_any(symbol, {"_", "twinrun_", "make_fcontext", "jump_fcontext", "ontop_fcontext"}) &&
           symbol != "start_thread" && symbol != "clone" && symbol != "clone3" && symbol != "syscall";
  }
  // What follows the marks of nesting and the qualifiers is the outermost namespace, with its length in front.
  const std::string_view name = symbol.substr(std::min(symbol.find_first_not_of("ZNLrVKRO", 2), symbol.size()));
  // A test's body is the user's in whatever namespace it lies, and twinrun's own tests lie in twinrun's.
  if (name.starts_with("7twinrun") && !name.starts_with("7twinrun6detail")) return name.contains("_Test");
  return !starts_with_any(name, {"S", "7twinrun", "7testing", "5boost", "9__gnu_cxx", "10__cxxabiv1", "6__asan",
                                 "6__tsan", "11__sanitizer"});
}

}  // namespace twinrun::detail
