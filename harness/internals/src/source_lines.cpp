#include "source_lines.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <set>
#include <string>
#include <system_error>

#include <twinrun/platform/call_stack.hpp>

#include "platform/modules.hpp"
#include "process_state.hpp"
#include "subject/services.hpp"
#include "subject/subject.hpp"

namespace twinrun::internals {
namespace {

using detail::CodeAddress;

constexpr std::array concurrent_files = {
#include "concurrent_files.inc"
};

/// Its path within the project, or nothing if it is not in concurrent_code.txt.
std::string counted_path(const std::string& file) {
  const std::string path = std::filesystem::path(file).lexically_normal();
  for (const std::string_view known : concurrent_files) {
    // A runtime includes the shared headers through a link.
    if (path.ends_with(known.starts_with("shared/include/") ? known.substr(known.find("/twinrun/")) : known))
      return std::string(known);
  }
  return "";
}

std::vector<detail::StackFrame> frames_of_call(CodeAddress returns_to) {
  const CodeAddress call = returns_to - 1;
  return detail::frames_of(std::span(&call, 1));
}

/// The innermost line outside the standard library and the plainest locks.
Location line_of(CodeAddress returns_to) {
  static std::set<std::string> files;
  const std::vector<detail::StackFrame> frames = frames_of_call(returns_to);
  const auto telling = std::ranges::find_if(frames, [](const detail::StackFrame& frame) {
    return frame.line != 0 && !frame.file.contains("/c++/") && !frame.file.ends_with("/platform/sync.hpp");
  });
  if (frames.empty()) return {"", 0};
  const detail::StackFrame& frame = telling != frames.end() ? *telling : frames.back();
  return {files.insert(frame.file).first->c_str(), frame.line};
}

Location offset_of(CodeAddress returns_to) {
  const bool is_in_subject = plain::role_at(returns_to) == plain::Module::Role::instrumented;
  return {"", is_in_subject ? static_cast<std::uint32_t>(returns_to - subject::block_hook().base) : 0};
}

/// Where each call of the hook returns to. GCC lists them nowhere, so this looks for x86-64's five bytes of a call.
std::vector<CodeAddress> blocks_of_subject() {
  constexpr std::uint8_t call = 0xe8;
  constexpr std::size_t call_size = 5;
  const plain::AddressRange code =
      std::ranges::find(plain::modules(), plain::Module::Role::instrumented, &plain::Module::role)->code;
  std::vector<CodeAddress> blocks;
  for (CodeAddress at = code.start; at + call_size <= code.start + code.size; ++at) {
    if (*reinterpret_cast<const std::uint8_t*>(at) != call) continue;
    std::int32_t distance = 0;
    std::memcpy(&distance, reinterpret_cast<const void*>(at + 1), sizeof distance);
    if (at + call_size + distance == subject::block_hook().function) blocks.push_back(at + call_size);
  }
  return blocks;
}

}  // namespace

alignas(4096) constinit services::BlockMarks services::block_marks{};

void locate_by_address() { plain::ProcessState::get().sites.locate_with(offset_of); }

void locate_by_line() {
  line_of(subject::block_hook().function + 1);  // The first look needs more stack than a task has.
  plain::ProcessState::get().sites.locate_with(line_of);
}

void mark_blocks_in(const std::filesystem::path& file) {
  services::BlockMarks& marks = services::block_marks;
  const int descriptor = open(file.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0 || ftruncate(descriptor, marks.size()) != 0 ||
      mmap(marks.data(), marks.size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, descriptor, 0) == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(), "cannot mark the lines that run in " + file.string());
  }
  close(descriptor);
}

reports::Reach reach_so_far() {
  std::map<std::string, std::map<std::uint32_t, bool>> files;
  for (const CodeAddress block : blocks_of_subject()) {
    const bool has_run =
        services::block_marks.at((block - subject::block_hook().base) / services::code_for_each_mark) != 0;
    for (const detail::StackFrame& frame : frames_of_call(block)) {
      if (std::string path = counted_path(frame.file); !path.empty()) files[std::move(path)][frame.line] |= has_run;
    }
  }
  reports::Reach reach;
  for (const auto& [file, lines] : files) {
    reach.lines += lines.size();
    reports::UnreachedLines unreached{file};
    for (const auto& [line, has_run] : lines) {
      if (!has_run) unreached.lines.push_back(line);
    }
    if (!unreached.lines.empty()) reach.unreached.push_back(std::move(unreached));
  }
  return reach;
}

}  // namespace twinrun::internals
