#pragma once

#include <cstdint>
#include <source_location>

#include <twinrun/platform/errno.hpp>

namespace twinrun {

/// Where an operation was called, for reports. Operations default it to their caller's line. A wrapper can pass its own
/// caller's, and an interpreter a line of its script; `file` must outlive the run.
struct Location {
  constexpr Location(std::source_location here = std::source_location::current()) noexcept
      : file(here.file_name()), line(here.line()), column(here.column()) {}
  constexpr Location(const char* file_name, std::uint32_t line_number, std::uint32_t column_number = 0) noexcept
      : file(file_name), line(line_number), column(column_number) {}

  const char* file;
  std::uint32_t line;
  std::uint32_t column;
};

}  // namespace twinrun
