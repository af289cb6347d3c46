#pragma once

#include <twinrun/backend.hpp>
#include <twinrun/platform/threads.hpp>

#include "task_threads.hpp"

namespace twinrun::p1 {

/// Seeded mode: each task still has its own thread, and each hands the turn to the next.
class ThreadStepper final : public Stepper {
 public:
  explicit ThreadStepper(const RuntimeSettings& settings) : threads_(settings, *this) {}

  void create(Schedulable& task) override { threads_.start(task); }

  void run(Schedulable& first) override {
    TaskThread::of(first).handoff.give();
    caller_.await();
    threads_.join_all();
  }

  void pass(Schedulable& self, Schedulable& next) override {
    Handoff& own = TaskThread::of(self).handoff;
    TaskThread::of(next).handoff.give();
    own.await();
  }

  /// A task's life on its thread.
  void operator()(TaskThread& thread) {
    thread.handoff.await();
    if (const char* name = name_for_debugger(thread.task)) name_thread(name);
    const Schedulable* next = run_seeded_task(thread.task, thread.stack);
    threads_.note_ending();
    (next ? TaskThread::of(*next).handoff : caller_).give();
  }

 private:
  Handoff caller_;
  TaskThreads threads_;
};

}  // namespace twinrun::p1
