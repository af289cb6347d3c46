#pragma once

#include <cstdint>

#include "protocol.hpp"

namespace bench {

inline bool is_prime(std::uint32_t number) {
  for (std::uint32_t divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return false;
  }
  return number >= 2;
}

inline Count count_primes(Count first, Count length) {
  Count found = 0;
  for (Count number = first; number < first + length; ++number) found += is_prime(number) ? 1 : 0;
  return found;
}

}  // namespace bench
