// What a process can still do once a run has crashed or hung in it.
#pragma once

#include <array>
#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace twinrun::detail {

/// Safe in a signal handler.
class BufferedWriter {
 public:
  explicit BufferedWriter(int descriptor) : descriptor_(descriptor) {}

  void append(std::string_view text);
  /// Whether all so far has been written.
  bool flush();

 private:
  int descriptor_;
  std::array<char, 2048> buffer_{};
  std::size_t buffered_ = 0;
  bool is_whole_ = true;
};

/// A new file in the folder for temporary files, or failing that in the current one. It is not removed. All of this is
/// safe in a signal handler.
class KeptFile {
 public:
  explicit KeptFile(std::string_view suffix) : descriptor_(create(suffix)) {}
  KeptFile(const KeptFile&) = delete;
  KeptFile& operator=(const KeptFile&) = delete;
  ~KeptFile();

  void append(std::string_view text) { writer_.append(text); }
  /// Writes what is left, and gives the path. That is empty if anything went wrong.
  std::string_view finish();

 private:
  int create(std::string_view suffix);

  std::array<char, 512> path_{};
  int descriptor_;
  BufferedWriter writer_{descriptor_};
};

/// Writes all of `text`, or says that it could not. Safe in a signal handler.
bool write_all(int descriptor, std::string_view text);

/// Has `exit` call `act` with its status. Call this once.
void call_at_exit(void (*act)(int status));

/// Kills the process after `delay`, in case what it does next never ends. Safe in a signal handler.
void end_process_after(std::chrono::seconds delay);
void call_off_end_of_process();

/// Replaces the process with a new start of the program, in the folder and on the CPUs that it first had, with these
/// arguments after its own. NAME=value sets a variable, and NAME alone removes one. Returns only if it cannot.
void start_again(const std::vector<std::string>& more_arguments, const std::vector<std::string>& variables);

std::filesystem::path program_path();

/// False in a child that the program has forked.
bool is_first_process();

}  // namespace twinrun::detail
