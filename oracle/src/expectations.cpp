#include <fmt/format.h>

#include <algorithm>

#include <twinrun/oracle/outcomes.hpp>

namespace twinrun::oracle {
namespace {

std::string quoted_lines(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text.append(text.empty() ? "" : ", ").append(trace::quote(line));
  return lines.empty() ? "nothing" : text;
}

}  // namespace

std::vector<std::string> unmet_expectations(const Expectations& expectations, const std::set<trace::Outcome>& seen,
                                            bool complete) {
  const std::set<std::vector<std::string>> outputs(expectations.outputs.begin(), expectations.outputs.end());
  std::vector<std::string> unmet;
  std::set<Verdict> verdicts;
  for (const auto& [verdict, output] : seen) {
    const bool first = verdicts.insert(verdict).second;
    if (verdict != Verdict::pass && first && std::ranges::count(expectations.verdicts, verdict) == 0) {
      unmet.push_back(fmt::format("an execution ends in {}, which is not expected", to_string(verdict)));
    }
    if (verdict == Verdict::pass && !outputs.empty() && !outputs.contains(output)) {
      unmet.push_back(fmt::format("a passing execution prints {}, which is not expected", quoted_lines(output)));
    }
  }
  if (!complete) return unmet;
  for (const Verdict verdict : expectations.verdicts) {
    if (!verdicts.contains(verdict)) {
      unmet.push_back(fmt::format("{} is expected, but no execution ends so", to_string(verdict)));
    }
  }
  for (const auto& output : outputs) {
    if (!seen.contains({Verdict::pass, output})) {
      unmet.push_back(fmt::format("no passing execution prints {}, which is expected", quoted_lines(output)));
    }
  }
  return unmet;
}

}  // namespace twinrun::oracle
