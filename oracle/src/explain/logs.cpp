#include "logs.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace twinrun::oracle {
namespace {

using trace::Op;

bool succeeded(const LogEntry& entry, std::initializer_list<Op> ops) {
  return entry.event().status == trace::Status::ok && std::ranges::count(ops, entry.event().op) > 0;
}

struct Delivery {
  LogEntry* send;
  const trace::Observation* receipt;
};

}  // namespace

Logs::Logs(std::span<const trace::Observation> observations) {
  for (const trace::Observation& seen : observations) {
    const auto [found, added] = numbers_.try_emplace(seen.event.task, logs_.size());
    if (added) logs_.emplace_back();
    std::vector<LogEntry>& log = logs_[found->second];
    log.push_back({&seen, found->second, static_cast<std::uint32_t>(log.size()), seen.ended});
  }
  for (std::vector<LogEntry>& log : logs_) {
    for (LogEntry& each : log) in_order_.push_back(&each);
  }
  std::ranges::sort(in_order_, {}, [](const LogEntry* each) { return std::pair(each->deadline, each->seen); });
  order_acquisitions();
  order_sends();
}

std::uint32_t Logs::log_of(std::string_view task) const {
  const auto found = numbers_.find(task);
  return found == numbers_.end() ? no_index : found->second;
}

/// A lock's second stamp is read while the lock is held, so those stamps give the order of its holders.
void Logs::order_acquisitions() {
  std::map<std::string_view, const LogEntry*> latest;
  for (LogEntry* each : in_order_) {
    const bool exclusive =
        succeeded(*each, {Op::lock}) || (succeeded(*each, {Op::try_lock}) && each->event().value == "1");
    if (exclusive) each->after = std::exchange(latest[each->event().object], each);
    if (succeeded(*each, {Op::read_lock})) each->after = latest[each->event().object];
  }
}

/// Values keep their order, so the receipts say in which order overlapping sends took effect. Without this, a wrong
/// guess would show only when the value came out of the buffer.
void Logs::order_sends() {
  using Parcel = std::pair<std::string_view, std::string_view>;
  std::map<Parcel, std::vector<LogEntry*>> sends;
  std::map<Parcel, std::vector<const trace::Observation*>> receipts;
  for (LogEntry* each : in_order_) {
    const Parcel parcel{each->event().object, each->event().value};
    if (succeeded(*each, {Op::send, Op::try_send})) sends[parcel].push_back(each);
    if (succeeded(*each, {Op::recv, Op::try_recv, Op::select})) receipts[parcel].push_back(each->seen);
  }
  std::map<std::string_view, std::vector<Delivery>> deliveries;
  for (const auto& [parcel, senders] : sends) {
    const auto& received = receipts[parcel];
    for (std::size_t index = 0; index < std::min(senders.size(), received.size()); ++index) {
      senders[index]->deadline = std::min(senders[index]->deadline, received[index]->ended);
    }
    // Equal values could have been delivered either way round.
    if (senders.size() == 1 && received.size() == 1) deliveries[parcel.first].push_back({senders[0], received[0]});
  }
  const auto received_at = [](const Delivery& delivery) { return delivery.receipt->ended; };
  for (auto& [channel, delivered] : deliveries) {
    std::ranges::sort(delivered, {}, received_at);
    for (const Delivery& delivery : delivered) {
      const auto overlapping = std::ranges::lower_bound(delivered, delivery.receipt->began, {}, received_at);
      if (overlapping != delivered.begin()) delivery.send->after = std::prev(overlapping)->send;
    }
  }
}

}  // namespace twinrun::oracle
