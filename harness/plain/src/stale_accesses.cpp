#include "stale_accesses.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>
#include <string_view>
#include <utility>

#include "atomic_operation.hpp"

namespace twinrun::plain {
namespace {

/// "line 12", if that is in the same file as `here`.
std::string place_seen_from(Location here, Location there) {
  const bool is_in_same_file = there.line != 0 && std::string_view(there.file) == here.file;
  return is_in_same_file ? "line " + std::to_string(there.line) : short_place(there);
}

std::string tell_of_store(Interception& from, const AtomicStore& store, std::size_t size) {
  const std::string value = text_of(from.run(), store.value, size);
  if (store.site == 0) return value + ", its initial one";
  return value + ", from " + place_seen_from(from.where(), from.run().process.sites.describe(store.site).where);
}

/// As in "a, b and c".
std::string listed(const std::vector<std::string>& parts) {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : &part == &parts.back() ? " and " : ", ") + part;
  return text;
}

std::string advice_from(const std::vector<StrongerOrder>& changes, Location here, Sites& sites) {
  constexpr std::array names = {"relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst"};
  std::vector<std::string> parts;
  std::set<std::pair<std::memory_order, std::string>> told;
  std::memory_order named = std::memory_order_relaxed;
  for (const auto& [access, order, is_fence] : changes) {
    std::string place = "at " + place_seen_from(here, sites.describe(access->site).where);
    if (is_fence) place.insert(0, std::string("fence just before the ") + (access->written ? "write " : "read "));
    if (access->has_failure_order && !is_fence) place += " (as the order on failure)";
    if (!told.emplace(order, place).second) continue;
    const std::string name = std::string("memory_order_") + names.at(std::to_underlying(order)) + ' ';
    if (is_fence) place.insert(0, "a " + name);
    const bool is_named = std::exchange(named, is_fence ? std::memory_order_relaxed : order) == order;
    parts.push_back(is_fence || is_named ? place : name + place);
  }
  return listed(parts) + " would have prevented that; other schedules may need more";
}

}  // namespace

void StaleAccesses::note(Interception& from, const AtomicLocation& location, const AtomicAccess& access,
                         std::size_t position, bool writes) {
  const StoreHistory& history = location.history;
  const std::memory_order order = writes ? access.order : access.order_if_only_reading;
  const std::size_t number = log_.add({.thread = from.clock().thread,
                                       .epoch = from.clock().epoch,
                                       .before = from.clock().known,
                                       .location = &location,
                                       .read = access.reads ? std::optional(history[position].rank) : std::nullopt,
                                       .written = writes ? std::optional(rank_after(history, position)) : std::nullopt,
                                       .order = order,
                                       .has_failure_order = order != access.order,
                                       .site = access.site});
  if (position + 1 == history.size()) return;

  const std::string newest = tell_of_store(from, history.back(), location.size);
  const char* missed =
      history[position].value == history.back().value ? ", and missed a later store of " : ", and not ";
  const std::string text =
      access.reads ? "read the older value " + tell_of_store(from, history[position], location.size) + missed + newest
                   : "wrote a value that was overwritten at once by the earlier " + newest;
  detail::Controller& controller = from.run().controller();
  stale_.push_back(
      {number, controller.execution().notes.size(), from.run().name_of(from.clock().thread), from.where()});
  controller.add_note(from.thread().task, text);
}

void StaleAccesses::note_fence(const Interception& from, std::memory_order order) {
  log_.add_fence(from.clock().thread, order);
}

void StaleAccesses::explain(trace::Execution& execution, Sites& sites) const {
  if (execution.outcome.verdict == Verdict::pass || stale_.empty()) return;
  std::set<std::string> told;
  const auto tell = [&](const Stale& stale, const std::string& advice) {
    const std::string maker = stale.thread + " at " + short_place(stale.where);
    if (stale.note >= execution.notes.size() || !told.insert(maker).second) return;
    const trace::Note& note = execution.notes[stale.note];
    // The report of a deadlock or a livelock shows no message.
    if (execution.message.empty() || !execution.waiting.empty()) {
      execution.notes.insert(execution.notes.begin() + stale.note + 1, {note.position, note.task, advice});
    } else {
      execution.message += '\n' + maker + ' ' + note.text + ";\n  " + advice;
    }
  };

  constexpr std::size_t most_examined = 32;
  constexpr std::size_t most_told = 3;
  // Latest first, which also leaves the earlier notes at their places.
  for (const Stale& stale : stale_ | std::views::reverse | std::views::take(most_examined)) {
    const std::vector<StrongerOrder> changes = log_.orders_against(stale.number);
    if (!changes.empty()) tell(stale, advice_from(changes, stale.where, sites));
    if (told.size() == most_told) break;
  }
  if (told.empty() && stale_.size() <= most_examined && log_.is_short()) {
    tell(stale_.back(), "no memory order would have prevented that, as nothing makes the newer store come first");
  }
}

}  // namespace twinrun::plain
