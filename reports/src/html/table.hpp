#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace twinrun::reports {

/// A <table> whose cells carry their column's heading, since on a narrow screen each row is shown as a paragraph.
class Table {
 public:
  struct Column {
    std::string_view heading;
    std::string_view look;  ///< A CSS class.
    std::string_view explanation;
  };

  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  /// Markup for each column.
  void add_row(const std::vector<std::string>& cells);
  /// Empty if it has no rows.
  std::string render() const;

 private:
  std::vector<Column> columns_;
  std::string rows_;
};

}  // namespace twinrun::reports
