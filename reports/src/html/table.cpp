#include "table.hpp"

#include <fmt/format.h>

namespace twinrun::reports {

void Table::add_row(const std::vector<std::string>& cells) {
  rows_ += "<tr>";
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    rows_ += fmt::format(R"(<td class="{}" data-heading="{}">{}</td>)", columns_[at].look, columns_[at].heading,
                         cells.at(at));
  }
  rows_ += "</tr>\n";
}

std::string Table::render() const {
  if (rows_.empty()) return "";
  std::string headings;
  for (const Column& column : columns_) {
    headings += fmt::format(R"(<th class="{}" title="{}">{}</th>)", column.look, column.explanation, column.heading);
  }
  return fmt::format("<table class=\"results\"><tr>{}</tr>\n{}</table>", headings, rows_);
}

}  // namespace twinrun::reports
