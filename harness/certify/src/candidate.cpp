#include "candidate.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/isolation.hpp>
#include <twinrun/backend.hpp>
#include <twinrun/reports/json.hpp>
#include <twinrun/storage/files.hpp>

namespace twinrun::certify {
namespace {

/// Node has to compile a module first.
constexpr workers::Seconds patience_for_greeting{10};

std::vector<std::string> words_to_start(const std::filesystem::path& program) {
  const std::string path = std::filesystem::absolute(program);
  if (program.extension() == ".js") return {"node", path};
  return {path};
}

}  // namespace

void Candidate::start() {
  const auto refuse = [&](const std::string& why) {
    dialogue_.reset();
    throw application::InputError(fmt::format("{} {}", program_.string(), why));
  };
  if (!std::filesystem::is_regular_file(program_))
    refuse("is no file. Name the NAME.runtime that twinrun_add_runtime builds");
  const auto greeting =
      dialogue_.emplace(words_to_start(program_), reports::candidate_mark).listen(patience_for_greeting, heartbeat_);
  if (!greeting) {
    refuse(fmt::format("is no NAME.runtime from twinrun_add_runtime, or cannot start here: it {}\n{}",
                       greeting.error().cause, greeting.error().errors));
  }
  facts_ = reports::from_json<reports::CandidateFacts>(*greeting).value_or(reports::CandidateFacts());
  if (facts_.seam_version != backend::seam_version) {
    refuse(fmt::format("was built for version {} of the seam, and this twinrun has version {}. Build it again",
                       facts_.seam_version, backend::seam_version));
  }
  if (facts_.release != storage::release())
    refuse(
        fmt::format("was built with twinrun {}, and this is {}. Build it again", facts_.release, storage::release()));
}

const reports::CandidateFacts& Candidate::facts() {
  if (!dialogue_) start();
  return facts_;
}

reports::CandidateAnswer Candidate::ask(const reports::CandidateRequest& request) {
  if (!dialogue_) start();
  dialogue_->say(reports::to_json(request));
  const auto line = dialogue_->listen(patience, heartbeat_);
  if (!line && line.error().how == workers::Ended::How::killed)
    throw std::runtime_error("the runtime " + line.error().cause);
  if (!line) give_up(application::failure_of(line.error(), request.contract), request);

  auto answer = reports::from_json<reports::CandidateAnswer>(*line);
  if (!answer) answer = {.broken = "its answer is garbled: " + answer.error()};
  if (!answer->broken.empty())
    give_up({.verdict = Verdict::illegal, .check = reports::Check::contract, .message = answer->broken}, request);
  if (!answer->limit.empty()) throw application::Undecided(answer->limit);
  return std::move(*answer);
}

void Candidate::give_up(reports::Failure failure, const reports::CandidateRequest& request) {
  dialogue_.reset();
  failure.seed = request.seed;
  failure.runtime = facts_.name;
  failure.workers = request.contract.empty() ? request.workers : 0;
  throw Misbehaviour{std::move(failure)};
}

checks::StandIn Candidate::stand_in() {
  const auto run_seed = [this](const oracle::Scenario& scenario, const checks::CurrentRun& now,
                               std::uint64_t step_limit) {
    return ask({.file = scenario.file,
                .source = scenario.source,
                .workers = now.workers,
                .seed = now.seed,
                .step_limit = step_limit})
        .execution;
  };
  const auto run_freely = [this](const oracle::Scenario& scenario, const runner::Observed& how) {
    reports::CandidateAnswer answer = ask({.file = scenario.file,
                                           .source = scenario.source,
                                           .workers = how.workers,
                                           .jitter_seed = how.jitter_seed,
                                           .step_limit = how.step_limit});
    return runner::Observations{std::move(answer.execution), std::move(answer.log)};
  };
  return {facts().name, run_seed, run_freely};
}

}  // namespace twinrun::certify
