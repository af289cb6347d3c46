// The linker's --wrap sends the subject's calls of these here. All others go to plain C++, which models threads, futexes
// and clocks, and leaves epoll, eventfds and sockets to the kernel.
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <atomic>
#include <cerrno>

#include "cases/case.hpp"
#include "services.hpp"

namespace twinrun::internals {
namespace {

// Like all of the subject's variables, these start afresh in each run.
std::atomic<std::size_t> stack_bytes_mapped = 0;
std::atomic<int> releases_of_pages = 0;

bool is_stack_memory(const void* start) {
  const std::span<std::byte> all = services::stack_memory();
  return start >= all.data() && start < all.data() + all.size();
}

int refuse_with(int error) { return errno = error, -1; }

int adopted(int descriptor) {
  if (descriptor >= 0) services::adopt_descriptor(descriptor);
  return descriptor;
}

}  // namespace

int count_releases_of_pages() { return releases_of_pages; }

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses the names
extern "C" {

decltype(mmap) __real_mmap;
decltype(munmap) __real_munmap;
decltype(sched_setaffinity) __real_sched_setaffinity;
decltype(socket) __real_socket;
decltype(connect) __real_connect;
decltype(fcntl) __real_fcntl;

// Fresh pages would cost more than all else in a run. So stacks keep theirs, and have no guards.

void* __wrap_mmap(void* wanted, std::size_t size, int protection, int flags, int descriptor, off_t offset) {
  if ((flags & MAP_ANONYMOUS) == 0) return __real_mmap(wanted, size, protection, flags, descriptor, offset);
  const std::size_t start = stack_bytes_mapped.fetch_add(size);
  if (start + size > services::stack_memory().size()) return refuse_with(ENOMEM), MAP_FAILED;
  return services::stack_memory().data() + start;
}

int __wrap_munmap(void* start, std::size_t size) { return is_stack_memory(start) ? 0 : __real_munmap(start, size); }

int __wrap_madvise(void* /*start*/, std::size_t /*size*/, int advice) {
  if (advice == MADV_DONTNEED) ++releases_of_pages;
  return advice < 0 ? refuse_with(EINVAL) : 0;
}

int __wrap_mprotect(void* /*start*/, std::size_t /*size*/, int /*protection*/) { return 0; }

// What these two say differs from run to run. A sandbox may refuse them too, and a sweep then releases every free stack.
int __wrap_mincore(void* /*start*/, std::size_t /*size*/, unsigned char* /*pages*/) { return refuse_with(ENOSYS); }
int __wrap_getrusage(int /*whose*/, rusage* /*usage*/) { return refuse_with(ENOSYS); }

/// Under the search, all threads share a real one.
int __wrap_sched_setaffinity(pid_t thread, std::size_t size, const cpu_set_t* cpus) {
  return services::is_under_search() ? 0 : __real_sched_setaffinity(thread, size, cpus);
}

// The cases connect only to themselves, over Unix sockets, where the kernel does all its work within the call.

int __wrap_socket(int family, int type, int protocol) { return adopted(__real_socket(family, type, protocol)); }

int __wrap_connect(int descriptor, const sockaddr* target, socklen_t size) {
  services::announce_transfer();
  return __real_connect(descriptor, target, size);
}

int __wrap_fcntl(int descriptor, int command, long argument) {
  const int result = __real_fcntl(descriptor, command, argument);
  return command == F_DUPFD_CLOEXEC ? adopted(result) : result;
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace twinrun::internals
