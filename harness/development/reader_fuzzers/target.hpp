// Each program here defines `try_input`, which may refuse its input in the documented way and do nothing worse.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace twinrun::fuzzers {

void try_input(std::string_view input);

/// Nothing catches this, so libFuzzer keeps the input.
inline void require(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(claim);
}

}  // namespace twinrun::fuzzers

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers): libFuzzer's name, once in each program
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  twinrun::fuzzers::try_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
