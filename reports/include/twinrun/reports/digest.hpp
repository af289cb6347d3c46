#pragma once

#include <cstdint>
#include <string_view>

namespace twinrun::reports {

/// FNV-1a, which is the same on every machine. Pass an earlier digest to go on from it.
constexpr std::uint64_t digest_of(std::string_view bytes, std::uint64_t digest = 0xcbf29ce484222325) {
  for (const char byte : bytes) digest = (digest ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return digest;
}

}  // namespace twinrun::reports
