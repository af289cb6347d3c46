#include <algorithm>
#include <iostream>
#include <optional>
#include <string>

#include <twinrun/candidate/contracts.hpp>
#include <twinrun/candidate/serve.hpp>
#include <twinrun/launch/random_strategy.hpp>
#include <twinrun/launch/runtimes.hpp>
#include <twinrun/oracle/language.hpp>
#include <twinrun/reports/json.hpp>
#include <twinrun/runner/runner.hpp>

namespace twinrun::candidate {
namespace {

void tell(const auto& message) {
  std::cout << reports::candidate_mark << reports::to_json(message) << '\n' << std::flush;
}

reports::CandidateFacts facts_about(Runtime runtime) {
  const backend::RuntimeEntry& entry = launch::entry_of(runtime);
  reports::CandidateFacts facts{.seam_version = static_cast<std::uint32_t>(launch::seam_version_of(runtime)),
                                .release = TWINRUN_RELEASE,
                                .name = std::string(entry.name),
                                .offers_seeds = entry.run_seeded != nullptr,
                                .offers_domains = entry.offers_domains};
  for (const Contract& contract : contracts())
    facts.contracts.push_back({contract.name, contract.rule, contract.suits(runtime)});
  return facts;
}

class Server {
 public:
  explicit Server(Runtime runtime) : runtime_(runtime) {}

  reports::CandidateAnswer answer(const reports::CandidateRequest& request) try {
    if (request.contract.empty()) return run_scenario(request);
    std::ranges::find_if(contracts(), [&](const Contract& each) {
      return each.name == request.contract;
    })->check(runtime_);
    return {};
  } catch (const oracle::LimitExceeded& limit) {
    return {.limit = limit.what()};
  } catch (const std::exception& error) {
    return {.broken = error.what()};
  }

 private:
  reports::CandidateAnswer run_scenario(const reports::CandidateRequest& request) {
    if (!scenario_ || scenario_->source != request.source) scenario_ = oracle::parse(request.source, request.file);
    const runner::Runner runner(*scenario_);
    if (request.seed) {
      launch::RandomStrategy strategy(*request.seed);
      return {runner.run(strategy, {.runtime = runtime_,
                                    .step_limit = request.step_limit,
                                    .migration_seed = request.seed,
                                    .workers = request.workers})};
    }
    runner::Observations seen = runner.run(runner::Observed{.runtime = runtime_,
                                                            .workers = request.workers,
                                                            .jitter_seed = request.jitter_seed,
                                                            .step_limit = request.step_limit});
    return {std::move(seen.execution), std::move(seen.log)};
  }

  Runtime runtime_;
  std::optional<oracle::Scenario> scenario_;  ///< The latest.
};

}  // namespace

void serve(const char* runtime_name) {
  const Runtime runtime = runtime_named(runtime_name);
  tell(facts_about(runtime));
  Server server(runtime);
  for (std::string line; std::getline(std::cin, line);)
    tell(server.answer(reports::from_json<reports::CandidateRequest>(line).value()));
}

}  // namespace twinrun::candidate
