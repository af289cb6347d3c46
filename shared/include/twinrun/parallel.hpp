// Data parallelism. The input is cut by its length alone and combined in a fixed order, so a result is the same bytes
// for any runtime and number of workers. The functions given must be pure. They run outside any task, and if several
// calls throw, the caller gets the exception of the earliest piece. None of these is a cancellation point.
#pragma once

#include <cstddef>
#include <functional>
#include <iterator>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <twinrun/detail/function_ref.hpp>
#include <twinrun/detail/loops.hpp>
#include <twinrun/location.hpp>

namespace twinrun {

namespace detail {

/// Calls `work` for each number below `count`, and waits.
void for_each_piece(std::size_t count, FunctionRef<void(std::size_t)> work, Location where);

/// How an input is cut. Floating-point results depend on it, so it must not change between releases.
class Cut {
 public:
  explicit Cut(std::size_t length) : length_(length), piece_(length / most_pieces + 1) {
    if (piece_ > lanes) piece_ += (lanes - piece_ % lanes) % lanes;
  }

  std::size_t pieces() const { return (length_ + piece_ - 1) / piece_; }
  std::ptrdiff_t start(std::size_t piece) const { return static_cast<std::ptrdiff_t>(piece * piece_); }
  std::ptrdiff_t length(std::size_t piece) const {
    return static_cast<std::ptrdiff_t>(piece + 1 < pieces() ? piece_ : length_ - piece * piece_);
  }

 private:
  static constexpr std::size_t most_pieces = 256;
  std::size_t length_;
  std::size_t piece_;
};

template <class R>
concept Indexable = std::ranges::random_access_range<R> && std::ranges::sized_range<R>;

/// Gives `work(first, length)` of each piece, in order.
template <class T, class Range, class F>
std::vector<std::optional<T>> results_of_pieces(Range& input, const F& work, Location where) {
  const Cut cut(std::ranges::size(input));
  const auto first = std::ranges::begin(input);
  std::vector<std::optional<T>> results(cut.pieces());
  for_each_piece(
      cut.pieces(),
      [&](std::size_t piece) { results[piece].emplace(work(first + cut.start(piece), cut.length(piece))); }, where);
  return results;
}

}  // namespace detail

namespace parallel {

/// A vector of `change(item)` for each item of `input`.
template <detail::Indexable Range, class F>
[[nodiscard]] auto map(Range&& input, F change, Location where = {}) {
  using T = std::remove_cvref_t<std::invoke_result_t<const F&, std::ranges::range_reference_t<Range>>>;
  std::vector<T> output;
  // Neighbours in a std::vector<bool> share a word, so two threads must not write them.
  if constexpr (std::is_trivial_v<T> && std::is_move_assignable_v<T> && !std::is_same_v<T, bool>) {
    output.resize(std::ranges::size(input));
    const detail::Cut cut(output.size());
    const auto first = std::ranges::begin(input);
    const auto fill = [&](std::size_t piece) {
      detail::map_loop(first + cut.start(piece), cut.length(piece), output.data() + cut.start(piece), change);
    };
    detail::for_each_piece(cut.pieces(), fill, where);
  } else {
    const auto collect = [&](auto first, std::ptrdiff_t length) {
      std::vector<T> part;
      part.reserve(length);
      for (std::ptrdiff_t i = 0; i < length; ++i) part.push_back(std::invoke(std::as_const(change), first[i]));
      return part;
    };
    output.reserve(std::ranges::size(input));
    for (auto& part : detail::results_of_pieces<std::vector<T>>(input, collect, where)) {
      for (auto&& item : *part) output.push_back(std::move(item));
    }
  }
  return output;
}

/// Combines `initial` and the items, each converted to a `T`. `combine` must be associative, but need not commute.
template <detail::Indexable Range, class T, class F = std::plus<>>
[[nodiscard]] T reduce(Range&& input, T initial, F combine = {}, Location where = {}) {
  const auto reduce_piece = [&](auto first, std::ptrdiff_t length) {
    return detail::reduce_loop<T>(first, length, combine);
  };
  for (auto& part : detail::results_of_pieces<T>(input, reduce_piece, where)) {
    initial = std::invoke(std::as_const(combine), std::move(initial), std::move(*part));
  }
  return initial;
}

/// Runs `total = step(total, item)` over each piece, from a copy of `identity`, and joins the pieces' totals from left
/// to right with `combine`.
template <detail::Indexable Range, class T, class Step, class Combine>
[[nodiscard]] T fold(Range&& input, T identity, Step step, Combine combine, Location where = {}) {
  const auto fold_piece = [&](auto first, std::ptrdiff_t length) {
    return detail::fold_loop<T>(first, length, identity, step);
  };
  for (auto& part : detail::results_of_pieces<T>(input, fold_piece, where)) {
    identity = std::invoke(std::as_const(combine), std::move(identity), std::move(*part));
  }
  return identity;
}

}  // namespace parallel

}  // namespace twinrun
