#pragma once

#include <type_traits>

#include <twinrun/platform/sync.hpp>

namespace twinrun::detail {

/// A compare-and-swap, for a word that no signal handler writes. A lone thread does without the atomic update.
template <class T>
[[gnu::always_inline]] inline bool change_word(sync::Atomic<T>& word, std::type_identity_t<T> from,
                                               std::type_identity_t<T> to) noexcept {
  if (!sync::is_only_thread()) return word.compare_exchange_strong(from, to);
  if (word.load() != from) [[unlikely]]
    return false;
  word.store(to, std::memory_order_release);  // Pairs with the load above, for TSan's sake.
  return true;
}

}  // namespace twinrun::detail
