// Which cases each runtime gets.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/inputs.hpp>
#include <twinrun/backend/random.hpp>
#include <twinrun/certify/certify.hpp>
#include <twinrun/generate/generate.hpp>
#include <twinrun/oracle/language.hpp>

#include "candidate.hpp"
#include "examination.hpp"

namespace twinrun::certify {
namespace {

constexpr std::uint64_t generated_scenarios = 150;
constexpr std::uint64_t runs_of_a_generated_one = 4;
constexpr std::uint64_t runs_of_a_corpus_one = 20;
constexpr std::uint64_t runs_of_a_named_one = 500;

/// Complete and the `expect` lines judge the primitives and the scenario, which are the same on every runtime.
checks::CheckOptions options_for(std::uint64_t seed, std::uint64_t runs) {
  checks::CheckOptions options = checks::fuzzing_options(seed);
  options.seeds = options.free_runs = runs;
  options.exhaustive_steps = 0;
  return options;
}

ScenarioCase case_in(const application::Input& input, const checks::CheckOptions& options) {
  return {input.name, [scenario = oracle::load(input.path)] { return scenario; }, options};
}

std::vector<ScenarioCase> usual_scenarios(const application::CertifyEffort& effort,
                                          const application::Context& context) {
  std::vector<ScenarioCase> cases;
  for (const application::Input& input : application::find_inputs({context.installation.corpus()})) {
    if (!input.is_replay)
      cases.push_back(case_in(input, options_for(effort.seed, runs_of_a_corpus_one * effort.depth)));
  }
  // These are small and each pins a rule, so their failures say the most.
  std::ranges::stable_partition(cases, [](const ScenarioCase& each) { return each.name.starts_with("semantics/"); });
  for (std::uint64_t index = 0; index < generated_scenarios * effort.depth; ++index) {
    const std::uint64_t seed = static_cast<std::uint32_t>(detail::combine(effort.seed, index));
    cases.push_back({fmt::format("generated-{}", seed), [seed] { return generate::generate(seed); },
                     options_for(seed, runs_of_a_generated_one), true});
  }
  return cases;
}

void add_named(const Examination& exam, const std::string& name, std::uint64_t seed,
               std::vector<application::Piece>& pieces) {
  if (std::filesystem::is_regular_file(name)) {
    const application::Input input{name, application::name_of(name)};
    return pieces.push_back(exam.piece_for(case_in(input, options_for(seed, runs_of_a_named_one))));
  }
  std::vector<std::string> known;
  for (const reports::ContractFacts& contract : exam.facts.contracts) {
    known.push_back(contract.name);
    if (contract.name == name) pieces.push_back(exam.piece_for(contract));
  }
  application::require_among(known, name, "scenario file or contract");
}

}  // namespace

application::Certifier certifier(const CertifyOptions& options) {
  return [options](application::CertifyEffort effort, const application::Context& context) {
    effort.seed = options.seed.value_or(effort.seed);
    std::vector<application::Piece> pieces;
    std::set<std::string> names;
    for (const std::filesystem::path& program : options.programs) {
      workers::Heartbeat unwatched;
      const Examination exam{program, Candidate(program, options.patience, unwatched).facts(), options.patience,
                             context};
      if (!names.insert(exam.facts.name).second)
        throw application::InputError("two of the runtimes are called " + exam.facts.name);
      for (const std::string& name : options.only) add_named(exam, name, effort.seed, pieces);
      if (!options.only.empty()) continue;
      for (const reports::ContractFacts& contract : exam.facts.contracts) pieces.push_back(exam.piece_for(contract));
      for (const ScenarioCase& each : usual_scenarios(effort, context)) pieces.push_back(exam.piece_for(each));
    }
    return pieces;
  };
}

}  // namespace twinrun::certify
