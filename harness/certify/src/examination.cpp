#include "examination.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/failing_scenario.hpp>
#include <twinrun/oracle/rules.hpp>
#include <twinrun/oracle/shrink.hpp>
#include <twinrun/storage/failure_files.hpp>

#include "candidate.hpp"

namespace twinrun::certify {
namespace {

using reports::CheckStatus;
using reports::Failure;
using reports::ProgramResult;
using reports::Report;

constexpr auto last_rule = std::to_underlying(oracle::Rule::parallel_order);
/// One fault can fail most scenarios, and each takes long to shrink.
constexpr std::ptrdiff_t most_failing_scenarios = 3;
constexpr std::size_t most_events_kept = 2'000;
/// A scenario that is being shrunk is short, and a hang is met at each step.
constexpr workers::Seconds patience_while_shrinking{0.5};
/// A failure of a free run may be rare, and must not get lost on the way.
constexpr std::uint64_t free_runs_while_shrinking = 30;

std::string_view rule_numbered(unsigned number) { return to_string(static_cast<oracle::Rule>(number)); }

unsigned number_of(std::string_view rule) {
  unsigned number = last_rule;
  while (number > 0 && rule_numbered(number) != rule) --number;
  return number;
}

/// The one that its first line names, as in "# Rule 6, cancel-stays: ...".
std::string rule_pinned_by(const oracle::Scenario& scenario) {
  const std::string_view first_line = std::string_view(scenario.source).substr(0, scenario.source.find('\n'));
  unsigned number = last_rule;
  while (number > 0 && !first_line.contains(rule_numbered(number))) --number;
  return std::string(rule_numbered(number));
}

Report report_of(const Examination& exam, const std::string& rule, ProgramResult result) {
  for (Failure& failure : result.failures) {
    result.status = CheckStatus::failed;
    result.note = fmt::format("{} ({})", rule, to_string(failure.verdict));
    failure.rule = rule;
  }
  return {.runtimes = {{exam.facts.name, rule, number_of(rule), std::move(result)}}};
}

std::vector<std::string> command_for(const Examination& exam, const std::string& only) {
  return {exam.context.program_word(exam.context.installation.command), "certify", exam.context.file_word(exam.program),
          "--only", only};
}

/// Times the work. The candidate has a process of its own, so a worker that crashes or hangs has done so on P1.
application::Piece timed_piece(const Examination& exam, const std::string& name,
                               const std::function<Report(workers::Heartbeat&)>& work) {
  const auto timed = [work](workers::Heartbeat& heartbeat) {
    const auto start = std::chrono::steady_clock::now();
    Report report = work(heartbeat);
    report.runtimes.front().result.seconds = workers::Seconds(std::chrono::steady_clock::now() - start).count();
    return report;
  };
  const auto blame = [](const Failure& failure) {
    return Report{.errors = {failure.scenario + ": " + failure.message}};
  };
  return {fmt::format("{}: {}", exam.facts.name, name), timed, blame};
}

class ScenarioTrial {
 public:
  ScenarioTrial(const Examination& exam, const ScenarioCase& chosen, workers::Heartbeat& heartbeat)
      : exam_(exam),
        chosen_(chosen),
        heartbeat_(heartbeat),
        candidate_(exam.program, exam.patience, heartbeat),
        options_(chosen.options) {
    if (!exam.facts.offers_seeds) options_.seeds = 0;
  }

  Report run() && {
    const oracle::Scenario scenario = chosen_.make();
    std::string rule = rule_pinned_by(scenario);
    if (!exam_.facts.offers_domains && oracle::count_operations(scenario).contains("roam"))
      return report_of(exam_, rule,
                       {.name = chosen_.name, .status = CheckStatus::not_applicable, .note = "it needs domains"});

    ProgramResult result{.name = chosen_.name};
    std::vector<std::string> errors;
    if (std::optional<Failure> failure = test(scenario, result)) {
      if (!failure->rule.empty()) rule = failure->rule;
      if (failure->check == reports::Check::identical) rule = "seeded-stepping";
      shrink_and_keep(scenario, *failure, errors);
      result.failures.push_back(std::move(*failure));
    } else if (chosen_.is_generated && result.status == CheckStatus::inconclusive) {
      result.status = CheckStatus::not_applicable;  // Nobody chose it, so it may be too large to decide.
    }
    Report report = report_of(exam_, rule, std::move(result));
    report.errors = std::move(errors);
    return report;
  }

 private:
  std::optional<Failure> test(const oracle::Scenario& scenario, ProgramResult& result) {
    const auto leave_open = [&](std::string why) {
      result.status = CheckStatus::inconclusive;
      result.note = std::move(why);
    };
    try {
      reports::ScenarioResult checked = checks::check(
          scenario, options_, {.heartbeat = [this] { heartbeat_.beat(); }, .stand_in = candidate_.stand_in()});
      result.executions = checked.executions();
      if (!checked.failures.empty()) return std::move(checked.failures.front());
      for (const reports::CheckResult& check : checked.checks) {
        if (check.status == CheckStatus::inconclusive) leave_open(check.note);
      }
    } catch (Misbehaviour& lost) {
      return std::move(lost.failure);
    } catch (const application::Undecided& limit) {
      leave_open(limit.what());
    } catch (const oracle::LimitExceeded& limit) {
      leave_open(limit.what());
    }
    return std::nullopt;
  }

  void shrink_and_keep(const oracle::Scenario& scenario, Failure& failure, std::vector<std::string>& errors) {
    candidate_.patience = std::min(candidate_.patience, patience_while_shrinking);
    if (failure.seed) {
      options_.free_runs = 0;
    } else {
      options_.seeds = 0;
      options_.free_runs = std::max(options_.free_runs, free_runs_while_shrinking);
    }
    const oracle::Scenario smallest =
        application::shrink_failing(scenario, failure, [&](const oracle::Scenario& smaller) {
          ProgramResult uncounted;
          return test(smaller, uncounted);
        });
    const std::string name = exam_.facts.name + '-' + chosen_.name;
    const auto path = application::keep_scenario(smallest, name, failure, exam_.context, errors);
    storage::drop_early_events(failure, most_events_kept);
    failure.command = command_for(exam_, exam_.context.file_word(path));
    failure.command.insert(failure.command.end(), {"--seed", std::to_string(options_.first_seed)});
  }

  const Examination& exam_;
  const ScenarioCase& chosen_;
  workers::Heartbeat& heartbeat_;
  Candidate candidate_;
  checks::CheckOptions options_;
};

}  // namespace

application::Piece Examination::piece_for(const reports::ContractFacts& contract) const {
  return timed_piece(*this, contract.name, [*this, contract](workers::Heartbeat& heartbeat) {
    ProgramResult result{.name = contract.name, .status = CheckStatus::not_applicable, .note = "not offered"};
    try {
      if (contract.is_offered) {
        result = {.name = contract.name, .executions = 1};
        Candidate(program, patience, heartbeat).ask({.contract = contract.name});
      }
    } catch (Misbehaviour& lost) {
      lost.failure.scenario = contract.name;
      lost.failure.command = command_for(*this, contract.name);
      result.failures.push_back(std::move(lost.failure));
    }
    return report_of(*this, contract.rule, std::move(result));
  });
}

application::Piece Examination::piece_for(const ScenarioCase& chosen) const {
  application::Piece piece = timed_piece(*this, chosen.name, [*this, chosen](workers::Heartbeat& heartbeat) {
    return ScenarioTrial(*this, chosen, heartbeat).run();
  });
  piece.is_needless = [runtime = facts.name](const Report& so_far) {
    const auto is_failing_scenario = [&](const reports::CertifiedCase& each) {
      return each.runtime == runtime && !each.result.failures.empty() && !each.result.failures.front().source.empty();
    };
    return std::ranges::count_if(so_far.runtimes, is_failing_scenario) >= most_failing_scenarios;
  };
  return piece;
}

}  // namespace twinrun::certify
