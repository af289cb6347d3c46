#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

#include <twinrun/workers/dialogue.hpp>

#include "processes.hpp"
#include "watchdog.hpp"

namespace twinrun::workers {

Dialogue::Dialogue(std::vector<std::string> words, std::string_view mark) : mark_(mark) {
  // The input is a socket, since a write to a pipe whose reader has crashed would raise SIGPIPE.
  std::array<int, 2> in{-1, -1};
  std::array<int, 2> out{-1, -1};
  const std::vector<char*> pointers = pointers_to(words);
  const bool is_open =
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, in.data()) == 0 && pipe2(out.data(), O_CLOEXEC) == 0;
  process_ = is_open ? fork() : -1;
  if (process_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(in[0], STDIN_FILENO);
    dup2(out[1], STDOUT_FILENO);
    dup2(out[1], STDERR_FILENO);
    execvp(pointers[0], pointers.data());
    perror(pointers[0]);
    _exit(EXIT_FAILURE);
  }
  const int error = errno;
  close(in[0]);
  close(out[1]);
  input_ = in[1];
  output_ = out[0];
  if (process_ > 0) return;
  close(input_);
  close(output_);
  throw std::system_error(error, std::generic_category(), "cannot start " + words.front());
}

Dialogue::~Dialogue() {
  if (process_ != 0) stop();
  close(input_);
  close(output_);
}

int Dialogue::stop() {
  int status = 0;
  kill(process_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(process_, &status, 0));
  process_ = 0;
  return status;
}

void Dialogue::say(const std::string& line) const {
  const std::string whole = line + '\n';
  send(input_, whole.data(), whole.size(), MSG_NOSIGNAL);
}

std::expected<std::string, Ended> Dialogue::listen(Seconds patience, Heartbeat& heartbeat) {
  Watchdog watchdog(process_);
  for (std::size_t start = heard_.find(mark_);; start = heard_.find(mark_)) {
    heartbeat.beat();
    if (start == std::string::npos) {
      heard_.erase(0, heard_.size() - std::min(heard_.size(), kept_error_bytes));
    } else if (const std::size_t end = heard_.find('\n', start); end != std::string::npos) {
      std::string answer = heard_.substr(start + mark_.size(), end - start - mark_.size());
      heard_.erase(0, end + 1);
      return answer;
    }
    if (watchdog.silence(0) > patience) {
      stop();
      return std::unexpected(ending(Ended::How::hung, fmt::format("gave no answer for {:g} s", patience.count())));
    }
    pollfd watched{.fd = output_, .events = POLLIN};
    if (poll(&watched, 1, static_cast<int>(1000 * watch_interval.count())) <= 0) continue;
    std::array<char, 1 << 16> bytes;
    const ssize_t count = TEMP_FAILURE_RETRY(read(output_, bytes.data(), bytes.size()));
    if (count <= 0) return std::unexpected(ending_by_itself());
    heard_.append(bytes.data(), count);
  }
}

Ended Dialogue::ending(Ended::How how, std::string cause) {
  return {.how = how, .cause = std::move(cause), .errors = std::move(heard_)};
}

// A process that is exiting closes its files once its status is fixed, so killing it now changes nothing.
Ended Dialogue::ending_by_itself() {
  const int status = stop();
  if (WIFEXITED(status)) return ending(Ended::How::crashed, fmt::format("exited with status {}", WEXITSTATUS(status)));
  const int signal = WTERMSIG(status);
  return ending(comes_from_outside(signal) ? Ended::How::killed : Ended::How::crashed,
                fmt::format("died of SIG{}", sigabbrev_np(signal)));
}

}  // namespace twinrun::workers
