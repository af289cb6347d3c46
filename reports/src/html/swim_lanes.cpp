#include <fmt/format.h>

#include "../text.hpp"
#include "pictures.hpp"

namespace twinrun::reports {
namespace {

constexpr double row_height = 27;
constexpr double box_height = 21;
constexpr double lane_gap = 14;
constexpr std::size_t widest_box_text = 36;

std::string line_tag(const trace::Place& place) { return place.line == 0 ? "" : fmt::format(" :{}", place.line); }

std::string stuck_text(const StoryWait& wait) {
  return "stuck: " + (wait.objects.empty() ? wait.action : fmt::format("{}({})", wait.action, joined(wait.objects)));
}

class Lanes {
 public:
  explicit Lanes(const Story& story) : story_(story), lanes_(story.tasks.size()) {
    for (std::size_t task = 0; task < lanes_.size(); ++task) make_room(task, story.tasks[task], {});
    for (const StoryStep& step : story.steps) make_room(step.task, step.text, step.place);
    for (const StoryWait& wait : story.waits) make_room(wait.lane, stuck_text(wait), wait.place);
    width_ = 16 + glyph_width * fmt::formatted_size("{}", story.steps.back().number);
    gutter_ = width_ - 10;
    for (Lane& lane : lanes_) {
      lane.centre = width_ + lane.width / 2;
      width_ += lane.width + lane_gap;
    }
  }

  std::string draw(std::string_view extra) && {
    for (std::size_t task = 0; task < lanes_.size(); ++task) box(task, "head", story_.tasks[task], {});
    y_ += 6;
    for (const StoryStep& step : story_.steps) draw_step(step);
    if (!story_.waits.empty()) y_ += row_height + 6;
    for (const StoryWait& wait : story_.waits) {
      lanes_[wait.lane].blocked = true;
      box(wait.lane, "stuck", stuck_text(wait), wait.place);
    }
    const double height = y_ + row_height / 2 + 4;
    std::string columns;
    for (const Lane& lane : lanes_) {
      columns += fmt::format(R"(<rect class="lane" x="{:.0f}" y="0" width="{:.0f}" height="{:.0f}"/>)",
                             lane.centre - lane.width / 2 - 4, lane.width + 8, height);
    }
    return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" class="twinrun lanes" role="img" )"
                       R"(aria-label="The schedule" viewBox="0 0 {0:.0f} {1:.0f}" width="{0:.0f}">{2}{3}{4}{5}</svg>)",
                       width_, height, extra, columns, lines_, boxes_);
  }

 private:
  struct Lane {
    double centre = 0;
    double width = 0;
    double last_y = 0;
    bool blocked = false;
  };

  void make_room(std::size_t task, const std::string& text, const trace::Place& place) {
    const std::size_t letters = std::min(width_of(text), widest_box_text) + line_tag(place).size();
    lanes_[task].width = std::max(lanes_[task].width, letters * glyph_width + 16);
  }

  void box(std::size_t task, std::string_view look, const std::string& text, const trace::Place& place) {
    Lane& lane = lanes_[task];
    if (lane.blocked && lane.last_y != 0) {
      lines_ += fmt::format(R"(<path class="asleep" d="M{:.0f} {:.0f}V{:.0f}"/>)", lane.centre, lane.last_y, y_);
    }
    lane.last_y = look == "head" ? 0 : y_;
    const double left = lane.centre - lane.width / 2;
    boxes_ += fmt::format(
        R"(<g class="step {}" data-line="{}"><title>{}</title><rect x="{:.0f}" y="{:.0f}" width="{:.0f}" height="{}"/>)"
        R"(<text x="{:.0f}" y="{:.0f}">{}</text><text class="where" x="{:.0f}" y="{:.0f}">{}</text></g>)",
        look, place.line, markup_escaped(clipped(text, 400)), left, y_ - box_height / 2, lane.width, box_height,
        left + 8, y_ + 4, markup_escaped(clipped(text, widest_box_text)), left + lane.width - 6, y_ + 4,
        line_tag(place));
  }

  /// Along the cause's row, then down the lane of the task that it set going.
  void arrow(std::size_t cause, const StoryStep& step) {
    const Lane& from = lanes_[story_.steps[cause].task];
    const double x = lanes_[step.task].centre;
    if (from.centre == x) return;
    const Point tip{x, y_ - box_height / 2};
    lines_ += fmt::format(R"(<g class="edge {}"><path d="M{:.0f} {:.0f}H{:.0f}V{:.0f}"/>{}</g>)",
                          step.kind == StoryStep::Kind::wakes ? "wakes" : "spawns", from.centre, rows_[cause], x, tip.y,
                          arrowhead({x, rows_[cause]}, tip));
  }

  void draw_step(const StoryStep& step) {
    constexpr auto looks = std::to_array<std::string_view>({"", "blocks", "wakes", "fails"});
    if (step.skipped_before != 0) {
      y_ += row_height;
      boxes_ += fmt::format(R"(<text class="gap" x="{:.0f}" y="{:.0f}">⋮ {}</text>)", gutter_ + 18, y_ + 4,
                            counted(step.skipped_before, "more step"));
    }
    y_ += row_height;
    rows_.push_back(y_);
    boxes_ += fmt::format(R"(<text class="where" x="{:.0f}" y="{:.0f}">{}</text>)", gutter_, y_ + 4, step.number);
    box(step.task, step.rejected ? "stuck" : looks.at(static_cast<std::size_t>(step.kind)), step.text, step.place);
    if (step.cause) arrow(*step.cause, step);
    lanes_[step.task].blocked = step.kind == StoryStep::Kind::blocks;
  }

  const Story& story_;
  std::vector<Lane> lanes_;
  std::vector<double> rows_;  ///< The height of each step drawn so far.
  double gutter_ = 0;
  double width_ = 0;
  double y_ = 15;
  std::string lines_;
  std::string boxes_;
};

}  // namespace

std::string swim_lanes(const Story& story, std::string_view extra) {
  if (story.steps.empty()) return R"(<svg xmlns="http://www.w3.org/2000/svg" width="0" height="0"/>)";
  return Lanes(story).draw(extra);
}

}  // namespace twinrun::reports
