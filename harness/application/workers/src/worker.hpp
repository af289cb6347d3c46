#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>

#include <twinrun/workers/job.hpp>
#include <twinrun/workers/memory_file.hpp>

#include "signals.hpp"
#include "watchdog.hpp"

namespace twinrun::workers {

/// The process of one job. It is killed if it outlives this object.
class Worker {
 public:
  Worker(const Assignment& job, const Signals& signals);
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// Nothing while it runs and seems well. Not to be called again once it has given an answer.
  std::optional<Ended> poll();

 private:
  struct Shared {
    Heartbeat heartbeat;
    bool returned = false;
    bool threw = false;
    int exec_error = 0;
  };
  struct Unmap {
    void operator()(Shared* shared) const;
  };

  pid_t start(const ForkedCall& function, const Signals& signals);
  pid_t start(const ChildProgram& command, const Signals& signals);
  pid_t fork_child(const Signals& signals) const;
  void stop();
  Ended ending(Ended::How how, std::string cause) const;
  Ended ending(int wait_status) const;

  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  const Seconds patience_;
  std::string program_;  ///< Empty for a function.
  const MemoryFile output_;
  const MemoryFile errors_;
  std::optional<MemoryFile> channel_;
  std::size_t request_size_ = 0;
  std::unique_ptr<Shared, Unmap> shared_;
  pid_t process_ = 0;  ///< 0 once it has been waited for.
  std::optional<Watchdog> watchdog_;
};

}  // namespace twinrun::workers
