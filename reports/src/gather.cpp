// Gathers the results of many pieces of work into one report.
#include <algorithm>
#include <iterator>
#include <tuple>

#include <twinrun/reports/report.hpp>

namespace twinrun::reports {
namespace {

template <class Item>
void append(std::vector<Item>& items, std::vector<Item>& more) {
  items.insert(items.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

}  // namespace

void add_results(Report& total, Report part) {
  append(total.errors, part.errors);
  append(total.regressions, part.regressions);
  append(total.scenarios, part.scenarios);
  append(total.programs, part.programs);
  append(total.tests, part.tests);
  append(total.runtimes, part.runtimes);
  total.fuzz.add(std::move(part.fuzz));
  append(total.internals, part.internals);
  append(total.mutants.baseline_failures, part.mutants.baseline_failures);
  append(total.mutants.mutants, part.mutants.mutants);
  add_transitions(total.transitions, part.transitions);
  total.reach.add(part.reach);
}

void sort_results(Report& report) {
  const auto name = [](const auto& result) -> const std::string& { return result.name; };
  std::ranges::sort(report.errors);
  std::ranges::sort(report.regressions, {}, name);
  std::ranges::sort(report.scenarios, {}, name);
  std::ranges::sort(report.programs, {}, name);
  std::ranges::sort(report.tests, {}, name);
  std::ranges::sort(report.runtimes, {}, [](const auto& each) { return std::tie(each.runtime, each.result.name); });
  std::ranges::sort(report.fuzz.failures, {}, &Failure::scenario);
  std::ranges::sort(report.internals, {}, name);
  std::ranges::sort(report.mutants.baseline_failures, {}, &Failure::scenario);
  std::ranges::sort(report.mutants.mutants, {}, name);
  std::ranges::sort(report.transitions, {}, [](const auto& edge) { return std::tie(edge.from, edge.to); });
}

}  // namespace twinrun::reports
