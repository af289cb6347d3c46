#include <twinrun/application/errors.hpp>
#include <twinrun/lint/lint.hpp>

#include "commands.hpp"

namespace twinrun::cli {

int lint_command(const Arguments& arguments, Console& console) {
  lint::LintRequest request{.sources = arguments.paths};
  if (!arguments.build.empty()) request.build = arguments.build;
  const auto findings = lint::check(request);
  if (!findings) throw application::InputError(findings.error());
  if (console.uses_json()) {
    console.write(lint::to_json(*findings) + '\n');
  } else {
    for (const lint::Diagnostic& finding : *findings) console.write(reports::printable(lint::to_text(finding)) + '\n');
  }
  return findings->empty() ? all_held : failure_found;
}

}  // namespace twinrun::cli
