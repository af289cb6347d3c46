// bench_strategies FOLDER [RUNS [STRATEGY...]]
// Prints, for each faulty scenario and each strategy, the mean number of schedules to the first failure.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include <twinrun/explore/explore.hpp>
#include <twinrun/oracle/language.hpp>
#include <twinrun/search/hunt.hpp>

namespace {

using namespace twinrun;

constexpr unsigned trials = 20;

/// For the C programs that these scenarios restate, from the data of zhaohuanqdcn/SURW and dylanjwolff/RFF.
struct Published {
  std::string_view program;
  std::array<std::string_view, 5> means;
};
constexpr std::array<std::string_view, 5> published_for = {"random", "pct", "pos", "surw", "reads-from"};
constexpr std::array<Published, 7> published = {{
    {"deadlock01", {"3", "13", "4", "2", "5"}},
    {"wronglock", {"36", "51", "10", "7", "1"}},
    {"twostage", {"464", "13", "15", "8", "8"}},
    {"twostage_100", {"–", "7466 (3)", "6674 (3)", "454", "56"}},
    {"reorder_3", {"–", "185", "86", "7", "7"}},
    {"reorder_10", {"–", "3225 (16)", "–", "17", "6"}},
    {"reorder_100", {"–", "–", "–", "194", "6"}},
}};

std::string published_beside(std::string_view program, std::string_view strategy) {
  const auto* row = std::ranges::find(published, program, &Published::program);
  const auto* column = std::ranges::find(published_for, strategy);
  if (row == published.end() || column == published_for.end()) return "";
  return fmt::format(" / *{}*", row->means[column - published_for.begin()]);
}

/// Over the trials that found it, with their number if that is not all.
std::string mean_runs(const search::Program& program, const std::string& strategy, std::uint64_t runs) {
  unsigned found = 0;
  std::uint64_t total = 0;
  for (unsigned seed = 0; seed < trials; ++seed) {
    const search::Hunt hunt = search::hunt(program, {.strategy = strategy, .runs = runs, .seed = seed});
    found += hunt.found ? 1 : 0;
    total += hunt.found ? hunt.runs : 0;
  }
  if (found == 0) return "–";
  const double mean = static_cast<double>(total) / found;
  return fmt::format("{:.{}f}{}", mean, mean < 10 ? 1 : 0, found == trials ? "" : fmt::format(" ({})", found));
}

void print_table(const std::vector<std::string>& arguments) {
  const std::uint64_t runs = arguments.size() > 1 ? std::stoull(arguments[1]) : 1000;
  std::vector<std::string> strategies = {"auto",       "random", "pct",     "pos",     "surw",
                                         "reads-from", "delay",  "preempt", "lockstep"};
  if (arguments.size() > 2) strategies.assign(arguments.begin() + 2, arguments.end());

  fmt::print("| Program | {} |\n|---|", fmt::join(strategies, " | "));
  for (std::size_t column = 0; column < strategies.size(); ++column) fmt::print("---|");
  fmt::print("\n");
  for (const auto& path : std::set<std::filesystem::path>(std::filesystem::directory_iterator(arguments[0]), {})) {
    if (path.extension() != ".twin") continue;
    const oracle::Scenario scenario = oracle::load(path);
    if (std::ranges::none_of(scenario.expectations.verdicts, search::is_failure)) continue;
    const std::string name = path.stem();
    fmt::print("| {} |", name);
    for (const std::string& strategy : strategies) {
      fmt::print(" {}{} |", mean_runs(exploring::program_of(scenario), strategy, runs),
                 published_beside(name, strategy));
    }
    fmt::print("\n");
    std::fflush(stdout);
  }
  fmt::print("\nMeans of {} trials of at most {} runs. In italics: published. In brackets: how many trials found it.\n",
             trials, runs);
}

}  // namespace

int main(int count, char** words) {
  try {
    if (count < 2) throw std::invalid_argument("usage: bench_strategies FOLDER [RUNS [STRATEGY...]]");
    print_table({words + 1, words + count});
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
