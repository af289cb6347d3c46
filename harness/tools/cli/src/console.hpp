// Results go to standard output; progress, notes and errors to standard error.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include <twinrun/reports/json.hpp>
#include <twinrun/reports/terminal.hpp>

namespace twinrun::cli {

class Console {
 public:
  Console();

  void use_json(bool json) { json_ = json; }
  bool uses_json() const { return json_; }

  template <class Result>
  void show(const Result& result) {
    write(json_ ? reports::to_json(result) + '\n' : reports::to_text(result, output_style()));
  }
  /// Throws std::system_error if standard output does not take it.
  void write(std::string_view text);

  void note(std::string_view line);
  void explain(const reports::Failure& failure);
  /// With --json, and nothing shown yet, standard output gets it too.
  void error(std::string_view message);

  /// A bar on a terminal, and an occasional line elsewhere. `share` runs from 0 to 1.
  void progress(double share, std::string_view text);
  void end_progress();

 private:
  static reports::Style output_style();
  void write_error(std::string_view text) const;

  /// A copy of standard error, through which a worker can show progress though its own is captured.
  int errors_;
  bool draws_;
  bool json_ = false;
  bool has_written_ = false;
  unsigned bar_width_ = 0;  ///< 0 while none is shown.
  std::chrono::steady_clock::time_point last_progress_ = std::chrono::steady_clock::now();
};

}  // namespace twinrun::cli
