#pragma once

#include <filesystem>

namespace twinrun::application {

/// Where the command's companions are. A build tree is laid out like an installed one.
struct Installation {
  std::filesystem::path command;

  static Installation of_this_process();

  std::filesystem::path helper() const { return command.parent_path() / "twinrun-internals"; }
  std::filesystem::path corpus() const { return prefix() / "share/twinrun/corpus"; }
  std::filesystem::path programs() const { return prefix() / "libexec/twinrun"; }
  std::filesystem::path prefix() const { return command.parent_path().parent_path(); }
};

}  // namespace twinrun::application
