#pragma once

#include <sys/prctl.h>

#include <twinrun/seeded/controller.hpp>

#include "task_threads.hpp"

namespace twinrun::p1 {

/// Seeded mode: each task still has its own thread, and the turn is a baton that they pass on.
class ThreadStepper final : public Stepper {
 public:
  explicit ThreadStepper(const Settings& settings) : threads_(settings, *this) {}

  void create(TaskRecord& task) override { threads_.start(task); }

  void run(TaskRecord& first) override {
    TaskThread::of(first).baton.give();
    caller_.await();
    threads_.join_all();
  }

  void pass(TaskRecord& self, TaskRecord& next) override {
    Baton& own = TaskThread::of(self).baton;
    TaskThread::of(next).baton.give();
    own.await();
  }

  /// A task's life on its thread.
  void operator()(TaskThread& thread) {
    thread.baton.await();
    // For a debugger's list of threads. Replays are traced.
    if (thread.task.traced && !thread.task.name.empty()) prctl(PR_SET_NAME, thread.task.name.c_str());
    const TaskRecord* next = thread.task.controller->live(thread.task, thread.stack);
    threads_.note_ending();
    (next ? TaskThread::of(*next).baton : caller_).give();
  }

 private:
  Baton caller_;
  TaskThreads threads_;
};

}  // namespace twinrun::p1
