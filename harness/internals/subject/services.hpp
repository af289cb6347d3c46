// What the subject calls in the helper, beside the probes and what second_build.hpp declares.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <twinrun/detail/function_ref.hpp>

namespace twinrun::internals::services {

/// Ends the run. `promise` is the name of the rule that it broke.
[[noreturn]] void fail(std::string_view promise, std::string_view message);
/// A number below `options`, which the search steers.
std::size_t pick(std::size_t options);
/// Whether time passes only by steps and while all threads wait, so that a late timer is a fault.
bool is_time_patient();
bool is_under_search();
/// Has the auditor start new books. No other run on P2 may be under way.
void begin_audit();

/// Has the next other thread that moves run `handler` between two of its steps, as it would for a signal.
void interrupt(detail::FunctionRef<void()> handler);
extern bool is_interruption_pending;
void take_interruption();

/// Says that only the run itself can make this descriptor ready, so that a thread may wait for it.
void adopt_descriptor(int descriptor);
/// Takes a step, after which the threads that wait for a descriptor look again.
void announce_transfer();

/// Eight letters that no other process has, for the name of a socket.
std::string_view unique_word();

/// Memory for stacks. It is at the same address in each run, and is never cleared.
std::span<std::byte> stack_memory();

/// The subject calls this after every so many blocks of code. It ends a run that has taken no step since the last call.
inline constexpr std::uint32_t blocks_between_looks = 1 << 23;
void look_for_steps();

/// A mark for each block of code that has run, at its offset in the subject divided by `code_for_each_mark`.
inline constexpr std::size_t code_for_each_mark = 4;
using BlockMarks = std::array<std::uint8_t, std::size_t{4} << 20>;
extern BlockMarks block_marks;

}  // namespace twinrun::internals::services
