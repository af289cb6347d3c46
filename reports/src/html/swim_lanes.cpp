#include <fmt/format.h>

#include "../text.hpp"
#include "pictures.hpp"
#include "schedule_rows.hpp"
#include "source_listing.hpp"

namespace twinrun::reports {
namespace {

constexpr double names_height = 28;
constexpr double row_height = 27;
constexpr double remark_height = 17;
constexpr double box_height = 21;
constexpr double lane_gap = 14;
constexpr std::size_t widest_box_text = 44;
constexpr std::size_t widest_full_text = 400;
constexpr std::size_t most_lanes_shown_first = 8;
/// What a card has room for. Lanes beyond that would be out of view, and might be those that matter.
constexpr double widest_lanes_shown_first = 1110;
constexpr std::size_t most_listed_rows = 250;

class Lanes {
 public:
  explicit Lanes(const Story& story) : rows_(schedule_rows(story)), lanes_(story.tasks.size()) {
    for (std::size_t task = 0; task < lanes_.size(); ++task) make_room({.task = task, .text = story.tasks[task]});
    for (const ScheduleRow& row : rows_) {
      make_room(row);
      gutter_ = std::max(gutter_, 6 + glyph_width * row.number.size());
    }
    width_ = gutter_ + 10;
    for (std::size_t task = 0; Lane & lane : lanes_) {
      lane.centre = width_ + lane.width / 2;
      width_ += lane.width + lane_gap;
      names_ += box({.task = task, .text = story.tasks[task], .look = "head"}, names_height / 2);
      ++task;
    }
    for (const ScheduleRow& row : rows_) draw_row(row);
  }

  double width() const { return width_; }

  std::string whole(std::string_view extra) const {
    return svg("twinrun lanes", 0, bottom(), std::string(extra) + names_ + steps());
  }

  std::string in_pane() const {
    return fmt::format(R"(<div class="pane schedule">{}{}</div>)", svg("names", 0, names_height, names_),
                       svg("lanes", names_height, bottom(), steps()));
  }

 private:
  struct Lane {
    double centre = 0;
    double width = 0;
    double last_y = 0;
    bool blocked = false;
  };

  double bottom() const { return y_ + row_height / 2 + 4; }

  std::string svg(std::string_view look, double top, double end, std::string_view shapes) const {
    return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" class="{0}" role="img" aria-label="The schedule" )"
                       R"(viewBox="0 {1:.0f} {2:.0f} {3:.0f}" width="{2:.0f}" height="{3:.0f}">{4}</svg>)",
                       look, top, width_, end - top, shapes);
  }

  std::string steps() const {
    std::string columns;
    for (const Lane& lane : lanes_) {
      columns += fmt::format(R"(<rect class="lane" x="{:.0f}" y="{}" width="{:.0f}" height="{:.0f}"/>)",
                             lane.centre - lane.width / 2 - 4, names_height, lane.width + 8, bottom() - names_height);
    }
    return columns + lines_ + boxes_;
  }

  void make_room(const ScheduleRow& row) {
    const std::size_t letters = std::min(width_of(row.text), widest_box_text) + 1 + width_of(row.where);
    lanes_[row.task].width = std::max(lanes_[row.task].width, letters * glyph_width + 16);
  }

  std::string box(const ScheduleRow& row, double y) const {
    const Lane& lane = lanes_[row.task];
    const double left = lane.centre - lane.width / 2;
    return fmt::format(
        R"(<g class="step {}" {}><title>{}</title><rect x="{:.0f}" y="{:.0f}" width="{:.0f}" height="{}"/>)"
        R"(<text x="{:.0f}" y="{:.0f}">{}</text><text class="where" x="{:.0f}" y="{:.0f}">{}</text></g>)",
        row.look, place_attributes(row.place), markup_escaped(clipped(row.text, widest_full_text)), left,
        y - box_height / 2, lane.width, box_height, left + 8, y + 4,
        markup_escaped(abridged(row.text, widest_box_text)), left + lane.width - 6, y + 4, markup_escaped(row.where));
  }

  /// Along the cause's row, then down the lane of the task that it set going.
  void draw_arrow(std::size_t cause, const ScheduleRow& row) {
    const double from = lanes_[rows_[cause].task].centre;
    const double to = lanes_[row.task].centre;
    if (from == to) return;
    lines_ += fmt::format(R"(<g class="edge {}">{}</g>)", row.look.starts_with("wakes") ? "wakes" : "spawns",
                          arrow_along({{from, heights_[cause]}, {to, heights_[cause]}, {to, y_ - box_height / 2}}));
  }

  void draw_remark(const std::string& text) {
    if (text.empty()) return;
    y_ += remark_height;
    boxes_ +=
        fmt::format(R"(<text class="gap" x="{:.0f}" y="{:.0f}">{}</text>)", gutter_ + 18, y_ + 8, markup_escaped(text));
    width_ = std::max(width_, gutter_ + 18 + width_of(text) * glyph_width);
  }

  /// A bracket from the first row of a repeat to the remark below its last.
  void draw_bracket(std::size_t rows) {
    const double top = heights_[heights_.size() - std::min(rows, heights_.size())] - box_height / 2;
    boxes_ += fmt::format(R"(<path class="bracket" d="M{:.0f} {:.0f}h-4V{:.0f}h10"/>)", gutter_ + 8, top, y_ + 4);
  }

  void draw_row(const ScheduleRow& row) {
    draw_remark(row.before);
    if (!row.is_wait || !rows_[heights_.size() - 1].is_wait) y_ += row_height + (row.is_wait ? 6 : 0);
    heights_.push_back(y_);
    Lane& lane = lanes_[row.task];
    if ((lane.blocked || row.is_wait) && lane.last_y != 0) {
      lines_ += fmt::format(R"(<path class="asleep" d="M{:.0f} {:.0f}V{:.0f}"/>)", lane.centre, lane.last_y, y_);
    }
    lane.last_y = y_;
    lane.blocked = row.blocks;
    boxes_ += fmt::format(R"(<text class="where" x="{:.0f}" y="{:.0f}">{}</text>)", gutter_, y_ + 4, row.number);
    boxes_ += box(row, y_);
    if (row.cause) draw_arrow(*row.cause, row);
    draw_remark(row.after);
    if (row.round != 0) draw_bracket(row.round);
  }

  const std::vector<ScheduleRow> rows_;  ///< The first is not a wait.
  std::vector<Lane> lanes_;
  std::vector<double> heights_;  ///< Of each row drawn so far.
  double gutter_ = 0;
  double width_ = 0;
  double y_ = 18;
  std::string names_;
  std::string lines_;
  std::string boxes_;
};

std::string listed_rows(const Story& story) {
  const std::vector<ScheduleRow> rows = schedule_rows(story);
  std::string html;
  for (const ScheduleRow& row : std::span(rows).first(std::min(rows.size(), most_listed_rows))) {
    if (!row.before.empty()) html += R"(<li class="gap">)" + markup_escaped(row.before) + "</li>";
    html += fmt::format(R"(<li class="{}" {}><span class="where">{}</span><div><b>{}</b> {}</div>)"
                        R"(<span class="where">{}</span></li>)",
                        row.look, place_attributes(row.place), row.number, markup_escaped(story.tasks[row.task]),
                        markup_escaped(clipped(row.text, widest_full_text)), markup_escaped(row.where));
    if (!row.after.empty()) html += R"(<li class="gap">)" + markup_escaped(row.after) + "</li>";
  }
  if (rows.size() <= most_listed_rows) return html;
  return html + fmt::format(R"(<li class="gap">⋮ {}</li>)", counted(rows.size() - most_listed_rows, "more task"));
}

}  // namespace

std::string swim_lanes(const Story& story, std::string_view extra) {
  if (story.steps.empty()) return R"(<svg xmlns="http://www.w3.org/2000/svg" width="0" height="0"/>)";
  return Lanes(story).whole(extra);
}

std::string schedule(const Story& story) {
  if (story.steps.empty()) return "";
  std::string html;
  for (const std::string& sentence : story.switches) html += "<p>* " + markup_escaped(sentence) + "</p>";
  const Lanes lanes(story);
  if (story.tasks.size() <= most_lanes_shown_first && lanes.width() <= widest_lanes_shown_first) {
    return html + fmt::format(R"(<ol class="listed pane narrow">{}</ol>{})", listed_rows(story), lanes.in_pane());
  }
  return html + fmt::format(R"(<ol class="listed pane">{}</ol><details><summary>The same in {}</summary>{}</details>)",
                            listed_rows(story), counted(story.tasks.size(), "lane"), lanes.in_pane());
}

}  // namespace twinrun::reports
