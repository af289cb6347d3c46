// Reads and writes of descriptors and streams, and the program's buffers that they use.
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <span>

#include "bytes.hpp"
#include "descriptors.hpp"

namespace twinrun::plain {
namespace {

[[gnu::always_inline]] inline void note_parts_read(const iovec* parts, std::size_t count) {
  if (!running || count > UIO_MAXIOV) return;
  for (const iovec& part : std::span(parts, count)) note_use(part.iov_base, nullptr, part.iov_len);
}

[[gnu::always_inline]] inline ssize_t note_parts_filled(const iovec* parts, std::size_t count, ssize_t size) {
  for (ssize_t left = size; left > 0 && count > 0; left -= parts->iov_len, ++parts, --count) {
    note_filled(parts->iov_base, parts->iov_len, left);
  }
  return size;
}

[[gnu::always_inline]] inline void await_transfer(const char* call, Op op, int descriptor, int flags = 0) {
  if (Interception from; from) before_transfer(from, call, op, descriptor, flags);
}

[[gnu::always_inline]] inline int note_accepted(int listener, int accepted) {
  if (const Interception from; from && accepted >= 0 && from.run().descriptors.contains(listener)) {
    from.run().descriptors.add(accepted);
  }
  return accepted;
}

[[gnu::always_inline]] inline ssize_t read_until(char** line, std::size_t* room, int end, FILE* stream) {
  const ssize_t length = REAL(getdelim)(line, room, end, stream);
  if (length >= 0) note_use(nullptr, *line, length + 1);
  return length;
}

}  // namespace

// A buffer is read before the transfer orders this thread with another, and is filled after that.
extern "C" {

ssize_t read(int descriptor, void* bytes, std::size_t size) {
  await_transfer("read", Op::read, descriptor);
  return note_filled(bytes, size, REAL(read)(descriptor, bytes, size));
}

ssize_t readv(int descriptor, const iovec* parts, int count) {
  await_transfer("readv", Op::read, descriptor);
  return note_parts_filled(parts, count, REAL(readv)(descriptor, parts, count));
}

ssize_t recv(int descriptor, void* bytes, std::size_t size, int flags) {
  await_transfer("recv", Op::read, descriptor, flags);
  return note_filled(bytes, size, REAL(recv)(descriptor, bytes, size, flags));
}

ssize_t recvmsg(int descriptor, msghdr* message, int flags) {
  await_transfer("recvmsg", Op::read, descriptor, flags);
  return note_parts_filled(message->msg_iov, message->msg_iovlen, REAL(recvmsg)(descriptor, message, flags));
}

ssize_t recvfrom(int descriptor, void* bytes, std::size_t size, int flags, sockaddr* sender, socklen_t* length) {
  await_transfer("recvfrom", Op::read, descriptor, flags);
  return note_filled(bytes, size, REAL(recvfrom)(descriptor, bytes, size, flags, sender, length));
}

int accept(int descriptor, sockaddr* peer, socklen_t* length) {
  await_transfer("accept", Op::accept, descriptor);
  return note_accepted(descriptor, REAL(accept)(descriptor, peer, length));
}

int accept4(int descriptor, sockaddr* peer, socklen_t* length, int flags) {
  await_transfer("accept4", Op::accept, descriptor);
  return note_accepted(descriptor, REAL(accept4)(descriptor, peer, length, flags));
}

int eventfd_read(int descriptor, eventfd_t* count) {
  await_transfer("eventfd_read", Op::read, descriptor);
  const int result = REAL(eventfd_read)(descriptor, count);
  if (result == 0) note_use(nullptr, count, sizeof *count);
  return result;
}

int eventfd_write(int descriptor, eventfd_t count) {
  await_transfer("eventfd_write", Op::write, descriptor);
  return REAL(eventfd_write)(descriptor, count);
}

ssize_t writev(int descriptor, const iovec* parts, int count) {
  note_parts_read(parts, count);
  await_transfer("writev", Op::write, descriptor);
  return REAL(writev)(descriptor, parts, count);
}

ssize_t send(int descriptor, const void* bytes, std::size_t size, int flags) {
  note_use(bytes, nullptr, size);
  await_transfer("send", Op::write, descriptor, flags);
  return REAL(send)(descriptor, bytes, size, flags);
}

ssize_t sendmsg(int descriptor, const msghdr* message, int flags) {
  note_parts_read(message->msg_iov, message->msg_iovlen);
  await_transfer("sendmsg", Op::write, descriptor, flags);
  return REAL(sendmsg)(descriptor, message, flags);
}

ssize_t sendto(int descriptor, const void* bytes, std::size_t size, int flags, const sockaddr* peer, socklen_t length) {
  note_use(bytes, nullptr, size);
  await_transfer("sendto", Op::write, descriptor, flags);
  return REAL(sendto)(descriptor, bytes, size, flags, peer, length);
}

ssize_t pread(int descriptor, void* bytes, std::size_t size, off_t offset) {
  return note_filled(bytes, size, REAL(pread)(descriptor, bytes, size, offset));
}

ssize_t pwrite(int descriptor, const void* bytes, std::size_t size, off_t offset) {
  note_use(bytes, nullptr, size);
  return REAL(pwrite)(descriptor, bytes, size, offset);
}

// A program calls these if it is compiled with _FILE_OFFSET_BITS=64.
[[gnu::alias("pread")]] ssize_t pread64(int descriptor, void* bytes, std::size_t size, off64_t offset);
[[gnu::alias("pwrite")]] ssize_t pwrite64(int descriptor, const void* bytes, std::size_t size, off64_t offset);

std::size_t fread(void* bytes, std::size_t size, std::size_t most, FILE* stream) {
  const std::size_t count = REAL(fread)(bytes, size, most, stream);
  note_use(nullptr, bytes, size * count);
  return count;
}

char* fgets(char* line, int room, FILE* stream) {
  char* result = REAL(fgets)(line, room, stream);
  if (result && running) note_use(nullptr, line, REAL(strlen)(line) + 1);
  return result;
}

ssize_t getdelim(char** line, std::size_t* room, int end, FILE* stream) { return read_until(line, room, end, stream); }
[[gnu::alias("getdelim")]] ssize_t __getdelim(char** line, std::size_t* room, int end, FILE* stream);
// The header defines this one inline.
ssize_t read_whole_line(char** line, std::size_t* room, FILE* stream) __asm__("getline");
ssize_t read_whole_line(char** line, std::size_t* room, FILE* stream) { return read_until(line, room, '\n', stream); }

}  // extern "C"

}  // namespace twinrun::plain
