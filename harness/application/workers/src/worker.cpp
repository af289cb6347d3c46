#include "worker.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "processes.hpp"

namespace twinrun::workers {
namespace {

constexpr std::size_t most_written_bytes = 1 << 30;

/// A fork has only the thread that made it, so a lock that another thread held would stay held for ever.
void require_one_thread() {
  std::error_code ignored;
  if (std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task", ignored)) >
      1 + TWINRUN_TOOL_THREADS) {
    throw std::logic_error("a worker can be forked only from a process with one thread");
  }
}

std::vector<std::string> environment_with(const std::vector<std::string>& variables) {
  std::vector<std::string> environment;
  for (char* const* entry = environ; *entry != nullptr; ++entry) environment.emplace_back(*entry);
  for (const std::string& variable : variables) {
    const std::string prefix = variable.substr(0, variable.find('=')) + '=';
    std::erase_if(environment, [&](const std::string& entry) { return entry.starts_with(prefix); });
    if (variable.contains('=')) environment.push_back(variable);
  }
  return environment;
}

}  // namespace

void Worker::Unmap::operator()(Shared* shared) const { munmap(shared, sizeof(Shared)); }

Worker::Worker(const Assignment& job, const Signals& signals) : patience_(job.patience) {
  void* memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot map memory for a worker");
  shared_.reset(new (memory) Shared);
  process_ = std::visit([&](const auto& work) { return start(work, signals); }, job.work);
  watchdog_.emplace(process_);
}

Worker::~Worker() { stop(); }

pid_t Worker::fork_child(const Signals& signals) const {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a worker process");
  if (child > 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(EXIT_FAILURE);  // It died before the line above.
  signals.unblock();
  dup2(errors_.descriptor(), STDERR_FILENO);
  return 0;
}

pid_t Worker::start(const ForkedCall& function, const Signals& signals) {
  require_one_thread();
  std::fflush(nullptr);  // Or the child would write the same buffered text again.
  if (const pid_t child = fork_child(signals)) return child;
  try {
    shared_->returned = output_.append(function(shared_->heartbeat));
  } catch (const std::exception& error) {
    shared_->threw = output_.append(error.what());
  } catch (...) {
    shared_->threw = output_.append("an exception of unknown type");
  }
  std::fflush(nullptr);
  _exit(EXIT_SUCCESS);  // The parent's destructors and exit handlers are not ours to run.
}

pid_t Worker::start(const ChildProgram& command, const Signals& signals) {
  // The caller may have threads, so everything is allocated before the fork.
  program_ = command.words.at(0);
  std::vector<std::string> words = command.words;
  std::vector<std::string> variables = command.variables;
  if (!command.request.empty()) {
    request_size_ = command.request.size() + 1;
    if (!channel_.emplace().append(command.request + '\n'))
      throw std::system_error(errno, std::generic_category(), "cannot pass a program its request");
    variables.push_back(fmt::format("TWINRUN_CHANNEL={}", channel_->descriptor()));
  }
  std::vector<std::string> environment = environment_with(variables);
  const std::vector<char*> word_pointers = pointers_to(words);
  const std::vector<char*> environment_pointers = pointers_to(environment);
  const MemoryFile input;
  if (!input.append(command.input) || lseek(input.descriptor(), 0, SEEK_SET) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot pass a program its input");
  if (const pid_t child = fork_child(signals)) return child;
  // The command and Python ignore these, and that would outlast the exec.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_DFL);
  dup2(input.descriptor(), STDIN_FILENO);
  dup2(output_.descriptor(), STDOUT_FILENO);
  if (channel_) fcntl(channel_->descriptor(), F_SETFD, 0);
  execve(word_pointers.front(), word_pointers.data(), environment_pointers.data());
  shared_->exec_error = errno;
  _exit(EXIT_FAILURE);
}

void Worker::stop() {
  if (process_ == 0) return;
  kill(process_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(process_, nullptr, 0));
  process_ = 0;
}

std::optional<Ended> Worker::poll() {
  if (int status = 0; waitpid(process_, &status, WNOHANG) == process_) {
    process_ = 0;
    return ending(status);
  }
  const bool floods = output_.size() + errors_.size() > most_written_bytes;
  const std::uint64_t beats = channel_ ? channel_->size() : shared_->heartbeat.beats();
  if (!floods && watchdog_->silence(beats) <= patience_) return std::nullopt;
  stop();
  return ending(Ended::How::hung, floods ? "wrote more than 1 GiB and did not end"
                                         : fmt::format("made no progress for {:g} s", patience_.count()));
}

Ended Worker::ending(Ended::How how, std::string cause) const {
  return {.how = how,
          .output = how == Ended::How::finished ? output_.last(output_.size()) : "",
          .cause = std::move(cause),
          .errors = errors_.last(kept_error_bytes),
          .activity = shared_->heartbeat.activity(),
          .took = std::chrono::steady_clock::now() - started_,
          .answers = channel_ ? channel_->last(channel_->size() - request_size_) : ""};
}

Ended Worker::ending(int wait_status) const {
  using enum Ended::How;
  if (WIFSIGNALED(wait_status)) {
    const int signal = WTERMSIG(wait_status);
    return ending(comes_from_outside(signal) ? killed : crashed,
                  fmt::format("was ended by signal {} ({})", signal, strsignal(signal)));
  }
  if (shared_->exec_error != 0) {
    return ending(threw, fmt::format("cannot run {}: {}", program_, std::strerror(shared_->exec_error)));
  }
  if (shared_->threw) return ending(threw, output_.last(output_.size()));
  // A sanitizer that has found something changes the status, even after the function has returned.
  const int status = WEXITSTATUS(wait_status);
  const bool is_sound = !program_.empty() || (shared_->returned && status == EXIT_SUCCESS);
  Ended ended = is_sound ? ending(finished, "") : ending(crashed, fmt::format("exited with status {}", status));
  ended.exit_status = status;
  return ended;
}

}  // namespace twinrun::workers
