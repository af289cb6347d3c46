// The grammar of the command line. No other file sees CLI11.
#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <charconv>
#include <span>

#include <twinrun/application/errors.hpp>
#include <twinrun/gate/gate.hpp>
#include <twinrun/launch/runtimes.hpp>
#include <twinrun/reports/shell.hpp>
#include <twinrun/storage/files.hpp>
#include <twinrun/storage/report_folder.hpp>

#include "commands/commands.hpp"

namespace twinrun::cli {
namespace {

constexpr std::uint64_t any_count = UINT64_MAX;
constexpr unsigned most_processes = 1024;
constexpr unsigned most_preemptions = 1000;
constexpr unsigned most_shards = 100'000;

/// Stricter than CLI11, which reads -1 as a huge count and 010 as 8.
template <class Number>
Number number_from(std::string_view text, const std::string& flag, Number least, Number most) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && end == text.data() + text.size() && number >= least && number <= most) return number;
  throw CLI::ValidationError(flag, fmt::format("'{}' is not a number from {} to {}", text, least, most));
}

reports::Shard shard_from(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) throw CLI::ValidationError("--shard", "write it as M/N, such as 1/4");
  const unsigned count = number_from(text.substr(slash + 1), "--shard", 1U, most_shards);
  return {number_from(text.substr(0, slash), "--shard", 1U, count), count};
}

/// Adds a command and its options.
class Grammar {
 public:
  Grammar(CLI::App& app, Arguments& arguments, const std::string& name, Command& command, const std::string& purpose)
      : app_(*app.add_subcommand(name, purpose)), arguments_(arguments) {
    app_.callback([&arguments, &command] { arguments.command = command; });
    app_.add_flag("--json")->description("Print one JSON object");
  }

  template <class Number, class Target>
  CLI::Option* number(const std::string& flag, Target& target, Number least, Number most, const std::string& help) {
    const auto store = [=, &target](const std::string& text) { target = number_from(text, flag, least, most); };
    return app_.add_option_function<std::string>(flag, store, help)->type_name(std::integral<Number> ? "N" : "SECONDS");
  }
  void count(const std::string& flag, std::optional<std::uint64_t>& target, const std::string& help) {
    number<std::uint64_t>(flag, target, 1, 1'000'000'000'000, help);
  }
  CLI::Option* seed(const std::string& help) {
    return number<std::uint64_t>("--seed", arguments_.seed, 0, any_count, help);
  }

  template <class Target>
  CLI::Option* text(const std::string& flag, Target& target, const std::string& kind, const std::string& help) {
    return app_.add_option_function<std::string>(
                   flag, [&target](const std::string& value) { target = value; }, help)
        ->type_name(kind);
  }
  void file(const std::string& help) { text("FILE", arguments_.file, "", help)->required(); }
  CLI::Option* paths(const std::string& name, const std::string& help) { return paths(name, arguments_.paths, help); }

  CLI::Option* paths(const std::string& name, std::vector<std::filesystem::path>& target, const std::string& help) {
    const auto store = [&target](const std::vector<std::string>& words) { target.assign(words.begin(), words.end()); };
    return app_.add_option_function<std::vector<std::string>>(name, store, help)->type_name("");
  }

  void wave_and_profile() {
    text("--wave", arguments_.wave, "NAME", "The name from which all seeds derive (default)");
    text("--profile", arguments_.profile, "", "How much to do: quick, release or nightly (quick)")
        ->option_text("NAME")
        ->check(CLI::IsMember({"quick", "release", "nightly"}));
  }

  CLI::Option* words(const std::string& name, const std::string& help) {
    return app_.add_option(name, arguments_.words, help)->type_name("");
  }

  CLI::Option* runtime(const std::string& help) {
    return text("--runtime", arguments_.runtime, "", help)
        ->check(CLI::IsMember(launch::runtime_names()))
        ->option_text("p1|p2");
  }
  CLI::Option* out(const std::string& help) { return text("--out", arguments_.out, "DIR", help + " (twinrun-out)"); }
  void trace() {
    text("--trace", arguments_.trace, "OUT", "Write the trace: for Perfetto if OUT ends in .json, else as text");
  }
  void baseline() { text("--baseline", arguments_.baseline, "REPORT", "Show what changed since this report.json"); }
  void mutant() { text("--mutant", arguments_.mutant, "NAME", "Switch on this planted fault"); }
  void shard() {
    const auto store = [&shard = arguments_.shard](const std::string& text) { shard = shard_from(text); };
    app_.add_option_function<std::string>("--shard", store, "Do only the Mth of N parts")->type_name("M/N");
  }

  void watchdog() {
    number("--hang-after", arguments_.hang_after, 0.001, 1e9, "Call it a hang after this long with no progress (30)");
  }
  void one_worker() {
    watchdog();
    app_.add_flag("--no-fork", arguments_.no_fork, "Stay in this process, for a debugger");
  }
  void jobs() { number("-j,--jobs", arguments_.jobs, 1U, most_processes, "Worker processes (one for each CPU)"); }

  void many_workers() {
    watchdog();
    jobs();
  }
  void program() {
    file("A scenario, a program from `twinrun c++`, or a program with TWINRUN_TESTs");
    words("ARGUMENT", "The program's arguments, if -- comes before the program");
    text("--test", arguments_.test, "NAME", "Only this test of the program");
    program_options();
  }
  void suppressions() {
    text("--suppressions", arguments_.programs.suppressions, "FILE", "Pass over the races that this file lists")
        ->check(CLI::ExistingFile.description(""))
        ->group("C++ programs");
  }
  void program_options() {
    application::ProgramOptions& options = arguments_.programs;
    suppressions();
    for (CLI::Option* option :
         {app_.add_flag("--no-races", options.no_races, "Report no race, but look for what comes of one"),
          text("--memory-model", options.memory_model, "", "With sc, each load sees the latest store (weak)")
              ->check(CLI::IsMember({"weak", "sc"}))
              ->option_text("weak|sc"),
          app_.add_flag("--racing-timers", options.racing_timers, "Let a timeout end while other threads can run"),
          number<std::uint64_t>("--step-limit", options.step_limit, 1, any_count, "Call a longer run a livelock")}) {
      option->group("C++ programs");
    }
  }
  void limits() {
    for (const oracle::LimitDescription& description : oracle::limit_descriptions()) {
      std::uint64_t& limit = arguments_.limits.*description.limit;
      number<std::uint64_t>(std::string(description.flag), limit, 1, any_count,
                            fmt::format("The most {} ({})", description.what, limit))
          ->group("Limits");
    }
  }

 private:
  CLI::App& app_;
  Arguments& arguments_;
};

void add_scenario_commands(CLI::App& app, Arguments& arguments) {
  Grammar run(app, arguments, "run", run_command, "Run a scenario once, and print its output");
  run.file("A scenario");
  run.runtime("Threads or coroutines (p2)")->envname("TWINRUN_RUNTIME");
  run.number("--workers", arguments.workers, 1U, most_processes, "P2's threads")->envname("TWINRUN_WORKERS");
  run.seed("Let this seed pick every step; without one the run is free")->envname("TWINRUN_SEED");
  run.trace();
  run.out("Where to save the replay of a free run that fails");
  run.one_worker();
  run.limits();

  Grammar outcomes(app, arguments, "outcomes", outcomes_command, "List every verdict and output that can come about");
  outcomes.program();
  outcomes.count("--runs", arguments.runs, "The most schedules of a program to try (100000)");
  outcomes.seed("Where sampling starts, if those are not all (0)");
  outcomes.watchdog();
  outcomes.limits();

  Grammar check(app, arguments, "check", check_command, "Put scenarios through the four checks and their expect lines");
  check.paths("PATH", "Scenarios, replays, and folders to search")->required();
  check.count("--seeds", arguments.seeds, "Seeds to compare for each scenario (200)");
  check.seed("The first of them (0)");
  check.out("Where to save a failure's replay");
  check.many_workers();
  check.limits();

  Grammar explore(app, arguments, "explore", explore_command, "Hunt for a failing schedule, shrink it and save it");
  explore.program();
  explore.count("--runs", arguments.runs, "The most schedules to try (10000)");
  explore.seed("Where the hunt starts (0)");
  explore.text("--strategy", arguments.strategy, "NAME", "How to pick schedules (auto)");
  explore.out("Where to save the replay");
  explore.one_worker();
  explore.jobs();
  explore.limits();

  Grammar replay(app, arguments, "replay", replay_command, "Run a saved replay again, and show it");
  replay.file("A .replay.json file");
  replay.text("--program", arguments.program, "PATH", "Where a test's program is now (where the file says)");
  replay.runtime("Only on this runtime (both)");
  replay.suppressions();
  replay.trace();
  replay.one_worker();
  replay.limits();

  Grammar fuzz(app, arguments, "fuzz", fuzz_command, "Generate scenarios, check them, and shrink what fails");
  fuzz.seed("Which scenarios to generate (0)");
  fuzz.count("--cases", arguments.cases, "How many (1000, or no limit with --time)");
  fuzz.number("--time", arguments.time, 0.001, 1e9, "Start no case after this long");
  fuzz.number<std::uint64_t>("--runs", arguments.runs, 0, 1'000'000,
                             "Schedules of internals mode for each; 0 leaves it out (20)");
  fuzz.shard();
  fuzz.mutant();
  fuzz.out("Where to save what fails");
  fuzz.many_workers();
  fuzz.limits();
}

void add_runtime_commands(CLI::App& app, Arguments& arguments) {
  Grammar internals(app, arguments, "internals", internals_command,
                    "Search the runtimes' own code at every atomic operation");
  internals.words("CASE", "Built-in cases and .twin files (every built-in case)");
  internals.count("--runs", arguments.runs, "Schedules for each (1000)");
  internals.seed("Where the search starts (0)");
  internals.number("--preemptions", arguments.preemptions, 0U, most_preemptions,
                   "Do not sample: try every schedule with at most this many");
  internals.text("--replay", arguments.replay, "TOKEN", "Only the run that a failure has printed");
  internals.mutant();
  internals.many_workers();

  Grammar mutants(app, arguments, "mutants", mutants_command, "Switch on each planted fault, and show what catches it");
  mutants.words("NAME", "Only these (all)");
  mutants.seed("Where each search starts (0)");
  mutants.many_workers();
}

void add_gate_commands(CLI::App& app, Arguments& arguments) {
  Grammar gate(app, arguments, "gate", gate_command, "Run everything, and give one verdict");
  gate.paths("PATH", "Scenarios, test programs, replays, and folders to search (the built-in corpus)");
  gate.wave_and_profile();
  gate.count("--seeds", arguments.seeds, "Seeds for each scenario and runs of each test, in place of the profile's");
  gate.words("--stage", fmt::format("Only this one of {}", fmt::join(gate::stage_names, ", ")))
      ->option_text("NAME")
      ->check(CLI::IsMember(gate::stage_names))
      ->allow_extra_args(false);
  gate.paths("--certify", arguments.runtime_programs, "Certify this runtime too")
      ->option_text("PATH")
      ->allow_extra_args(false);
  gate.shard();
  gate.baseline();
  gate.mutant();
  gate.out("Where to write the reports");
  gate.program_options();
  gate.many_workers();
  gate.limits();

  Grammar certify(app, arguments, "certify", certify_command,
                  "Judge another runtime by the contracts, P1 and the oracle");
  certify.paths("PATH", arguments.runtime_programs, "The NAME.runtime that twinrun_add_runtime builds")->required();
  certify.wave_and_profile();
  certify.words("--only", "Only this contract or scenario file, with more runs")
      ->option_text("CASE")
      ->allow_extra_args(false);
  certify.seed("The first seed, in place of the wave's");
  certify.shard();
  certify.baseline();
  certify.out("Where to write the reports");
  certify.number("--hang-after", arguments.hang_after, 0.001, 1e9,
                 "Call it a hang after this long with no answer (10)");
  certify.jobs();

  Grammar merge(app, arguments, "merge", merge_command, "Join the reports of a gate's shards");
  merge.paths("DIR", "Each shard's output folder")->required();
  merge.baseline();
  merge.out("Where to write the joined reports");
}

void add_program_commands(CLI::App& app, Arguments& arguments) {
  // Only for the help: their words are the compiler's, and are not parsed.
  app.add_subcommand("c++", "Compile and link C++ for explore; it takes the words of TWINRUN_CXX (c++)");
  app.add_subcommand("cc", "The same for C, with TWINRUN_CC (cc)");

  Grammar compare(app, arguments, "compare", compare_command,
                  "Run a C++ program on both runtimes, and compare its output");
  compare.words("PROGRAM", "Its path and its arguments, after --")->required();
  compare.number<std::uint64_t>("--seeds", arguments.seeds, 0, 1'000'000, "Seeds to compare too (0)");
  compare.seed("The first of them (0)");
  compare.watchdog();

  Grammar lint(app, arguments, "lint", lint_command, "Make the Send checks that templates cannot");
  lint.paths("SOURCE", "C++ files")->required();
  lint.text("-p", arguments.build, "BUILD", "A folder with a compile_commands.json");
}

std::vector<std::string> commands_of(const CLI::App& app) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  return names;
}

/// For a gate or a merge whose words do not parse. They are read leniently, since the parser stopped at the mistake.
void withdraw_reports(const std::string& command, std::span<const std::string_view> words) try {
  if (command != "gate" && command != "certify" && command != "merge") return;
  constexpr std::string_view joined_flag = "--out=";
  std::filesystem::path out(application::default_output_folder);
  std::vector<std::filesystem::path> shards;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--out" && word + 1 != words.end()) {
      out = *++word;
    } else if (word->starts_with(joined_flag)) {
      out = word->substr(joined_flag.size());
    } else if (command == "merge") {
      shards.emplace_back(*word);
    }
  }
  const storage::ReportFolder withdrawn(out, shards);
} catch (const application::InputError&) {
  return;  // The folder is another gate's, and the mistake in the words is the one to report.
}

/// With an empty shell variable, `--baseline $FILE --out DIR` would take `--out` for the baseline.
void refuse_flags_as_values(const CLI::App& command) {
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& value : option->results()) {
      if (option->nonpositional() && value.starts_with("--") && command.get_option_no_throw(value) != nullptr)
        throw CLI::ArgumentMismatch(fmt::format("{} needs a value before {}", option->get_name(), value));
    }
  }
}

}  // namespace

Arguments parse_command_line(int argc, const char* const* argv, Console& console) {
  const std::vector<std::string_view> words(argv, argv + argc);
  if (words.size() > 1 && (words[1] == "c++" || words[1] == "cc")) {
    return {.command = words[1] == "cc" ? compile_c_command : compile_cpp_command, .words = {argv + 2, argv + argc}};
  }
  const auto options_end = std::ranges::find(words, "--");
  // Read apart from the rest, so that a mistake in the rest is reported as JSON too.
  console.use_json(std::find(words.begin(), options_end, "--json") != options_end);

  Arguments arguments;
  CLI::App app("Finds the schedules that break concurrent programs, shrinks them and replays them.", "twinrun");
  app.set_version_flag("--version", fmt::format("twinrun {}", storage::release()));
  app.add_flag("--json")->description("Print one JSON object");
  app.require_subcommand(0, 1);
  app.footer(
      "Exit status: 0 all held; 1 a failure was found or reproduced; 2 bad usage or input; 3 inconclusive;\n"
      "4 the harness itself failed.");
  add_scenario_commands(app, arguments);
  add_runtime_commands(app, arguments);
  add_gate_commands(app, arguments);
  add_program_commands(app, arguments);
  if (words.size() > 1 && words[1] == "help") {
    if (words.size() > 2) application::require_among(commands_of(app), argv[2], "command");
    const std::array asked = {argv[0], words.size() > 2 ? argv[2] : "--help", "--help"};
    return parse_command_line(asked.size(), asked.data(), console);
  }
  try {
    app.parse(argc, argv);
    for (const CLI::App* command : app.get_subcommands()) refuse_flags_as_values(*command);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return {};
  } catch (const CLI::ParseError& error) {
    const auto given = app.get_subcommands();
    if (given.empty() && words.size() > 1 && !words[1].starts_with('-'))
      application::require_among(commands_of(app), argv[1], "command");
    if (!given.empty()) withdraw_reports(given.front()->get_name(), std::span(words).subspan(1));
    // CLI11 lists the surplus words backwards.
    const bool surplus = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr;
    std::vector<std::string> left = app.remaining(true);
    // It takes the value of a mistyped flag for a program's argument.
    if (app.got_subcommand("explore") || app.got_subcommand("outcomes"))
      left.insert(left.end(), arguments.words.begin(), arguments.words.end());
    const std::string cause = surplus ? "not expected: " + reports::shell_command(left) : error.what();
    throw application::InputError(
        fmt::format("{}\nSee: twinrun {}--help", cause, given.empty() ? "" : given.front()->get_name() + " "));
  }
  if (arguments.command == nullptr) throw application::InputError("name a command\n\n" + app.help());
  return arguments;
}

}  // namespace twinrun::cli
