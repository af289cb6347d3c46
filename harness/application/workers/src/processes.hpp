// What workers and dialogues both need in order to start a process and to judge its end.
#pragma once

#include <algorithm>
#include <array>
#include <csignal>
#include <string>
#include <vector>

namespace twinrun::workers {

inline constexpr std::size_t kept_error_bytes = 8 << 10;

inline std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

inline bool comes_from_outside(int signal) {
  constexpr std::array signals = {SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU, SIGXFSZ};
  return std::ranges::find(signals, signal) != signals.end();
}

}  // namespace twinrun::workers
