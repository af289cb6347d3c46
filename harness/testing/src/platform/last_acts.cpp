#include "last_acts.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include <twinrun/platform/process.hpp>

namespace twinrun::detail {
namespace {

struct ProcessStart {
  pid_t process = getpid();
  std::filesystem::path folder;
  cpu_set_t cpus{};
  sigset_t blocked{};

  ProcessStart() {
    std::error_code ignored;
    folder = std::filesystem::current_path(ignored);
    sched_getaffinity(0, sizeof cpus, &cpus);
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  }
};
const ProcessStart process_start;

}  // namespace

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, text.data(), text.size()));
    if (written <= 0) return false;
    text.remove_prefix(written);
  }
  return true;
}

int KeptFile::create(std::string_view suffix) {
  constexpr std::string_view stem = "/twinrun-XXXXXX";
  const char* wanted = std::getenv("TMPDIR");
  for (const std::string_view folder : {wanted != nullptr ? wanted : "", "/tmp", "."}) {
    // The path goes into a command as it is, so it must need no quotes.
    const bool is_plain = std::ranges::all_of(folder, [](char letter) {
      return (letter >= '-' && letter <= '9') || letter == '_' || ((letter | ' ') >= 'a' && (letter | ' ') <= 'z');
    });
    if (folder.empty() || !is_plain || folder.size() + stem.size() + suffix.size() >= path_.size()) continue;
    char* end = path_.data();
    for (const std::string_view piece : {folder, stem, suffix}) end = std::ranges::copy(piece, end).out;
    *end = '\0';
    if (const int made = mkstemps(path_.data(), static_cast<int>(suffix.size())); made >= 0) return made;
  }
  return -1;
}

KeptFile::~KeptFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void BufferedWriter::append(std::string_view text) {
  for (const char letter : text) {
    if (buffered_ == buffer_.size()) flush();
    buffer_[buffered_++] = letter;
  }
}

bool BufferedWriter::flush() {
  is_whole_ = is_whole_ && write_all(descriptor_, {buffer_.data(), buffered_});
  buffered_ = 0;
  return is_whole_;
}

std::string_view KeptFile::finish() {
  if (descriptor_ < 0) return "";
  if (writer_.flush()) return path_.data();
  unlink(path_.data());
  return "";
}

void call_at_exit(void (*act)(int status)) {
  static void (*const kept)(int) = act;
  on_exit([](int status, void*) { kept(status); }, nullptr);
}

void end_process_after(std::chrono::seconds delay) {
  sigset_t only{};
  sigaddset(&only, SIGALRM);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::signal(SIGALRM, SIG_DFL);
  alarm(delay.count());
}

void call_off_end_of_process() { alarm(0); }

void start_again(const std::vector<std::string>& more_arguments, const std::vector<std::string>& variables) {
  std::error_code error;
  const std::filesystem::path program = program_path();
  std::filesystem::current_path(process_start.folder, error);
  if (error) return;
  for (const std::string& variable : variables) {
    const std::size_t equals = variable.find('=');
    const std::string name = variable.substr(0, equals);
    equals == std::string::npos ? unsetenv(name.c_str()) : setenv(name.c_str(), variable.c_str() + equals + 1, 1);
  }
  std::vector<std::string> words = command_line();
  words.insert(words.end(), more_arguments.begin(), more_arguments.end());
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);

  // These three would outlast the exec.
  alarm(0);
  sched_setaffinity(0, sizeof process_start.cpus, &process_start.cpus);
  pthread_sigmask(SIG_SETMASK, &process_start.blocked, nullptr);
  execv(program.c_str(), pointers.data());
}

std::filesystem::path program_path() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

bool is_first_process() { return getpid() == process_start.process; }

}  // namespace twinrun::detail
