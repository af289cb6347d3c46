#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/files.hpp>
#include <twinrun/reports/formats.hpp>
#include <twinrun/reports/json.hpp>

namespace twinrun::application {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_file = 128 << 20;

std::error_code write_in_place(const fs::path& path, std::string_view contents) {
  std::ofstream file(path, std::ios::binary);
  file.write(contents.data(), static_cast<std::streamsize>(contents.size()));
  if (file) file.close();
  return {file ? 0 : errno, std::generic_category()};
}

std::error_code write_by_renaming(const fs::path& path, std::string_view contents) {
  std::error_code error;
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), error);
  // Named for the thread, since several of Python's may save into one folder at once.
  const fs::path draft = path.parent_path() / fmt::format(".twinrun-{}.part", gettid());
  if (!error) error = write_in_place(draft, contents);
  if (!error) fs::rename(draft, path, error);
  std::error_code ignored;
  if (error) fs::remove(draft, ignored);
  return error;
}

}  // namespace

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
  for (std::array<char, 1 << 16> block{}; file && contents.size() <= largest_file;) {
    contents.append(block.data(), file.read(block.data(), block.size()).gcount());
  }
  if (file) throw InputError(fmt::format("{} is larger than {} MiB", path.string(), largest_file >> 20));
  if (!file.eof()) throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  return contents;
}

ScratchFile::ScratchFile(const std::string& name, std::string_view contents) {
  std::string folder = fs::absolute(fs::temp_directory_path()) / "twinrun-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), "cannot make " + folder);
  path_ = fs::path(folder) / name;
  write_file(path_, contents);
}

ScratchFile::~ScratchFile() {
  std::error_code ignored;
  fs::remove_all(path_.parent_path(), ignored);
}

void write_reports(const reports::Report& report, const fs::path& folder) {
  write_file(folder / "report.json", reports::write_report(report));
  write_file(folder / "junit.xml", reports::to_junit(report));
  write_file(folder / "summary.md", reports::to_markdown(report));
  write_file(folder / "index.html", reports::to_html(report));
}

void withdraw_reports(const fs::path& folder, reports::Report unstarted) {
  unstarted.incomplete = "it did not start";
  if (std::error_code ignored; fs::exists(folder / "report.json", ignored)) write_reports(unstarted, folder);
}

reports::Report load_report(fs::path path) {
  if (std::error_code ignored; fs::is_directory(path, ignored)) path /= "report.json";
  auto report = reports::read_report(read_file(path));
  if (!report) throw InputError(fmt::format("cannot use the report {}: {}", path.string(), report.error()));
  return std::move(*report);
}

}  // namespace twinrun::application
