// The ways in which a program ends.
#pragma once

#include "../platform/frames.hpp"
#include "../thread.hpp"

namespace twinrun::plain {

/// How the message of a panic begins if a status other than 0 is all that went wrong.
inline constexpr const char* bad_exit = "the program exited with status ";

/// What `exit` does: the thread's and the program's destructors, and then the verdict.
[[noreturn]] void exit_program(Thread& self, int status, Caller caller);
/// For a main thread that has called pthread_exit: waits for all the others.
void outlast_threads(Thread& self);

[[noreturn]] void overflow_stack(Thread& self);

bool is_crash(int signal);
/// From now on, a fault in the program's code ends its run as a panic, and not the process.
void catch_crashes();
/// The same for std::terminate. Putting back the C++ library's variables undoes this.
void catch_termination();

}  // namespace twinrun::plain
