// Calls that twinrun cannot put under a schedule. A run that makes one is refused, with the call's name.
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/random.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "descriptors.hpp"

namespace twinrun::plain {
namespace {

constexpr const char* another_process = "twinrun cannot follow it into another process";
constexpr const char* real_timer = "its signal would come in real time, which cannot be replayed";
constexpr const char* not_modelled = "twinrun does not model that";

void before_opening(Interception& from, std::string_view path) {
  if (path == "/dev/urandom" || path == "/dev/random") from.refuse("open on " + std::string(path), real_randomness);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): these are lists of parameters and of arguments
#define REFUSED(Result, name, why, parameters, arguments) \
  Result name parameters {                                \
    if (Interception from; from) from.refuse(#name, why); \
    return REAL(name) arguments;                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

// clang-format off
REFUSED(pid_t, fork, another_process, () noexcept, ())
REFUSED(int, daemon, another_process, (int keeps_folder, int keeps_files) noexcept, (keeps_folder, keeps_files))
REFUSED(int, system, another_process, (const char* command), (command))
REFUSED(FILE*, popen, another_process, (const char* command, const char* mode), (command, mode))
REFUSED(int, execve, another_process, (const char* path, char* const* words, char* const* variables) noexcept,
        (path, words, variables))
REFUSED(int, execv, another_process, (const char* path, char* const* words) noexcept, (path, words))
REFUSED(int, execvp, another_process, (const char* path, char* const* words) noexcept, (path, words))
REFUSED(int, posix_spawn, another_process, (pid_t* id, const char* path, const posix_spawn_file_actions_t* actions,
        const posix_spawnattr_t* how, char* const* words, char* const* variables), (id, path, actions, how, words, variables))
REFUSED(int, posix_spawnp, another_process, (pid_t* id, const char* path, const posix_spawn_file_actions_t* actions,
        const posix_spawnattr_t* how, char* const* words, char* const* variables), (id, path, actions, how, words, variables))

REFUSED(ssize_t, getrandom, real_randomness, (void* bytes, std::size_t size, unsigned flags), (bytes, size, flags))
REFUSED(int, getentropy, real_randomness, (void* bytes, std::size_t size), (bytes, size))
REFUSED(std::uint32_t, arc4random, real_randomness, () noexcept, ())
REFUSED(std::uint32_t, arc4random_uniform, real_randomness, (std::uint32_t bound) noexcept, (bound))
REFUSED(void, arc4random_buf, real_randomness, (void* bytes, std::size_t size) noexcept, (bytes, size))

REFUSED(int, timer_create, real_timer, (clockid_t clock, sigevent* event, timer_t* timer) noexcept, (clock, event, timer))
REFUSED(int, setitimer, real_timer, (int which, const itimerval* time, itimerval* before) noexcept, (which, time, before))

REFUSED(int, sigwaitinfo, would_block, (const sigset_t* signals, siginfo_t* info), (signals, info))
REFUSED(int, pause, would_block, (), ())
REFUSED(int, sigwait, would_block, (const sigset_t* signals, int* which), (signals, which))
REFUSED(int, sigsuspend, would_block, (const sigset_t* signals), (signals))
REFUSED(int, pthread_cancel, not_modelled, (pthread_t thread), (thread))
REFUSED(int, pthread_kill, not_modelled, (pthread_t thread, int signal) noexcept, (thread, signal))
// clang-format on

// The system's own cannot be called through a function that returns.
pid_t vfork() noexcept {
  if (Interception from; from) from.refuse("vfork", another_process);
  return REAL(fork)();
}

int open(const char* path, int flags, ...) {
  if (Interception from; from) before_opening(from, path);
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = va_arg(rest, mode_t);
  va_end(rest);
  return REAL(open)(path, flags, mode);
}

int openat(int folder, const char* path, int flags, ...) {
  if (Interception from; from) before_opening(from, path);
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = va_arg(rest, mode_t);
  va_end(rest);
  return REAL(openat)(folder, path, flags, mode);
}

// A program calls these if it is compiled with _FILE_OFFSET_BITS=64.
[[gnu::alias("open")]] int open64(const char* path, int flags, ...);
[[gnu::alias("openat")]] int openat64(int folder, const char* path, int flags, ...);

FILE* fopen(const char* path, const char* mode) {
  if (Interception from; from) before_opening(from, path);
  return REAL(fopen)(path, mode);
}

FILE* fopen64(const char* path, const char* mode) {
  if (Interception from; from) before_opening(from, path);
  return REAL(fopen64)(path, mode);
}

unsigned draw_from_random_device(void* device) __asm__("_ZNSt13random_device9_M_getvalEv");
unsigned draw_from_random_device(void* device) {
  if (Interception from; from) from.refuse("std::random_device", real_randomness);
  return REAL_AS(unsigned(void*), "_ZNSt13random_device9_M_getvalEv")(device);
}

}  // extern "C"

}  // namespace twinrun::plain
