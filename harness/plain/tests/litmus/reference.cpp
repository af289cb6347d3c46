// What programs/litmus.cpp is compared with. This is not instrumented.
//
//   litmus_reference named                  the texts of the named programs, one a line
//   litmus_reference numbered FIRST COUNT   those of generated ones
//   litmus_reference judge TEXT             a line of JSON: what the oracle allows, and what real threads gave
#include <cstdio>
#include <deque>
#include <set>
#include <string_view>
#include <thread>
#include <vector>

#include "interpreter.hpp"

namespace twinrun::litmus {
namespace {

/// A processor only reorders what threads do within nanoseconds of each other. So they go through many copies of the
/// program together, and meet now and then.
std::set<std::string> outcomes_on_real_threads(const Litmus& litmus) {
  constexpr std::size_t rounds = 2000;
  constexpr std::size_t rounds_between_meetings = 250;
  std::deque<Interpreter> copies;
  while (copies.size() < rounds) copies.emplace_back(litmus);
  std::atomic<std::size_t> arrivals = 0;
  const auto run_rounds = [&](std::size_t thread) {
    for (std::size_t round = 0, awaited = 0; round < rounds; ++round) {
      if (round % rounds_between_meetings == 0) {
        awaited += litmus.threads.size();
        for (++arrivals; arrivals < awaited;) std::this_thread::yield();
      }
      copies[round].run_thread(thread);
    }
  };
  std::vector<std::thread> threads;
  while (threads.size() < litmus.threads.size()) threads.emplace_back(run_rounds, threads.size());
  for (std::thread& thread : threads) thread.join();

  std::set<std::string> outcomes;
  for (const Interpreter& copy : copies) outcomes.insert(copy.outcome());
  return outcomes;
}

std::string json_of(const std::set<std::string>& outcomes) {
  std::string list;
  for (const std::string& outcome : outcomes) list += (list.empty() ? "\"" : ", \"") + outcome + '"';
  return '[' + list + ']';
}

std::string json_of(const oracle::LitmusOutcomes& outcomes) {
  return R"({"without_race": )" + json_of(outcomes.without_race) + R"(, "race": )" +
         (outcomes.race ? "true}" : "false}");
}

void judge(const Litmus& litmus) {
  const oracle::LitmusOutcomes weak = outcomes_of(litmus, oracle::LitmusModel::weak);
  const oracle::LitmusOutcomes sequential = outcomes_of(litmus, oracle::LitmusModel::sequential);
  // A race leaves the program undefined, so it is not run for real.
  const std::set<std::string> real = weak.race ? std::set<std::string>() : outcomes_on_real_threads(litmus);
  std::printf("{\"weak\": %s, \"sc\": %s, \"real\": %s}\n", json_of(weak).c_str(), json_of(sequential).c_str(),
              json_of(real).c_str());
}

}  // namespace
}  // namespace twinrun::litmus

int main(int /*count*/, char** words) {
  using namespace twinrun::oracle;
  const std::string_view command = words[1];
  if (command == "named") {
    for (const NamedLitmus& named : named_litmus_tests()) std::puts(to_string(named.litmus).c_str());
  } else if (command == "numbered") {
    const std::uint64_t first = std::stoull(words[2]);
    const std::uint64_t end = first + std::stoull(words[3]);
    for (std::uint64_t seed = first; seed < end; ++seed) std::puts(to_string(litmus_numbered(seed)).c_str());
  } else {
    twinrun::litmus::judge(parse_litmus(words[2]));
  }
}
