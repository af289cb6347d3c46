#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include <twinrun/workers/memory_file.hpp>

namespace twinrun::workers {

MemoryFile::MemoryFile() : descriptor_(memfd_create("twinrun-worker", MFD_CLOEXEC)) {
  // If a standard stream was closed, this got its number, which a worker is going to point elsewhere.
  if (descriptor_ >= 0 && descriptor_ <= STDERR_FILENO) {
    close(std::exchange(descriptor_, fcntl(descriptor_, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)));
  }
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "cannot make a file for a worker");
}

MemoryFile::~MemoryFile() { close(descriptor_); }

std::string MemoryFile::path() const {
  return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(descriptor_);
}

bool MemoryFile::append(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
    if (written <= 0) return false;
    bytes.remove_prefix(written);
  }
  return true;
}

std::size_t MemoryFile::size() const {
  struct stat status{};
  fstat(descriptor_, &status);
  return status.st_size;
}

std::string MemoryFile::last(std::size_t bytes) const {
  const std::size_t end = size();
  std::string text(std::min(bytes, end), '\0');
  for (std::size_t done = 0; done < text.size();) {
    const std::size_t left = text.size() - done;
    const ssize_t got = TEMP_FAILURE_RETRY(pread(descriptor_, text.data() + done, left, end - left));
    if (got <= 0) throw std::system_error(errno, std::generic_category(), "cannot read what a worker wrote");
    done += got;
  }
  return text;
}

}  // namespace twinrun::workers
