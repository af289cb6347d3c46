#include <twinrun/gate/baseline.hpp>
#include <twinrun/gate/merge.hpp>
#include <twinrun/storage/report_folder.hpp>

#include "commands.hpp"

namespace twinrun::cli {

int merge_command(const Arguments& arguments, Console& console) {
  const storage::ReportFolder out(arguments.out, arguments.paths);
  reports::Report report = gate::merge(arguments.paths, arguments.out);
  if (!arguments.baseline.empty())
    report.changes = gate::changes_since(storage::load_baseline(arguments.baseline), report);
  out.write(report);
  console.show(report);
  console.note("Report: " + (arguments.out / "index.html").string());
  return exit_status_of(report);
}

}  // namespace twinrun::cli
