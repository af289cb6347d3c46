#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include <twinrun/storage/files.hpp>

namespace twinrun::storage {
namespace {

namespace fs = std::filesystem;

std::error_code write_in_place(const fs::path& path, std::string_view contents) {
  std::ofstream file(path, std::ios::binary);
  file.write(contents.data(), static_cast<std::streamsize>(contents.size()));
  if (file) file.close();
  return {file ? 0 : errno, std::generic_category()};
}

/// The file has no name until it is whole, so a process that is killed meanwhile leaves nothing behind. Not every file
/// system can do that.
bool write_unnamed_and_link(const fs::path& path, std::string_view contents) {
  const int file =
      open(path.has_parent_path() ? path.parent_path().c_str() : ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (file < 0) return false;
  const std::string unnamed = fmt::format("/proc/self/fd/{}", file);
  const bool is_linked = !write_in_place(unnamed, contents) &&
                         linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
  close(file);
  return is_linked;
}

std::error_code write_by_renaming(const fs::path& path, std::string_view contents) {
  std::error_code error;
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), error);
  // Named for the thread, since several of Python's may save into one folder at once.
  const fs::path draft = path.parent_path() / fmt::format(".twinrun-{}.part", gettid());
  if (!error && !write_unnamed_and_link(draft, contents)) error = write_in_place(draft, contents);
  if (!error) fs::rename(draft, path, error);
  std::error_code ignored;
  if (error) fs::remove(draft, ignored);
  return error;
}

}  // namespace

std::string_view release() { return TWINRUN_RELEASE; }

void write_file(const fs::path& path, std::string_view contents) {
  // Renaming would replace a link or a device, such as /dev/stdout, where the user meant to write to it.
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(path, ignored);
  const bool is_special = fs::exists(status) && !fs::is_regular_file(status);
  if (const std::error_code error = is_special ? write_in_place(path, contents) : write_by_renaming(path, contents)) {
    throw std::system_error(error, "cannot write " + path.string());
  }
}

std::string read_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string contents;
  // Stopping at a zero byte keeps a device or a disk image from filling the memory.
  if (std::getline(file, contents, '\0').good()) throw InputError(path.string() + " is not a text file");
  if (!file.eof()) throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  return contents;
}

}  // namespace twinrun::storage
