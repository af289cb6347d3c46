#pragma once

#include "../interception.hpp"

namespace twinrun::plain {

// These take a step each. A thread that holds the mutex already waits for good.
void lock_mutex(Interception& from, SyncObject& mutex, Op op = Op::lock);
/// Gives 0, or EBUSY.
int try_lock_mutex(Interception& from, SyncObject& mutex);
void unlock_mutex(Interception& from, SyncObject& mutex);
/// Frees it within the step under way, however many times it is held.
void free_mutex(Interception& from, SyncObject& mutex);

}  // namespace twinrun::plain
