#include "pictures.hpp"

#include <fmt/format.h>

#include <cmath>

#include "../text.hpp"

namespace twinrun::reports {

std::string arrow_along(const std::vector<Point>& route) {
  std::string path;
  for (const Point& point : route) path += fmt::format("{}{:.0f} {:.0f}", path.empty() ? 'M' : 'L', point.x, point.y);
  const Point tip = route.back();
  const Point from = route[route.size() - 2];
  const double length = std::max(std::hypot(tip.x - from.x, tip.y - from.y), 1.0);
  const double dx = (tip.x - from.x) / length;
  const double dy = (tip.y - from.y) / length;
  return fmt::format(R"(<path d="{}"/><polygon points="{:.0f},{:.0f} {:.0f},{:.0f} {:.0f},{:.0f}"/>)", path, tip.x,
                     tip.y, tip.x - 8 * dx + 4 * dy, tip.y - 8 * dy - 4 * dx, tip.x - 8 * dx - 4 * dy,
                     tip.y - 8 * dy + 4 * dx);
}

std::string abridged(const std::string& text, std::size_t columns) {
  const std::size_t kept_at_end = columns / 2;
  if (width_of(text) <= columns) return text;
  std::size_t start = text.size();
  while (width_of(std::string_view(text).substr(start)) < kept_at_end) --start;
  return clipped(text, columns - kept_at_end) + text.substr(start);
}

}  // namespace twinrun::reports
