// What libraries tell ThreadSanitizer of their own synchronisation, since they take this build for one of its.
#include "../interception.hpp"

namespace twinrun::plain {
namespace {

[[gnu::always_inline]] inline void synchronise(const volatile void* address, bool acquires) {
  Interception from;
  if (!from) return;
  SyncObject* known = from.run().sync_objects.find(address);
  VectorClock& released = (known ? *known : from.run().sync_objects.add(address, "object", from.where())).released;
  acquires ? from.clock().acquire(released) : from.clock().release(released);
}

void ignore_accesses(int change) {
  if (Thread* self = running) self->unwatched += change;
}

/// The bit of a mutex annotation's flags which says that an attempt to lock has failed.
constexpr unsigned lock_failed = 1 << 5;

}  // namespace

extern "C" {

void __tsan_acquire(void* address) { synchronise(address, true); }
void __tsan_release(void* address) { synchronise(address, false); }
void AnnotateHappensAfter(const char*, int, const volatile void* address) { synchronise(address, true); }
void AnnotateHappensBefore(const char*, int, const volatile void* address) { synchronise(address, false); }

void __tsan_ignore_thread_begin() { ignore_accesses(1); }
void __tsan_ignore_thread_end() { ignore_accesses(-1); }
void AnnotateIgnoreReadsBegin(const char*, int) { ignore_accesses(1); }
void AnnotateIgnoreReadsEnd(const char*, int) { ignore_accesses(-1); }
void AnnotateIgnoreWritesBegin(const char*, int) { ignore_accesses(1); }
void AnnotateIgnoreWritesEnd(const char*, int) { ignore_accesses(-1); }

// A library's own mutex is made of atomics, which are seen as they are.
void __tsan_mutex_create(void*, unsigned) {}
void __tsan_mutex_destroy(void*, unsigned) {}
void __tsan_mutex_pre_lock(void*, unsigned) {}
void __tsan_mutex_post_lock(void* address, unsigned flags, int) {
  if ((flags & lock_failed) == 0) synchronise(address, true);
}
int __tsan_mutex_pre_unlock(void* address, unsigned) { return synchronise(address, false), 0; }
void __tsan_mutex_post_unlock(void*, unsigned) {}
void __tsan_mutex_pre_signal(void*, unsigned) {}
void __tsan_mutex_post_signal(void*, unsigned) {}
void __tsan_mutex_pre_divert(void*, unsigned) {}
void __tsan_mutex_post_divert(void*, unsigned) {}

}  // extern "C"

}  // namespace twinrun::plain
