// Each write to standard output is a step, so that a search tries the orders in which threads print.
#include <unistd.h>

#include <cstdarg>
#include <cstdio>

#include "bytes.hpp"
#include "descriptors.hpp"
#include "mutexes.hpp"

namespace twinrun::plain {
namespace {

[[gnu::noinline]] void take_print_step(Caller caller) {
  Interception from(caller);
  if (!from) return;
  // Whoever has locked the stream keeps others from it.
  SyncObject* lock = from.run().sync_objects.find(stdout);
  const bool must_lock = lock && lock->owner != &from.thread();
  if (must_lock) lock_mutex(from, *lock);
  {
    Operation printing(from, Op::print, nullptr);
    printing.step();
    printing.record();
  }
  if (must_lock) unlock_mutex(from, *lock);
}

[[gnu::always_inline]] inline void before_writing(const FILE* stream) {
  if (running && stream == stdout) take_print_step(Caller::here());
}

}  // namespace

extern "C" {

int vfprintf(FILE* stream, const char* format, std::va_list values) {
  before_writing(stream);
  return REAL(vfprintf)(stream, format, values);
}

#define PRINT_FORMATTED(stream)                              \
  before_writing(stream);                                    \
  std::va_list values;                                       \
  va_start(values, format);                                  \
  const int length = REAL(vfprintf)(stream, format, values); \
  va_end(values);                                            \
  return length;

int printf(const char* format, ...) { PRINT_FORMATTED(stdout) }
int fprintf(FILE* stream, const char* format, ...) { PRINT_FORMATTED(stream) }

int puts(const char* text) { return before_writing(stdout), note_string_read(text), REAL(puts)(text); }
int fputs(const char* text, FILE* stream) {
  return before_writing(stream), note_string_read(text), REAL(fputs)(text, stream);
}
int fputc(int letter, FILE* stream) { return before_writing(stream), REAL(fputc)(letter, stream); }
// The header defines this one inline.
int write_letter(int letter) __asm__("putchar");
int write_letter(int letter) { return before_writing(stdout), REAL(fputc)(letter, stdout); }
int putc(int letter, FILE* stream) { return before_writing(stream), REAL(fputc)(letter, stream); }

std::size_t fwrite(const void* data, std::size_t size, std::size_t count, FILE* stream) {
  before_writing(stream);
  note_use(data, nullptr, size * count);
  return REAL(fwrite)(data, size, count, stream);
}

ssize_t write(int descriptor, const void* data, std::size_t size) {
  before_writing(descriptor == STDOUT_FILENO ? stdout : nullptr);
  note_use(data, nullptr, size);
  if (Interception from; from && descriptor > STDERR_FILENO) before_transfer(from, "write", Op::write, descriptor);
  return REAL(write)(descriptor, data, size);
}

// The stream's own lock is never taken, since a switch while it is held would hang the next thread that prints.
void flockfile(FILE* stream) noexcept {
  Interception from;
  if (!from) return REAL(flockfile)(stream);
  SyncObject& lock = from.object_at(stream, "mutex");
  lock.owner == &from.thread() ? static_cast<void>(++lock.count) : lock_mutex(from, lock);
}

int ftrylockfile(FILE* stream) noexcept {
  Interception from;
  if (!from) return REAL(ftrylockfile)(stream);
  SyncObject& lock = from.object_at(stream, "mutex");
  return lock.owner == &from.thread() ? (++lock.count, 0) : try_lock_mutex(from, lock);
}

void funlockfile(FILE* stream) noexcept {
  Interception from;
  if (!from) return REAL(funlockfile)(stream);
  if (SyncObject& lock = from.object_at(stream, "mutex"); --lock.count == 0) unlock_mutex(from, lock);
}

}  // extern "C"

}  // namespace twinrun::plain
