// What the tasks of a free run logged, and what the stamps suggest about its order.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <twinrun/trace/execution.hpp>

#include "../machine/value.hpp"

namespace twinrun::oracle {

struct LogEntry {
  const trace::Observation* seen = nullptr;
  std::uint32_t log = 0;
  std::uint32_t position = 0;       ///< In that log.
  std::uint64_t deadline = 0;       ///< The stamp by which it must have taken effect.
  const LogEntry* after = nullptr;  ///< An operation of another task that evidently took effect first.

  [[nodiscard]] const trace::Event& event() const { return seen->event; }
};

class Logs {
 public:
  explicit Logs(std::span<const trace::Observation> observations);
  Logs(const Logs&) = delete;
  Logs& operator=(const Logs&) = delete;

  [[nodiscard]] std::size_t size() const { return logs_.size(); }
  /// `no_index` for a task that logged nothing.
  [[nodiscard]] std::uint32_t log_of(std::string_view task) const;
  /// Null past the end of the log.
  [[nodiscard]] const LogEntry* entry(std::uint32_t log, std::uint32_t position) const {
    return log != no_index && position < logs_[log].size() ? &logs_[log][position] : nullptr;
  }
  /// All entries, by the stamp at which they ended.
  [[nodiscard]] std::span<LogEntry* const> in_order() const { return in_order_; }

 private:
  void order_acquisitions();
  void order_sends();

  std::unordered_map<std::string_view, std::uint32_t> numbers_;
  std::vector<std::vector<LogEntry>> logs_;
  std::vector<LogEntry*> in_order_;
};

}  // namespace twinrun::oracle
