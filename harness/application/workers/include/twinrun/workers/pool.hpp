// Runs each job in a fresh process under a watchdog, so that a crash or a hang ends that job and no other.
#pragma once

#include <deque>
#include <functional>
#include <list>
#include <memory>

#include <twinrun/workers/job.hpp>

namespace twinrun::workers {

class Signals;
class Worker;

/// While a pool exists, it receives SIGINT, SIGTERM and SIGHUP in the process's place. Its workers die with it, even if
/// the process is killed. A ForkedCall is forked only from a process with one thread; otherwise `run` throws.
class Pool {
 public:
  using OnEnd = std::function<void(Ended)>;

  explicit Pool(unsigned width);
  ~Pool();
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  /// Jobs start in the order in which they were added. `on_end` runs in this process, and may add more.
  void add(Assignment job, OnEnd on_end);

  /// Until every job has ended or a signal interrupts. `on_tick` is called about ten times a second, or more often.
  void run(const std::function<void()>& on_tick = {});

  /// For an `on_end`: makes `run` kill the jobs that are running, drop the others and return.
  void stop() { is_stopped_ = true; }

  /// The signal that stopped the pool, or 0.
  int interruption() const { return interruption_; }

 private:
  struct Queued {
    Assignment job;
    OnEnd on_end;
  };
  struct Running {
    std::unique_ptr<Worker> worker;
    OnEnd on_end;
  };

  void start_queued();
  void collect_ended();

  unsigned width_;
  int interruption_ = 0;
  bool is_stopped_ = false;
  std::unique_ptr<Signals> signals_;
  std::deque<Queued> queue_;
  std::list<Running> running_;
};

/// For a worker that needs another program: runs it, and keeps `heartbeat` going meanwhile.
Ended run_command(ChildProgram command, Seconds patience, Heartbeat& heartbeat);

/// The CPUs that this process may use.
unsigned available_cores();

}  // namespace twinrun::workers
