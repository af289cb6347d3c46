// All of the task API. <twinrun/net.hpp> and <twinrun/testing.hpp> are included separately.
#pragma once

#include <twinrun/atomic.hpp>
#include <twinrun/cancellation.hpp>
#include <twinrun/channel.hpp>
#include <twinrun/condvar.hpp>
#include <twinrun/config.hpp>
#include <twinrun/effects.hpp>
#include <twinrun/error.hpp>
#include <twinrun/foreign_callback.hpp>
#include <twinrun/global.hpp>
#include <twinrun/lazy.hpp>
#include <twinrun/mutex.hpp>
#include <twinrun/parallel.hpp>
#include <twinrun/print.hpp>
#include <twinrun/run.hpp>
#include <twinrun/rwlock.hpp>
#include <twinrun/scheduling.hpp>
#include <twinrun/scope.hpp>
#include <twinrun/select.hpp>
#include <twinrun/semaphore.hpp>
#include <twinrun/send.hpp>
#include <twinrun/suspension.hpp>
#include <twinrun/task.hpp>
#include <twinrun/task_local.hpp>
#include <twinrun/time.hpp>
#include <twinrun/verdict.hpp>
