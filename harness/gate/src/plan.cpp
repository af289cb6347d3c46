#include "plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/helper.hpp>
#include <twinrun/application/programs.hpp>
#include <twinrun/application/scenarios.hpp>
#include <twinrun/application/tests.hpp>
#include <twinrun/reports/digest.hpp>

#include "profile.hpp"

namespace twinrun::gate {
namespace {

namespace fs = std::filesystem;

/// In internals mode, a run of a scenario takes about so many times as long as one of a built-in case.
constexpr std::uint64_t cost_of_a_scenario = 4;

/// 32 bits, so that it is short to type and exact in any JSON reader.
std::uint64_t seed_from(std::string_view name, std::uint64_t wave_seed = 0) {
  const std::uint64_t digest = reports::digest_of(name, reports::digest_of(std::to_string(wave_seed) + ' '));
  return static_cast<std::uint32_t>(digest ^ (digest >> 32));
}

class Planner {
 public:
  Planner(const GateOptions& options, const fs::path& out, const application::Context& context)
      : options_(options), out_(out), context_(context), profile_(profile_called(options.profile)) {
    profile_.seeds = options.seeds.value_or(profile_.seeds);
    plan_.seed = seed_from(options.wave);
    note(fmt::format("{} {}", profile_.seeds, context.mutant));
    for (const auto& description : oracle::limit_descriptions())
      note(std::to_string(context.limits.*description.limit));
  }

  Plan plan() && {
    if (!context_.mutant.empty()) application::catalogue(context_);
    if (options_.paths.empty()) {
      const fs::path corpus = context_.installation.corpus();
      if (!fs::is_directory(corpus)) throw std::runtime_error("the built-in corpus is missing from " + corpus.string());
      add_files({fs::canonical(corpus)});
      if (wants("programs")) add_programs(corpus / "programs");
      if (wants("internals")) add_internals_cases();
      if (wants("mutants")) add_mutants();
      if (wants("fuzzing")) plan_.fuzz_cases = profile_.fuzz_cases;
    } else {
      add_files(options_.paths);
    }
    if (wants("runtimes") && options_.certifier) {
      for (application::Piece& piece : options_.certifier({plan_.seed, profile_.depth}, context_))
        add(std::move(piece));
    }
    note(std::to_string(plan_.fuzz_cases));
    return std::move(plan_);
  }

 private:
  bool wants(std::string_view stage) const {
    return options_.stages.empty() || std::ranges::count(options_.stages, stage) != 0;
  }

  void note(std::string_view fact) { plan_.digest = reports::digest_of("\n", reports::digest_of(fact, plan_.digest)); }

  void add(application::Piece piece) {
    note(piece.name);
    note(piece.content);
    plan_.pieces.push_back(std::move(piece));
  }

  void add_files(const std::vector<fs::path>& paths) {
    const auto is_regression = [](const application::Input& input) {
      return input.is_replay || input.name.starts_with("regressions/");
    };
    std::vector<application::Input> inputs;
    std::vector<application::Input> of_tests;
    for (application::Input& input : application::find_inputs(paths, out_))
      (application::is_of_a_test(input) ? of_tests : inputs).push_back(std::move(input));
    const std::vector<application::ProgramTest> tests = application::find_tests(of_tests, context_);
    if (wants("regressions")) add_kept_failures(tests);
    if (wants("regressions")) add_checks(inputs | std::views::filter(is_regression), &reports::Report::regressions);
    if (wants("scenarios"))
      add_checks(inputs | std::views::filter(std::not_fn(is_regression)), &reports::Report::scenarios);
    if (wants("tests")) add_tests(tests, inputs.size() + tests.size());
    // A scenario that was saved because internals mode failed on it must go through that mode again.
    for (const application::Input& input : inputs) {
      const bool tests_twinrun = options_.paths.empty() ? is_regression(input) : !context_.mutant.empty();
      if (wants("internals") && tests_twinrun && !input.is_replay)
        add_internals(input.name, fs::absolute(input.path), profile_.internals_runs / cost_of_a_scenario);
    }
  }

  void add_checks(std::ranges::range auto inputs, application::ResultList list) {
    for (const application::Input& input : inputs) {
      add(application::file_piece(input, list, profile_.check_options(seed_from(input.name, plan_.seed)), context_));
    }
  }

  void add_kept_failures(const std::vector<application::ProgramTest>& tests) {
    for (const application::ProgramTest& test : tests) {
      for (const application::KeptFailure& kept : test.kept) {
        add(application::kept_failure_piece(test, kept, &reports::Report::regressions, seed_from(test.name, plan_.seed),
                                            context_));
      }
    }
  }

  /// Where a shard has fewer of the `cases` than workers, the spare ones share the legs of its tests.
  void add_tests(const std::vector<application::ProgramTest>& tests, std::size_t cases) {
    const std::size_t cases_here = std::max<std::size_t>((cases + options_.shard.count - 1) / options_.shard.count, 1);
    application::Context context = context_;
    context.jobs = static_cast<unsigned>(std::max<std::size_t>(context_.jobs / cases_here, 1));
    for (const application::ProgramTest& test : tests) {
      const application::CaseRun run{{.runs = options_.seeds, .depth = profile_.depth},
                                     seed_from(test.name, plan_.seed)};
      if (test.is_searched) add(application::test_piece(test, run, context));
    }
  }

  void add_internals(const std::string& name, const std::string& subject, std::uint64_t runs) {
    add(application::internals_piece(name, {subject, seed_from(name, plan_.seed), runs}, context_));
  }

  void add_internals_cases() {
    for (const std::string& name : application::catalogue(context_).cases)
      add_internals(name, name, profile_.internals_runs);
  }

  void add_mutants() {
    for (application::Piece& piece :
         application::mutant_pieces(application::catalogue(context_).mutants, plan_.seed, /*shrinks=*/false, context_))
      add(std::move(piece));
  }

  /// The sources say which programs there should be, so one that was not built is an error and not a gap.
  void add_programs(const fs::path& sources) {
    if (!fs::is_directory(sources)) return;
    std::vector<fs::path> files(fs::directory_iterator(sources), {});
    std::ranges::sort(files);
    for (const fs::path& file : files) {
      if (file.extension() != ".cpp") continue;
      const std::string name = file.stem();
      add(application::program_piece(name, {context_.installation.programs() / name}, seed_from(name, plan_.seed),
                                     profile_.program_seeds, context_));
    }
  }

  const GateOptions& options_;
  const fs::path& out_;
  const application::Context& context_;
  Profile profile_;
  Plan plan_;
};

}  // namespace

Plan plan_of(const GateOptions& options, const fs::path& out, const application::Context& context) {
  return Planner(options, out, context).plan();
}

}  // namespace twinrun::gate
