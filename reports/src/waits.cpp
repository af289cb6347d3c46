#include "waits.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <string_view>
#include <utility>

namespace twinrun::reports {

std::vector<std::size_t> cycle_of_waits(const trace::Execution& execution) {
  const std::vector<trace::Waiting>& waits = execution.waiting;
  std::map<std::string_view, std::size_t> by_task;
  for (const trace::Waiting& waiting : waits) by_task.emplace(waiting.task, &waiting - waits.data());
  // A search in depth, with a path of its own since a chain of waits may be longer than a stack allows.
  std::vector<std::size_t> path;
  std::vector<bool> is_on_path(waits.size());
  std::vector<std::size_t> holders_tried(waits.size());
  const auto enter = [&](std::size_t at) {
    path.push_back(at);
    is_on_path[at] = true;
  };
  for (std::size_t start = 0; start < waits.size(); ++start) {
    for (enter(start); !path.empty();) {
      const std::size_t at = path.back();
      if (holders_tried[at] == waits[at].holders.size()) {
        is_on_path[at] = false;
        path.pop_back();
      } else if (const auto next = by_task.find(waits[at].holders[holders_tried[at]++]); next != by_task.end()) {
        if (is_on_path[next->second]) {
          path.erase(path.begin(), std::ranges::find(path, next->second));
          std::ranges::rotate(path, std::ranges::min_element(path));
          return path;
        }
        enter(next->second);
      }
    }
  }
  return {};
}

std::vector<std::size_t> telling_waits(const trace::Execution& execution, std::size_t most) {
  std::set<std::string_view> holders;
  for (const trace::Waiting& waiting : execution.waiting) {
    if (waiting.op != trace::Op::end_scope) holders.insert(waiting.holders.begin(), waiting.holders.end());
  }
  std::map<std::pair<std::string_view, std::uint32_t>, std::size_t> at_place;
  std::vector<std::pair<int, std::size_t>> ranks;
  for (const trace::Waiting& waiting : execution.waiting) {
    ranks.emplace_back(holders.contains(waiting.task) ? 1 : 2, at_place[{waiting.place.file, waiting.place.line}]++);
  }
  for (std::size_t order = 0; const std::size_t at : cycle_of_waits(execution)) ranks[at] = {0, order++};
  std::vector<std::size_t> chosen(ranks.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  std::ranges::stable_sort(chosen, {}, [&](std::size_t at) { return ranks[at]; });
  chosen.resize(std::min(most, chosen.size()));
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace twinrun::reports
