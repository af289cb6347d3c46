// twinrun-internals, which the twinrun command calls as twinrun/application/helper.hpp says.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <iterator>
#include <stdexcept>

#include <twinrun/oracle/language.hpp>
#include <twinrun/reports/json.hpp>
#include <twinrun/reports/terminal.hpp>

#include "examine.hpp"
#include "mutants/mutants.hpp"
#include "sharing.hpp"
#include "source_lines.hpp"

namespace twinrun::internals {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view usage = R"(usage: twinrun-internals list
       twinrun-internals internals [CASE|FILE.twin]... [--seed N] [--runs N] [--preemptions N] [--mutant NAME] [--json]
       twinrun-internals internals CASE|FILE.twin --replay TOKEN [OPTION]...
       twinrun-internals internals NAME --stdin [OPTION]...
       twinrun-internals mutants [NAME]... [--seed N] [--runs N] [--no-shrinking] [--json]
       twinrun-internals reach --marks FILE
       twinrun-internals sharing WORKERS)";

enum ExitStatus : std::uint8_t { all_held = 0, found_failure = 1, bad_input = 2, left_open = 3, harness_failed = 4 };

constexpr std::string_view baseline = "baseline";
constexpr std::uint64_t runs_of_baseline = 500;
constexpr std::uint64_t runs_before_survival = 200'000;

struct HelperRequest {
  Words names;
  Effort effort;
  std::optional<std::uint64_t> runs;
  std::optional<std::string> mutant;
  bool json = false;
  bool reads_stdin = false;
};

template <class Number>
Number number_in(const std::string& text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) throw std::invalid_argument(text + " is not a count");
  return number;
}

HelperRequest request_in(std::span<const std::string> words) {
  HelperRequest request;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto value = [&]() -> const std::string& {
      if (word + 1 == words.end()) throw std::invalid_argument(*word + " needs a value");
      return *++word;
    };
    if (!word->starts_with("--")) {
      request.names.push_back(*word);
    } else if (*word == "--seed") {
      request.effort.seed = number_in<std::uint64_t>(value());
    } else if (*word == "--runs") {
      request.runs = request.effort.runs = number_in<std::uint64_t>(value());
    } else if (*word == "--preemptions") {
      request.effort.preemptions = number_in<unsigned>(value());
    } else if (*word == "--mutant") {
      request.mutant = value();
    } else if (*word == "--replay") {
      request.effort.replay = value();
    } else if (*word == "--marks") {
      mark_blocks_in(value());
    } else if (*word == "--no-shrinking") {
      request.effort.shrinks = false;
    } else if (*word == "--stdin") {
      request.reads_stdin = true;
    } else if (*word == "--json") {
      request.json = true;
    } else {
      throw std::invalid_argument(fmt::format("there is no option {}\n{}", *word, usage));
    }
  }
  return request;
}

/// Puts this program, its subcommand and the mutant around the words that `examine` gave.
void complete_command(Words& words, const std::string& subcommand, std::optional<std::string_view> mutant) {
  words.insert(words.begin(), {std::filesystem::read_symlink("/proc/self/exe").string(), subcommand});
  if (mutant) words.insert(words.end(), {"--mutant", std::string(*mutant)});
}

template <class Result>
void show(const Result& result, const HelperRequest& request) {
  fmt::print("{}", request.json ? reports::to_json(result) + "\n" : reports::to_text(result));
}

ExitStatus list_names() {
  for (const Workload& workload : built_in_cases()) fmt::print("case {}\n", workload.name);
  for (const Mutant& mutant : mutants()) fmt::print("mutant {}\n", mutant.name);
  return all_held;
}

Workload workload_called(const std::string& name) {
  const std::vector<Workload> cases = built_in_cases();
  if (const auto found = std::ranges::find(cases, name, &Workload::name); found != cases.end()) return *found;
  if (!std::filesystem::exists(name)) throw std::invalid_argument("there is no case or file called " + name);
  return workload_of(oracle::load(name));
}

Workload workload_on_stdin(const std::string& name) {
  return workload_of(oracle::parse(std::string(std::istreambuf_iterator<char>(std::cin), {}), name));
}

/// The twinrun command cannot switch a mutant on, so a scenario's seeded checks have to run here then.
reports::InternalsResult examine_as_asked(const Workload& workload, const HelperRequest& request) {
  if (request.mutant && !workload.source.empty() && !request.effort.preemptions && request.effort.replay.empty()) {
    reports::InternalsResult seeded = examine_seeded(oracle::parse(workload.source, workload.name), request.effort);
    if (!seeded.failures.empty()) return seeded;
  }
  return examine(workload, request.effort);
}

ExitStatus run_internals(const HelperRequest& request) {
  std::vector<Workload> workloads = request.names.empty() ? built_in_cases() : std::vector<Workload>();
  std::ranges::transform(request.names, std::back_inserter(workloads),
                         request.reads_stdin ? workload_on_stdin : workload_called);
  const Planted fault(request.mutant ? mutant_called(*request.mutant).fault : detail::Fault::none);

  std::vector<reports::InternalsResult> results;
  reports::CheckStatus worst = reports::CheckStatus::passed;
  for (const Workload& workload : workloads) {
    reports::InternalsResult& result = results.emplace_back(examine_as_asked(workload, request));
    for (reports::Failure& failure : result.failures) complete_command(failure.command, "internals", request.mutant);
    worst = std::max(worst, result.status);
  }
  show(results, request);
  if (worst == reports::CheckStatus::passed) return all_held;
  return worst == reports::CheckStatus::failed ? found_failure : left_open;
}

/// A generated scenario is in no file, so its failure is repeated by the whole hunt.
Catch hunt_for(const Mutant& mutant, const HelperRequest& request, std::uint64_t usual_limit) {
  const std::string_view name = mutant.name;
  const std::uint64_t seed = request.effort.seed;
  Catch caught = hunt(mutant.check_set, mutant.only_case,
                      {.seed = seed, .runs = request.runs.value_or(usual_limit), .shrinks = request.effort.shrinks});
  if (!caught.failure) return caught;
  Words& command = caught.failure->command;
  if (command.empty()) {
    command = {std::string(name), "--seed", std::to_string(seed), "--runs", std::to_string(caught.runs)};
    complete_command(command, "mutants", std::nullopt);
  } else {
    complete_command(command, "internals", name == baseline ? std::nullopt : std::optional(name));
  }
  return caught;
}

reports::MutantResult try_mutant(const Mutant& mutant, const HelperRequest& request) {
  const auto start = std::chrono::steady_clock::now();
  const Planted fault(mutant.fault);
  Catch caught = hunt_for(mutant, request, runs_before_survival);
  return {.name = std::string(mutant.name),
          .description = std::string(mutant.description),
          .killed = caught.failure.has_value(),
          .by = std::string(caught.failure ? to_string(caught.failure->check) : ""),
          .runs = caught.runs,
          .failure = std::move(caught.failure),
          .seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
}

ExitStatus run_mutants(HelperRequest request) {
  if (request.names.empty()) {
    request.names.emplace_back(baseline);
    for (const Mutant& mutant : mutants()) request.names.emplace_back(mutant.name);
  }
  reports::MutantsResult result;
  for (const std::string& name : request.names) {
    if (name != baseline) {
      result.mutants.push_back(try_mutant(mutant_called(name), request));
      continue;
    }
    for (const CheckSet check_set : {CheckSet::cases, CheckSet::seeded, CheckSet::generated}) {
      Catch caught = hunt_for({detail::Fault::none, baseline, check_set, ""}, request, runs_of_baseline);
      if (caught.failure) result.baseline_failures.push_back(std::move(*caught.failure));
    }
  }
  show(result, request);
  const bool all_killed = std::ranges::all_of(result.mutants, &reports::MutantResult::killed);
  return all_killed && result.baseline_failures.empty() ? all_held : found_failure;
}

ExitStatus show_sharing(unsigned workers) {
  const Sharing counted = count_sharing(workers);
  fmt::print("requests {}\nbusy workers {}\noperations {}\ncontended {}\n", counted.requests, counted.busy_workers,
             counted.operations, counted.contended);
  return all_held;
}

ExitStatus refuse(const std::exception& error, ExitStatus status) {
  fmt::print(stderr, "{}\n", error.what());
  return status;
}

ExitStatus run_command(const Words& words) try {
  const std::string command = words.empty() ? "" : words.front();
  if (command == "list") return list_names();
  if (command == "internals") return run_internals(request_in(std::span(words).subspan(1)));
  if (command == "mutants") return run_mutants(request_in(std::span(words).subspan(1)));
  if (command == "sharing" && words.size() == 2) return show_sharing(number_in<unsigned>(words[1]));
  if (command == "reach") {
    request_in(std::span(words).subspan(1));
    return fmt::print("{}\n", reports::to_json(reach_so_far())), all_held;
  }
  throw std::invalid_argument(std::string(usage));
} catch (const std::invalid_argument& error) {
  return refuse(error, bad_input);
} catch (const oracle::ScenarioError& error) {
  return refuse(error, bad_input);
} catch (const oracle::LimitExceeded& error) {
  return refuse(error, bad_input);
} catch (const std::exception& error) {
  return refuse(error, harness_failed);
}

}  // namespace
}  // namespace twinrun::internals

int main(int count, char** arguments) {
  const int status = twinrun::internals::run_command({arguments + 1, arguments + count});
  // Not `exit`, whose handlers would destroy what the subject has made in runs that were since undone.
  std::fflush(nullptr);
  std::_Exit(status);
}
