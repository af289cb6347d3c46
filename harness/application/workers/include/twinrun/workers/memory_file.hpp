#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace twinrun::workers {

/// A file with no name, which a worker writes and the parent reads afterwards. Unlike a pipe it never blocks the
/// writer.
class MemoryFile {
 public:
  MemoryFile();
  ~MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  int descriptor() const { return descriptor_; }
  /// By which other processes can open it while this one lives.
  std::string path() const;
  bool append(std::string_view bytes) const;
  std::size_t size() const;
  std::string last(std::size_t bytes) const;

 private:
  int descriptor_;
};

}  // namespace twinrun::workers
