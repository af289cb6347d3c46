// Shares hunts among worker processes, leg by leg, with the result that one process would have reached.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <twinrun/application/context.hpp>
#include <twinrun/reports/cases.hpp>

namespace twinrun::application {

struct HuntInLegs {
  std::string name;
  /// It ends sooner at a leg that has no next one.
  std::uint64_t most_legs = 1;
  /// Runs in a worker, and counts only that leg's runs. It must save nothing, since its result may go unused.
  std::function<reports::CaseResult(std::uint64_t leg, workers::Heartbeat&)> run_leg;
};

/// Called several times a second, with the earliest hunt that has not ended and the runs of its legs that count so far.
using RelayObserver = std::function<void(std::size_t hunt, std::uint64_t runs)>;

/// The result of each hunt, up to the first that fails. A leg counts only once all before it have passed, and so does
/// its crash, its hang or what it throws. Throws as `isolated` does.
std::vector<reports::CaseResult> run_relay(std::span<const HuntInLegs> hunts, const Context& context,
                                           const RelayObserver& observe);

}  // namespace twinrun::application
