// The inner loops of `parallel`. They go in blocks of a fixed length, since at -O2 g++ vectorises no other kind.
#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

namespace twinrun::detail {

/// Fixed, and not the machine's vector width, so that a floating-point result is the same on every machine.
inline constexpr std::ptrdiff_t lanes = 64;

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
  std::ptrdiff_t done = 0;
  for (; done + lanes <= length; done += lanes) {
    for (std::ptrdiff_t lane = 0; lane < lanes; ++lane) total = std::invoke(step, std::move(total), input[done + lane]);
  }
  for (; done < length; ++done) total = std::invoke(step, std::move(total), input[done]);
  return total;
}

/// Combines neighbours, then neighbouring results, and so on. Each level is a vector operation, and the order is kept.
template <class T, std::ptrdiff_t Length, class In, class F>
[[gnu::always_inline]] inline T reduce_pairwise(In input, const F& combine) {
  if constexpr (Length == 1) {
    return input[0];
  } else {
    T pairs[Length / 2];
    for (std::ptrdiff_t i = 0; i < Length / 2; ++i) pairs[i] = combine(static_cast<T>(input[2 * i]), input[2 * i + 1]);
    return reduce_pairwise<T, Length / 2>(pairs, combine);
  }
}

/// `length` is at least 1.
template <class T, class In, class F>
T reduce_loop(In input, std::ptrdiff_t length, const F& combine) {
  const auto step = [&](T total, auto&& item) -> T {
    return std::invoke(combine, std::move(total), static_cast<T>(item));
  };
  // A compiler may not regroup floating-point operations, so it cannot vectorise a plain loop of them.
  if constexpr (std::is_floating_point_v<T>) {
    if (length >= lanes) {
      T total = reduce_pairwise<T, lanes>(input, step);
      std::ptrdiff_t done = lanes;
      for (; done + lanes <= length; done += lanes) total = step(total, reduce_pairwise<T, lanes>(input + done, step));
      return fold_loop<T>(input + done, length - done, total, step);
    }
  }
  return fold_loop<T>(input + 1, length - 1, static_cast<T>(input[0]), step);
}

}  // namespace twinrun::detail
