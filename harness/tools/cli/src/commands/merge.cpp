#include <twinrun/application/files.hpp>
#include <twinrun/gate/baseline.hpp>
#include <twinrun/gate/merge.hpp>

#include "commands.hpp"

namespace twinrun::cli {

int merge_command(const Arguments& arguments, Console& console) {
  reports::Report report = gate::merge(arguments.paths, arguments.out);
  if (!arguments.baseline.empty())
    report.changes = gate::changes_since(application::load_report(arguments.baseline), report);
  application::write_reports(report, arguments.out);
  console.show(report);
  console.note("Report: " + (arguments.out / "index.html").string());
  return exit_status_of(report);
}

}  // namespace twinrun::cli
