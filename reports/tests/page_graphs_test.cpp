// The page's graphs are read back from their geometry alone, as a person reads them, and compared with report.json.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include <set>
#include <sstream>

#include <twinrun/reports/formats.hpp>
#include <twinrun/reports/json.hpp>

#include "samples.hpp"

namespace twinrun::reports {
namespace {

using testing::HasSubstr;
using Arrow = std::pair<std::string, std::string>;

struct Spot {
  double x = 0;
  double y = 0;
};

struct Box {
  std::string label;
  Spot least;
  Spot most;

  /// Whether it meets a horizontal or vertical line, when grown by `margin`.
  bool meets(Spot one, Spot other, double margin) const {
    return std::max(one.x, other.x) >= least.x - margin && std::min(one.x, other.x) <= most.x + margin &&
           std::max(one.y, other.y) >= least.y - margin && std::min(one.y, other.y) <= most.y + margin;
  }
};

struct SeenGraph {
  std::map<Arrow, std::string> labels;
  std::set<Arrow> arrows;
  std::set<Arrow> red;
  double width = 0;
};

std::vector<Box> boxes_in(pugi::xml_node svg) {
  std::vector<Box> boxes;
  for (const pugi::xpath_node& node : svg.select_nodes("g[starts-with(@class, 'node')]")) {
    const auto size = [&](const char* name) { return node.node().child("rect").attribute(name).as_double(); };
    Box& box =
        boxes.emplace_back("", Spot{size("x"), size("y")}, Spot{size("x") + size("width"), size("y") + size("height")});
    for (const pugi::xml_node& line : node.node().children("text")) box.label += line.text().get();
  }
  return boxes;
}

SeenGraph graph_on(const std::string& page) {
  const std::size_t start = page.find(R"(<svg class="graph")");
  pugi::xml_document document;
  EXPECT_TRUE(document.load_string((page.substr(start, page.find("</svg>", start) - start) + "</svg>").c_str()));
  const pugi::xml_node svg = document.child("svg");
  const std::vector<Box> boxes = boxes_in(svg);
  const auto label_at = [&](Spot spot) {
    const auto box = std::ranges::find_if(boxes, [&](const Box& one) { return one.meets(spot, spot, 1); });
    return box == boxes.end() ? "nothing" : box->label;
  };
  SeenGraph seen{.width = svg.attribute("width").as_double()};
  for (const pugi::xpath_node& edge : svg.select_nodes("g[starts-with(@class, 'edge')]")) {
    std::vector<Spot> route;
    std::istringstream path(edge.node().child("path").attribute("d").value());
    for (Spot spot; path.ignore(1) >> spot.x >> spot.y;) route.push_back(spot);
    const Arrow arrow(label_at(route.front()), label_at(route.back()));
    for (std::size_t at = 1; at < route.size(); ++at) {
      for (const Box& box : boxes) {
        EXPECT_FALSE(box.meets(route[at - 1], route[at], -2)) << box.label << " hides an edge from " << arrow.first;
      }
    }
    EXPECT_TRUE(seen.arrows.insert(arrow).second) << "two edges from " << arrow.first << " to " << arrow.second;
    seen.labels[arrow] = edge.node().child("text").text().get();
    if (std::string_view(edge.node().attribute("class").value()).contains("cycle")) seen.red.insert(arrow);
  }
  return seen;
}

Report report_of_waits(std::vector<trace::Waiting> waiting, trace::Labels labels = {}) {
  Failure failure{.verdict = Verdict::deadlock, .scenario = "stuck"};
  failure.execution = {.outcome = {Verdict::deadlock}, .waiting = std::move(waiting), .labels = std::move(labels)};
  return {.scenarios = {{.name = "stuck", .failures = {failure}}}};
}

/// Who waits for what in report.json, but for the tasks in `left_out`.
std::set<Arrow> stored_waits(const Report& report, const std::set<std::string>& left_out = {}) {
  const nlohmann::json execution =
      nlohmann::json::parse(write_report(report))["scenarios"][0]["failures"][0]["execution"];
  const auto label = [&](const std::string& name) { return execution["labels"].value(name, name); };
  std::set<Arrow> arrows;
  for (const nlohmann::json& wait : execution["waiting"]) {
    const std::string task = label(wait["task"]);
    if (left_out.contains(task)) continue;
    for (const nlohmann::json& object : wait["objects"]) arrows.emplace(task, label(object));
    for (const nlohmann::json& holder : wait["holders"]) {
      arrows.emplace(wait["objects"].empty() ? task : label(wait["objects"][0]), label(holder));
    }
  }
  return arrows;
}

/// A parent and `bystanders` tasks, which are listed first, and a ring of `size` tasks whose labels begin alike.
Report ring_report(std::size_t size, std::size_t bystanders) {
  const auto task = [&](std::size_t at) { return trace::child_name("main", at % size + 1); };
  const auto lock = [&](std::size_t at) { return trace::object_name("main", at % size + 1); };
  std::vector<trace::Waiting> waiting = {{"main", trace::Op::end_scope, {}, {task(0), task(1)}}};
  trace::Labels labels;
  for (std::size_t at = 0; at < bystanders; ++at) {
    const std::string name = "idler " + std::to_string(at);
    waiting.push_back(at % 2 == 0 ? trace::Waiting{name, trace::Op::select, {"jobs", "quit"}}
                                  : trace::Waiting{name, trace::Op::lock, {lock(3)}, {task(3)}});
  }
  for (std::size_t at = 0; at < size; ++at) {
    waiting.push_back({task(at), trace::Op::lock, {lock(at + 1)}, {task(at + 1)}});
    labels[task(at)] = "transfer_money_between_the_accounts_" + std::to_string(at);
    labels[lock(at)] = "lock_of_the_balance_of_account_" + std::to_string(at) + "_in_the_ledger_of_customers";
  }
  return report_of_waits(waiting, labels);
}

TEST(WaitForGraph, HasEveryStoredWaitOfALongRingAndFitsAPhone) {
  const Report report = ring_report(40, 30);
  const std::string page = to_html(report);
  const SeenGraph seen = graph_on(page);
  EXPECT_EQ(seen.arrows, stored_waits(report, {"main"}));
  EXPECT_EQ(seen.red, stored_waits(ring_report(40, 0), {"main"}));
  EXPECT_LE(seen.width, 344);
  EXPECT_THAT(page, HasSubstr("40 tasks are on a cycle of waits, drawn in red. The graph leaves out main."));
}

TEST(WaitForGraph, KeepsTheCycleAndSaysWhatItLeavesOut) {
  const std::string page = to_html(ring_report(160, 500));
  EXPECT_EQ(graph_on(page).red, stored_waits(ring_report(160, 0), {"main"}));
  EXPECT_THAT(page, HasSubstr("The graph leaves out 501 tasks."));
}

TEST(WaitForGraph, FollowsACycleThroughAScopeAndThroughOneOfSeveralReaders) {
  using enum trace::Op;
  const Report report = report_of_waits({{"main", end_scope, {}, {"idler", "writer"}},
                                         {"idler", recv, {"jobs"}},
                                         {"writer", lock, {"table"}, {"idler", "main"}},
                                         {"greedy", lock, {"own"}, {"greedy"}}});
  const SeenGraph seen = graph_on(to_html(report));
  EXPECT_EQ(seen.arrows, stored_waits(report));
  EXPECT_EQ(seen.red,
            (std::set<Arrow>{
                {"main", "writer"}, {"writer", "table"}, {"table", "main"}, {"greedy", "own"}, {"own", "greedy"}}));
}

TEST(StateMachine, HasEveryStoredTransitionWithItsCountAndFitsAPhone) {
  Report report{.transitions = {{"idle", "ready", 1},
                                {"ready", "running", 2},
                                {"running", "ready", 3},
                                {"running", "dead", 4},
                                {"dead", "idle", 5}}};
  for (const char* state : {"waiting", "suspended", "migrating"}) {
    report.transitions.push_back({"running", state, report.transitions.size() + 1});
    report.transitions.push_back({state, "ready", report.transitions.size() + 1});
  }
  std::map<Arrow, std::string> stored;
  const nlohmann::json json = nlohmann::json::parse(write_report(report));
  for (const nlohmann::json& edge : json["transitions"]) {
    stored[{edge["from"].get<std::string>(), edge["to"].get<std::string>()}] = edge["count"].dump();
  }
  const SeenGraph seen = graph_on(to_html(report));
  EXPECT_EQ(seen.labels, stored);
  EXPECT_LE(seen.width, 344);

  report.transitions.push_back({"waiting", "dead", 7});
  EXPECT_THAT(to_html(report), HasSubstr("Not drawn: waiting → dead, taken 7 times."));
}

}  // namespace
}  // namespace twinrun::reports
