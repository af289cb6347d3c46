#pragma once

#include <atomic>
#include <cstddef>
#include <string>

#include "interception.hpp"

namespace twinrun::plain {

/// Takes the step, and performs the access as the memory model allows. Gives the value that it found.
AtomicValue perform_atomic(Interception& from, Op op, const volatile void* address, std::size_t size,
                           AtomicAccess access);
/// The same within a step that has been taken.
AtomicValue access_atomic(Interception& from, AtomicLocation& location, const volatile void* address, std::size_t size,
                          AtomicAccess access);
void perform_fence(Interception& from, std::memory_order order);

/// A large value is most likely an address. It shows as @1, @2 and so on, where addresses are the same in each run.
std::string text_of(ControlledRun& run, AtomicValue value, std::size_t size);

}  // namespace twinrun::plain
