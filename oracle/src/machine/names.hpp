#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include <twinrun/trace/event.hpp>

namespace twinrun::oracle {

/// Numbers for the names of tasks and for printed lines, the same in all states of one search. The first task is 0.
class Names {
 public:
  std::uint32_t child(std::uint32_t parent, std::uint32_t ordinal) {
    while (tasks_[parent].children.size() < ordinal) {
      std::vector<std::uint32_t>& children = tasks_[parent].children;
      children.push_back(tasks_.size());
      tasks_.push_back({.parent = parent, .ordinal = static_cast<std::uint32_t>(children.size())});
    }
    return tasks_[parent].children[ordinal - 1];
  }

  /// Spelt on first use, since a search of outcomes never asks.
  const std::string& task(std::uint32_t name) {
    std::vector<std::uint32_t> unspelt;
    for (std::uint32_t at = name; tasks_[at].text.empty(); at = tasks_[at].parent) unspelt.push_back(at);
    for (; !unspelt.empty(); unspelt.pop_back()) {
      TaskName& entry = tasks_[unspelt.back()];
      entry.text = trace::child_name(tasks_[entry.parent].text, entry.ordinal);
    }
    return tasks_[name].text;
  }

  std::uint32_t add_line(std::string text) {
    const auto [entry, added] = line_numbers_.try_emplace(std::move(text), lines_.size());
    if (added) {
      lines_.push_back(&entry->first);
      line_bytes_ += entry->first.size() + 2 * sizeof(std::string);
    }
    return entry->second;
  }

  [[nodiscard]] const std::string& line(std::uint32_t number) const { return *lines_[number]; }
  [[nodiscard]] std::uint64_t bytes() const { return line_bytes_ + tasks_.size() * sizeof(TaskName); }

 private:
  struct TaskName {
    std::string text;
    std::uint32_t parent = 0;
    std::uint32_t ordinal = 0;
    std::vector<std::uint32_t> children;
  };

  std::deque<TaskName> tasks_{{std::string(trace::first_task)}};
  std::unordered_map<std::string, std::uint32_t> line_numbers_;
  std::vector<const std::string*> lines_;
  std::uint64_t line_bytes_ = 0;
};

}  // namespace twinrun::oracle
