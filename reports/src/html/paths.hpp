// A page is read on other machines than the one that wrote it, so it shows no absolute path.
#pragma once

#include <string>
#include <string_view>

#include <twinrun/reports/failure.hpp>

namespace twinrun::reports {

/// `place`, with only the name of a file whose path is absolute.
trace::Place without_folders(trace::Place place);

/// A failure's files and command, as seen from the folder of the page.
struct FailureFiles {
  std::string saved;     ///< Its replay, or a generated scenario. Empty if the folder has none, and likewise below.
  std::string perfetto;  ///< Its whole trace.
  std::string smaller;   ///< A smaller scenario that fails alike.
  std::string command;   ///< To run where the gate ran. Empty if that needs the absolute path of `saved`.
  std::string command_in_folder;  ///< To run in the page's folder, wherever that has been moved.
};
/// `input` is the path by which the gate was given the failure's case, if that is a file.
FailureFiles files_of(const Failure& failure, std::string_view input);

/// A relative path as the value of an `href`.
std::string url_of(std::string_view path);

}  // namespace twinrun::reports
