// A piece of work for a process of its own, and how it ended.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace twinrun::workers {

using Seconds = std::chrono::duration<double>;

/// What a worker is running, so that its crash or hang can be repeated.
struct Activity {
  std::optional<std::uint64_t> seed;
  std::string runtime;
  unsigned workers = 0;
};

/// A worker's signs of life. It stands in memory that the parent shares, so it holds no pointer.
class Heartbeat {
 public:
  /// From any thread.
  void beat() { beats_.fetch_add(1, std::memory_order_relaxed); }  // It orders nothing: only its change is read.
  /// A beat that also says what starts now. From one thread at a time.
  void begin(std::optional<std::uint64_t> seed, std::string_view runtime, unsigned workers);

  std::uint64_t beats() const { return beats_.load(std::memory_order_relaxed); }
  /// Only once the worker has ended.
  Activity activity() const;

 private:
  std::atomic<std::uint64_t> beats_ = 0;
  std::optional<std::uint64_t> seed_;
  std::array<char, 8> runtime_{};
  unsigned workers_ = 0;
};

/// Runs in a fork of this process. What it returns is passed back.
using ForkedCall = std::function<std::string(Heartbeat&)>;

/// Another program, whose standard output is passed back. Unless it has a `request` it has no heartbeat, and must
/// end within its patience.
struct ChildProgram {
  std::vector<std::string> words;      ///< The first is its path.
  std::vector<std::string> variables;  ///< NAME=value sets one in its environment, and NAME alone removes one.
  std::string input{};                 ///< Its standard input.
  /// Not empty: the first line of a file whose descriptor is in TWINRUN_CHANNEL. Whatever it appends there is a beat.
  std::string request{};
};

struct Assignment {
  std::variant<ForkedCall, ChildProgram> work;
  /// How long it may go without a beat. Time spent waiting for a CPU or a disk does not count.
  Seconds patience{30};
};

struct Ended {
  enum class How : std::uint8_t {
    finished,  ///< The function returned, or the command exited with whatever status.
    threw,     ///< Or the command could not be started.
    crashed,
    hung,
    killed,  ///< From outside, as by `kill` or for lack of memory. That says nothing about the job.
  };

  How how = How::finished;
  int exit_status = 0;
  std::string output;
  std::string cause;   ///< Unless it finished: what happened, in words.
  std::string errors;  ///< The end of its standard error.
  Activity activity;
  Seconds took{};
  std::string answers{};  ///< What a program appended to its request, however it ended.
};

}  // namespace twinrun::workers
