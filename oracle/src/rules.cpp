#include <array>
#include <utility>

#include <twinrun/oracle/rules.hpp>

namespace twinrun::oracle {

std::string_view to_string(Rule rule) {
  // clang-format off
  static constexpr auto names = std::to_array<std::string_view>({
      "program-order",
      "scope-waits", "failure-cancels", "join-reports", "spawn-always-runs", "misuse-panics",
      "cancel-stays", "cancel-points", "cancel-loses-nothing", "shield-hides", "timeout-interrupts",
      "channel-order", "close-drains", "select-one",
      "mutex-owned", "arrival-order", "wait-relocks", "atomics-sequential",
      "task-state-follows", "stack-limit", "deadlock-detected", "net-handles",
      "roam-arrives", "resume-remembered", "nearest-handler", "parallel-order"});
  // clang-format on
  static_assert(names.size() == std::to_underlying(Rule::parallel_order) + 1);
  return names.at(std::to_underlying(rule));
}

}  // namespace twinrun::oracle
