// The race detector. For each word of the program's memory it keeps the accesses that a later one could race with.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

#include "../platform/shadow_pages.hpp"
#include "../sites.hpp"
#include "faults.hpp"
#include "thread_clock.hpp"

namespace twinrun::plain {

enum class AccessKind : std::uint32_t { read, atomic_read, atomic_write, write, free };

struct PastAccess {
  Epoch epoch = 0;  ///< 0, or one of an earlier run: there is none.
  SiteId site : site_bits = 0;
  std::uint32_t bytes : 8 = 0;  ///< A bit for each byte of the word. With none, the word's accesses have spilled.
  AccessKind kind : 3 = AccessKind::read;
};

class ShadowListener {
 public:
  /// The access under way races with `earlier`, or comes after it freed the memory.
  virtual void conflict(std::uintptr_t address, PastAccess earlier, PastAccess later) = 0;
  /// A word that was used atomically has been freed.
  virtual void forget_objects_in(std::uintptr_t word) = 0;

 protected:
  ~ShadowListener() = default;
};

class Shadow {
 public:
  void begin_run(ShadowListener& listener);
  Epochs& epochs() { return epochs_; }

  /// Whether the thread has made this access already in its present epoch, so that there is nothing to do.
  [[gnu::always_inline]] bool has_seen(const ThreadClock& clock, std::uintptr_t address, std::size_t size,
                                       AccessKind kind) {
    const std::uint32_t bytes = ((1U << size) - 1) << address % word_size;
    for (const PastAccess& past : word_at(address)) {
      if (past.epoch == clock.epoch && past.kind == kind && (past.bytes & bytes) == bytes) return true;
    }
    return false;
  }

  /// Checks an access against those before it, and keeps it.
  void access(const ThreadClock& clock, std::uintptr_t address, std::size_t size, AccessKind kind, SiteId site);
  /// For memory that is handed to a new owner.
  void forget(std::uintptr_t address, std::size_t size);
  /// Whether a plain write, or a new owner, has come since the last atomic access to the byte.
  bool was_written_plainly(std::uintptr_t address);

 private:
  static constexpr std::size_t word_size = 8;
  using Word = std::array<PastAccess, 4>;
  /// The accesses of a word that has more than four: by kind, and then by thread and bytes. So a read costs the same
  /// however many threads read too.
  using Spill = std::array<boost::unordered_flat_map<std::uint64_t, PastAccess>, 5>;

  Word& word_at(std::uintptr_t address) { return *reinterpret_cast<Word*>(pages_.of_word(address)); }
  bool is_live(const PastAccess& past) const { return epochs_.is_of_this_run(past.epoch); }
  bool has_spilled(const Word& word) const { return is_live(word[0]) && word[0].bytes == 0; }
  /// Reports a conflict, and returns whether `past` is ordered before the thread.
  bool check(const ThreadClock& clock, std::uintptr_t address, PastAccess past, PastAccess now);
  void access_word(const ThreadClock& clock, std::uintptr_t address, PastAccess now);
  void spill(std::uintptr_t address, PastAccess now);
  void keep_spilled(Spill& spill, PastAccess now);
  void access_spilled(const ThreadClock& clock, std::uintptr_t address, PastAccess now);

  ShadowPages pages_{sizeof(Word)};
  Epochs epochs_;
  ShadowListener* listener_ = nullptr;
  boost::unordered_flat_map<std::uintptr_t, Spill> spills_;
};

}  // namespace twinrun::plain
