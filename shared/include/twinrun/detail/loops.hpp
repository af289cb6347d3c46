// The inner loops of `parallel`. They go in blocks of a fixed length, since at -O2 g++ vectorises no other kind.
#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

namespace twinrun::detail {

/// Fixed, and not the machine's vector width, so that a floating-point result is the same on every machine.
inline constexpr std::ptrdiff_t lanes = 16;

template <class In, class T, class F>
void map_loop(In input, std::ptrdiff_t length, T* __restrict output, const F& change) {
  std::ptrdiff_t done = 0;
  for (; done + lanes <= length; done += lanes) {
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (std::ptrdiff_t lane = 0; lane < lanes; ++lane) output[done + lane] = std::invoke(change, input[done + lane]);
  }
  for (; done < length; ++done) output[done] = std::invoke(change, input[done]);
}

template <class T, class In, class F>
T fold_loop(In input, std::ptrdiff_t length, T total, const F& step) {
  const std::ptrdiff_t in_blocks = length & -lanes;
  for (std::ptrdiff_t i = 0; i < in_blocks; ++i) total = std::invoke(step, std::move(total), input[i]);
  for (std::ptrdiff_t i = in_blocks; i < length; ++i) total = std::invoke(step, std::move(total), input[i]);
  return total;
}

template <class F, class T>
concept Commutes = std::is_same_v<F, std::plus<>> || std::is_same_v<F, std::plus<T>> ||
                   std::is_same_v<F, std::multiplies<>> || std::is_same_v<F, std::multiplies<T>>;

/// `length` is at least 1. A compiler may not reorder floating-point operations, so for those the lanes are spelt out:
/// interleaved if `combine` is known to commute, and otherwise one stretch of the input each, which keeps the order.
template <class T, class In, class F>
T reduce_loop(In input, std::ptrdiff_t length, const F& combine) {
  const auto step = [&](T total, auto&& item) -> T { return std::invoke(combine, std::move(total), static_cast<T>(item)); };
  if constexpr (std::is_floating_point_v<T>) {
    if (const std::ptrdiff_t rounds = length / lanes; rounds > 1) {
      const auto item = [&](std::ptrdiff_t round, std::ptrdiff_t lane) {
        return static_cast<T>(input[Commutes<F, T> ? round * lanes + lane : lane * rounds + round]);
      };
      T totals[lanes];
      for (std::ptrdiff_t lane = 0; lane < lanes; ++lane) totals[lane] = item(0, lane);
      for (std::ptrdiff_t round = 1; round < rounds; ++round) {
#pragma GCC unroll 16
        for (std::ptrdiff_t lane = 0; lane < lanes; ++lane) totals[lane] = step(totals[lane], item(round, lane));
      }
      const T total = fold_loop<T>(totals + 1, lanes - 1, totals[0], step);
      return fold_loop<T>(input + rounds * lanes, length % lanes, total, step);
    }
  }
  return fold_loop<T>(input + 1, length - 1, static_cast<T>(input[0]), step);
}

}  // namespace twinrun::detail
