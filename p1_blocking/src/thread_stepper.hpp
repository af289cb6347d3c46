#pragma once

#include <twinrun/backend/runtime.hpp>

#include "task_threads.hpp"
#include <twinrun/platform/threads.hpp>

namespace twinrun::p1 {

/// Seeded mode: each task still has its own thread, and the turn is a baton that they pass on.
class ThreadStepper final : public Stepper {
 public:
  explicit ThreadStepper(const RuntimeSettings& settings) : threads_(settings, *this) {}

  void create(Schedulable& task) override { threads_.start(task); }

  void run(Schedulable& first) override {
    TaskThread::of(first).baton.give();
    caller_.await();
    threads_.join_all();
  }

  void pass(Schedulable& self, Schedulable& next) override {
    Baton& own = TaskThread::of(self).baton;
    TaskThread::of(next).baton.give();
    own.await();
  }

  /// A task's life on its thread.
  void operator()(TaskThread& thread) {
    thread.baton.await();
    if (const char* name = name_for_debugger(thread.task)) name_thread(name);
    const Schedulable* next = run_seeded_task(thread.task, thread.stack);
    threads_.note_ending();
    (next ? TaskThread::of(*next).baton : caller_).give();
  }

 private:
  Baton caller_;
  TaskThreads threads_;
};

}  // namespace twinrun::p1
