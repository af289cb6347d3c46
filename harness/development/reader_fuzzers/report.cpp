// Reads a report, writes it, reads that again, and renders it.
#include <twinrun/reports/formats.hpp>
#include <twinrun/reports/json.hpp>

#include "target.hpp"

void twinrun::fuzzers::try_input(std::string_view input) {
  const bool is_report = reports::read_report(input).has_value();
  // Hardly any mutation keeps the checksum right, so the fields are also read without it.
  const auto report = reports::from_json<reports::Report>(input);
  require(report || !is_report, "a report's fields can be read");
  if (!report) return;

  const auto again = reports::read_report(write_report(*report));
  require(again && to_json(*again) == to_json(*report), "a written report reads back as the same");
  require(!to_html(*report).empty() && !to_junit(*report).empty() && !to_markdown(*report).empty(),
          "every format shows something");
}
