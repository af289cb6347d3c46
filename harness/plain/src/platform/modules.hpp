// The program and the shared libraries that are loaded beside it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace twinrun::plain {

struct AddressRange {
  std::uintptr_t start = 0;
  std::size_t size = 0;
  bool contains(std::uintptr_t address) const { return address - start < size; }
};

struct Module {
  enum class Role : std::uint8_t {
    system,    ///< The C library and the loader. Their state lasts from one execution to the next.
    twinrun,   ///< This library. So does its state.
    standard,  ///< The C++ library.
    instrumented,
    other,
  };
  /// Where each thread has the module's `thread_local` variables, and what they start as. The rest is zero.
  struct ThreadLocals {
    std::ptrdiff_t offset = 0;
    std::size_t size = 0;
    std::span<const std::byte> initial{};
  };

  Role role = Role::other;
  AddressRange code{};
  std::vector<std::span<std::byte>> variables{};
  ThreadLocals thread_locals{};
  bool is_race_detector = false;  ///< It is the real ThreadSanitizer.

  bool is_reset() const { return role != Role::system && role != Role::twinrun; }
};

/// Those that were loaded at the start, the program first.
const std::vector<Module>& modules();
/// A module that was loaded later is `other`.
Module::Role role_at(std::uintptr_t code);
/// Whether it is in one of the calling thread's `thread_local` variables.
bool is_thread_local(std::uintptr_t address);
/// Whether the C library or the loader lies there. It allocates nothing, so an allocator may ask.
bool is_system_code(std::uintptr_t code) noexcept;

// These run the program's own static constructors, and its functions that are marked as destructors.
void run_initialisers(int count, char** arguments);
void run_finalisers();

}  // namespace twinrun::plain
