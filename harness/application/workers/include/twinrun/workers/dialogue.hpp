#pragma once

#include <sys/types.h>

#include <expected>
#include <string>
#include <string_view>
#include <vector>

#include <twinrun/workers/job.hpp>

namespace twinrun::workers {

/// Another program that answers line by line. Each of its answers begins with a mark, and whatever else it writes to
/// either stream is kept as its last words. It dies with this object, or with this process.
class Dialogue {
 public:
  /// The first word is looked for on the PATH, unless it has a slash. Throws std::system_error.
  Dialogue(std::vector<std::string> words, std::string_view mark);
  ~Dialogue();
  Dialogue(const Dialogue&) = delete;
  Dialogue& operator=(const Dialogue&) = delete;

  /// If the program has ended, the next `listen` says so.
  void say(const std::string& line) const;
  /// The next answer, or how the program crashed or hung. After that it is of no more use.
  std::expected<std::string, Ended> listen(Seconds patience, Heartbeat& heartbeat);

 private:
  /// Returns the status of `waitpid`.
  int stop();
  Ended ending(Ended::How how, std::string cause);
  Ended ending_by_itself();

  std::string mark_;
  pid_t process_ = 0;
  int input_ = -1;
  int output_ = -1;
  std::string heard_;  ///< Since its last answer.
};

}  // namespace twinrun::workers
