#include "shadow.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace twinrun::plain {
namespace {

/// Past this many bytes of a block, a free skips the words that nobody has touched.
constexpr std::size_t bytes_marked_freed = 4096;

bool is_atomic(AccessKind kind) { return kind == AccessKind::atomic_read || kind == AccessKind::atomic_write; }
bool writes(AccessKind kind) { return kind >= AccessKind::atomic_write; }

bool conflict(AccessKind first, AccessKind second) {
  if (planted(ModelFault::free_is_no_write) && (first == AccessKind::free || second == AccessKind::free)) return false;
  return (writes(first) || writes(second)) && !(is_atomic(first) && is_atomic(second));
}

/// Whether all that conflicts with `earlier` conflicts with `later` too. If they are ordered, `earlier` can then go.
bool stands_for(AccessKind later, AccessKind earlier) {
  return later >= AccessKind::write || later == earlier || earlier == AccessKind::atomic_read;
}

}  // namespace

void Shadow::begin_run(ShadowListener& listener) {
  listener_ = &listener;
  if (!spills_.empty()) spills_.clear();
  if (epochs_.begin_run()) pages_.clear_all();
}

void Shadow::access(const ThreadClock& clock, std::uintptr_t address, std::size_t size, AccessKind kind, SiteId site) {
  if (planted(ModelFault::reads_are_forgotten) && kind == AccessKind::read) return;
  const std::uintptr_t end = address + size;
  for (std::uintptr_t word = address - address % word_size; word < end; word += word_size) {
    if (kind == AccessKind::free && word > address + bytes_marked_freed &&
        std::ranges::none_of(word_at(word), [this](const PastAccess& past) { return is_live(past); })) {
      continue;
    }
    std::uint32_t bytes = (1U << std::min(end - word, word_size)) - (1U << (std::max(address, word) - word));
    if (planted(ModelFault::bytes_are_not_told_apart)) bytes = 0xff;
    access_word(clock, word, PastAccess{clock.epoch, site, bytes, kind});
  }
}

inline bool Shadow::check(const ThreadClock& clock, std::uintptr_t address, PastAccess past, PastAccess now) {
  const bool ordered = clock.known.knows(epochs_.owner_of(past.epoch), past.epoch);
  if (ordered ? past.kind == AccessKind::free : conflict(past.kind, now.kind)) [[unlikely]]
    listener_->conflict(address + std::countr_zero(static_cast<unsigned>(past.bytes & now.bytes)), past, now);
  if (now.kind == AccessKind::free && is_atomic(past.kind)) listener_->forget_objects_in(address);
  return ordered;
}

[[gnu::always_inline]] inline void Shadow::access_word(const ThreadClock& clock, std::uintptr_t address,
                                                       PastAccess now) {
  Word& word = word_at(address);
  if (has_spilled(word)) [[unlikely]]
    return access_spilled(clock, address, now);
  PastAccess* room = nullptr;
  for (PastAccess& past : word) {
    if (is_live(past) && (past.bytes & now.bytes) != 0) {
      const bool ordered = check(clock, address, past, now) || planted(ModelFault::one_reader_is_kept);
      if (ordered && stands_for(now.kind, past.kind)) past.bytes &= ~now.bytes;
    }
    if (past.epoch == now.epoch && past.kind == now.kind && past.site == now.site) {
      now.bytes |= past.bytes;
      past.bytes = 0;
    }
    if (past.bytes == 0) past.epoch = 0;
    if (!room && !is_live(past)) room = &past;
  }
  if (!room) [[unlikely]]
    return spill(address, now);
  *room = now;
}

[[gnu::noinline]] void Shadow::spill(std::uintptr_t address, PastAccess now) {
  Word& word = word_at(address);
  Spill& spill = spills_[address] = {};
  for (const PastAccess& past : word) keep_spilled(spill, past);
  keep_spilled(spill, now);
  word = {PastAccess{.epoch = now.epoch}};
}

void Shadow::keep_spilled(Spill& spill, PastAccess now) {
  PastAccess& kept = spill[std::to_underlying(now.kind)][std::uint64_t{epochs_.owner_of(now.epoch)} << 8 | now.bytes];
  if (now.epoch >= kept.epoch) kept = now;
}

[[gnu::noinline]] void Shadow::access_spilled(const ThreadClock& clock, std::uintptr_t address, PastAccess now) {
  Spill& spill = spills_.at(address);
  for (const AccessKind kind :
       {AccessKind::read, AccessKind::atomic_read, AccessKind::atomic_write, AccessKind::write, AccessKind::free}) {
    if (!conflict(kind, now.kind)) continue;
    boost::unordered::erase_if(spill[std::to_underlying(kind)], [&](const auto& entry) {
      const PastAccess& past = entry.second;
      return (past.bytes & now.bytes) != 0 && check(clock, address, past, now) && stands_for(now.kind, kind) &&
             (past.bytes & ~now.bytes) == 0;
    });
  }
  if (!std::ranges::all_of(spill, [](const auto& kept) { return kept.empty(); })) return keep_spilled(spill, now);
  spills_.erase(address);
  word_at(address) = {now};
}

void Shadow::forget(std::uintptr_t address, std::size_t size) { pages_.clear(address, size); }

bool Shadow::was_written_plainly(std::uintptr_t address) {
  const auto used_it_atomically = [&](const PastAccess& past) {
    return is_live(past) && is_atomic(past.kind) && (past.bytes >> address % word_size & 1) != 0;
  };
  const Word& word = word_at(address);
  return !has_spilled(word) && std::ranges::none_of(word, used_it_atomically);
}

}  // namespace twinrun::plain
