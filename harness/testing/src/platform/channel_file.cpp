#include "channel_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string_view>

namespace twinrun::detail {

int take_channel(const char* variable) {
  const char* text = std::getenv(variable);
  if (text == nullptr) return -1;
  int descriptor = -1;
  std::from_chars(text, text + std::strlen(text), descriptor);
  unsetenv(variable);
  if (fcntl(descriptor, F_SETFD, FD_CLOEXEC) != 0)
    throw std::invalid_argument(std::string(variable) + " is no open file");
  return descriptor;
}

std::string first_line_of(int descriptor) {
  std::string line;
  std::array<char, 1 << 14> buffer{};
  for (ssize_t size = 0;
       (size = pread(descriptor, buffer.data(), buffer.size(), static_cast<off_t>(line.size()))) > 0;) {
    const std::string_view piece(buffer.data(), size);
    line += piece.substr(0, piece.find('\n'));
    if (piece.contains('\n')) break;
  }
  return line;
}

}  // namespace twinrun::detail
