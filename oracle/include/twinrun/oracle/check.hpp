// Whether a seeded execution obeyed the rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/oracle/limits.hpp>
#include <twinrun/oracle/rules.hpp>
#include <twinrun/oracle/scenario.hpp>
#include <twinrun/trace/execution.hpp>

namespace twinrun::oracle {

struct Rejection {
  std::size_t event = 0;  ///< Its index; the number of events if the verdict or the output is at fault.
  Rule rule = Rule::program_order;
  std::string message;
  std::vector<std::string> allowed;  ///< Lines that could have stood there instead.
  std::uint32_t line = 0;            ///< In the scenario; 0 if there is none to blame.
};

/// All of it on one line, for a message.
std::string to_string(const Rejection& rejection);

/// What can become of an execution that was cut off.
enum class Future : std::uint8_t { cannot_end, can_end, unknown };

struct Legality {
  std::optional<Rejection> rejection;  ///< None if the execution is legal.
  std::optional<Future> future;        ///< Of a legal trace whose verdict is livelock. Only `cannot_end` confirms that.
};

struct CompiledScenario;

/// Prepares a scenario once, for many executions. It keeps no reference to the scenario, and threads may share it.
class Checker {
 public:
  explicit Checker(const Scenario& scenario, const Limits& limits = {});

  /// Follows the events, then compares the verdict and the output. The trace of a deadlock stops at the verdict.
  /// Throws LimitExceeded if the execution goes past `depth`, `tasks`, `idle_steps` or `output`.
  [[nodiscard]] Legality check(const trace::Execution& execution) const;

 private:
  std::shared_ptr<const CompiledScenario> program_;
};

inline Legality check(const Scenario& scenario, const trace::Execution& execution, const Limits& limits = {}) {
  return Checker(scenario, limits).check(execution);
}

}  // namespace twinrun::oracle
