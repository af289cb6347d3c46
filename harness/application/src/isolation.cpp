#include <fmt/format.h>

#include <ranges>
#include <utility>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/isolation.hpp>
#include <twinrun/workers/pool.hpp>

namespace twinrun::application {
namespace {

constexpr char answer_tag = 'a';
constexpr char refusal_tag = 'r';

}  // namespace

using How = workers::Ended::How;

std::expected<std::string, reports::Failure> isolated(const workers::ForkedCall& work, const std::string& name,
                                                      const Context& context) {
  workers::Ended ended;
  if (context.forks) {
    workers::Pool pool(1);
    pool.add({minding_limits(work), context.patience}, [&](workers::Ended result) { ended = std::move(result); });
    pool.run();
    if (pool.interruption() != 0) throw Interrupted{pool.interruption()};
  } else {
    workers::Heartbeat unwatched;
    ended.output = minding_limits(work)(unwatched);
  }
  return answer_or_failure(ended, name);
}

workers::ForkedCall minding_limits(workers::ForkedCall work) {
  return [work = std::move(work)](workers::Heartbeat& heartbeat) {
    try {
      return answer_tag + work(heartbeat);
    } catch (const oracle::LimitExceeded& limit) {
      return refusal_tag + std::string(limit.what());
    }
  };
}

std::expected<std::string, reports::Failure> answer_or_failure(const workers::Ended& ended, const std::string& name) {
  if (ended.how == How::threw) throw std::runtime_error(ended.cause);
  if (ended.how == How::killed) throw std::runtime_error("the worker " + ended.cause);
  if (ended.how != How::finished) return std::unexpected(failure_of(ended, name));
  if (ended.output.starts_with(refusal_tag)) throw Undecided(ended.output.substr(1));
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
