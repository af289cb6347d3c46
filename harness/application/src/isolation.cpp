#include <fmt/format.h>

#include <ranges>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/isolation.hpp>
#include <twinrun/workers/pool.hpp>

namespace twinrun::application {

using How = workers::Ended::How;

std::expected<std::string, reports::Failure> isolated(const workers::ForkedCall& work, const std::string& name,
                                                      const Context& context) {
  constexpr char answer = 'a';
  constexpr char refusal = 'r';
  const workers::ForkedCall tagged = [&](workers::Heartbeat& heartbeat) {
    try {
      return answer + work(heartbeat);
    } catch (const oracle::LimitExceeded& limit) {
      return refusal + std::string(limit.what());
    }
  };
  workers::Ended ended;
  if (context.forks) {
    workers::Pool pool(1);
    pool.add({tagged, context.patience}, [&](workers::Ended result) { ended = std::move(result); });
    pool.run();
    if (pool.interruption() != 0) throw Interrupted{pool.interruption()};
  } else {
    workers::Heartbeat unwatched;
    ended.output = tagged(unwatched);
  }

  if (ended.how == How::threw) throw std::runtime_error(ended.cause);
  if (ended.how == How::killed) throw std::runtime_error("the worker " + ended.cause);
  if (ended.how != How::finished) return std::unexpected(failure_of(ended, name));
  if (ended.output.starts_with(refusal)) throw Undecided(ended.output.substr(1));
  return ended.output.substr(1);
}

reports::Failure failure_of(const workers::Ended& ended, const std::string& name) {
  const bool hung = ended.how == How::hung;
  reports::Failure failure{
      .verdict = hung ? Verdict::hang : Verdict::crash,
      .check = reports::Check::watchdog,
      .message = fmt::format("its process {}{}", ended.cause, hung ? "\n--hang-after sets how long to wait" : ""),
      .scenario = name,
      .seed = ended.activity.seed,
      .runtime = ended.activity.runtime,
      .workers = ended.activity.workers};
  for (const auto line : std::views::split(ended.errors, '\n')) {
    if (!line.empty()) failure.history.emplace_back(line.begin(), line.end());
  }
  return failure;
}

}  // namespace twinrun::application
