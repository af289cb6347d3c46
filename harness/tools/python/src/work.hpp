// The calls that execute scenarios. Each forks its workers, so it belongs in the engine: a process with one thread.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/application/context.hpp>
#include <twinrun/explore/explore.hpp>

namespace twinrun::python {

/// Hears the share that is done, if that is known, and a few words.
using Listener = std::function<void(std::optional<double>, const std::string&)>;

/// Puts an execution's JSON to the user's property, and calls `beat` for as long as it waits for the answer.
using Judge = std::function<std::optional<std::string>(const std::string& execution, bool shrinking,
                                                       const std::function<void()>& beat)>;

/// Each call gives its result as JSON.
class Work {
 public:
  Work(application::Context context, Listener listener)
      : context_(std::move(context)), listener_(std::move(listener)) {}

  /// An execution, or the failure of a worker that crashed or hung. Unless it is to be `traced`, a free run that passes
  /// has no events.
  std::string run(const std::string& source, const std::string& file, const std::string& runtime,
                  std::optional<unsigned> workers, std::optional<std::uint64_t> seed, bool traced);
  std::string outcomes(const std::string& source, const std::string& file);
  std::string outcomes_of_program(const std::string& path, const std::vector<std::string>& arguments,
                                  const std::string& test, std::uint64_t runs, std::uint64_t seed);
  std::string check(const std::vector<std::string>& paths, std::uint64_t seed, std::uint64_t seeds, bool expectations);
  std::string explore(const std::string& source, const std::string& file, const std::string& name,
                      const std::string& strategy, std::uint64_t runs, std::uint64_t seed, const Judge& judge);
  std::string explore_program(const std::string& path, const std::vector<std::string>& arguments,
                              const std::string& test, const std::string& strategy, std::uint64_t runs,
                              std::uint64_t seed);
  /// With no `runtime`, on both. With no `program`, a test's replay finds its own.
  std::string replay(const std::string& path, const std::string& program, const std::string& runtime,
                     const Judge& judge);

 private:
  /// At most ten times a second.
  void report(std::optional<double> share, const std::string& text);

  application::Context context_;
  Listener listener_;
  std::chrono::steady_clock::time_point reported_ = std::chrono::steady_clock::now();
};

}  // namespace twinrun::python
