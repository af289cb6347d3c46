#include "captured_output.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <ranges>
#include <system_error>
#include <tuple>

namespace twinrun::plain {

CapturedOutput::CapturedOutput(int descriptor)
    : descriptor_(descriptor), original_(fcntl(descriptor, F_DUPFD_CLOEXEC, 0)) {
  const int file = memfd_create("output", 0);
  if (file < 0) throw std::system_error(errno, std::generic_category(), "twinrun: cannot capture the program's output");
  dup2(file, descriptor);
  close(file);
}

CapturedOutput::~CapturedOutput() {
  dup2(original_, descriptor_);
  close(original_);
}

std::vector<std::string> CapturedOutput::take_lines() const {
  const off_t size = lseek(descriptor_, 0, SEEK_CUR);
  if (size <= 0) return {};
  std::string text(size, '\0');
  std::ignore = pread(descriptor_, text.data(), text.size(), 0);
  lseek(descriptor_, 0, SEEK_SET);
  if (text.ends_with('\n')) text.pop_back();
  std::vector<std::string> lines;
  for (const auto line : std::views::split(text, '\n')) lines.emplace_back(line.begin(), line.end());
  if (lines.empty()) lines.emplace_back();
  return lines;
}

}  // namespace twinrun::plain
