#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include <twinrun/reports/formats.hpp>
#include <twinrun/reports/terminal.hpp>

#include "samples.hpp"

namespace twinrun::reports {
namespace {

pugi::xml_document xml_of(const std::string& text) {
  pugi::xml_document document;
  EXPECT_TRUE(document.load_string(text.c_str())) << text;
  // pugixml lets through what stricter parsers refuse.
  EXPECT_EQ(text.find_first_of(std::string("\x1b\xff\0", 3)), std::string::npos);
  EXPECT_FALSE(text.contains("\uFFFF") || text.contains("]]>"));
  return document;
}

TEST(JUnit, CountsAndNamesItsCases) {
  const pugi::xml_document document = xml_of(to_junit(red_report(hostile)));
  const pugi::xml_node all = document.child("testsuites");
  EXPECT_EQ(all.attribute("tests").as_uint(), document.select_nodes("//testcase").size());
  EXPECT_EQ(all.attribute("failures").as_int(), 2);
  EXPECT_EQ(all.attribute("errors").as_int(), 1);
  const pugi::xml_node failure = document.select_node("//failure[@type='deadlock']").node();
  EXPECT_EQ(failure.parent().attribute("name").value(), printable(hostile));
  EXPECT_EQ(failure.text().get(), to_text(red_report(hostile).scenarios[1].failures[0]));
}

TEST(JUnit, EveryReasonIsInTheTextToo) {
  const Report report{.incomplete = "it was <stopped>",
                      .mutants = {.mutants = {{.name = "sly", .runs = 9}, {.name = "slow", .undecided = "no time"}}}};
  const pugi::xml_document document = xml_of(to_junit(report));
  EXPECT_STREQ(document.select_node("//*[@name='sly']/failure").node().text().get(), "survived after 9 runs");
  EXPECT_STREQ(document.select_node("//*[@name='slow']/error").node().text().get(), "undecided: no time");
  EXPECT_THAT(document.select_node("//*[@name='ran to its end']/error").node().text().get(),
              testing::HasSubstr("it was <stopped>"));
}

TEST(JUnit, AnEmptyOrUnfinishedGateIsNotGreen) {
  Report unfinished = green_report();
  unfinished.incomplete = "interrupted";
  EXPECT_FALSE(xml_of(to_junit(green_report())).select_node("//error|//failure"));
  EXPECT_TRUE(xml_of(to_junit(unfinished)).select_node("//error"));
  EXPECT_TRUE(xml_of(to_junit(Report{})).select_node("//error"));
}

TEST(Markdown, UsersTextIsOnlyEverInCodeThatItCannotClose) {
  std::string text = to_markdown(red_report(hostile));
  for (std::size_t open = 0; (open = text.find("````")) != std::string::npos;) {
    const std::size_t close = text.find("````", open + 4);
    ASSERT_NE(close, std::string::npos);
    text.erase(open, close + 4 - open);
  }
  EXPECT_THAT(text, testing::HasSubstr("| ❌ | scenarios | 1 failed, 1 passed, 1 of them proved | 100 |"));
  EXPECT_EQ(text.find_first_of("<[\x1b"), std::string::npos) << text;
}

TEST(Markdown, FitsInAComment) {
  Report report;
  report.scenarios.resize(300, sample_scenario("bank", CheckStatus::failed));
  EXPECT_LT(to_markdown(report).size(), 65'536U);
}

TEST(Html, UsersTextMakesNoElement) {
  std::string harmless = hostile;
  std::ranges::replace_if(harmless, [](char letter) { return std::string_view("<>\"'&").contains(letter); }, 'x');
  const std::string plain = to_html(red_report(harmless));
  const std::string page = to_html(red_report(hostile));
  for (const char letter : {'<', '>', '"'}) {
    EXPECT_EQ(std::ranges::count(page, letter), std::ranges::count(plain, letter)) << letter;
  }
}

TEST(Svg, HasALaneForEachTaskAndAnArrowForEachWakeUp) {
  const pugi::xml_document picture = xml_of(to_svg(red_report(hostile).scenarios[1].failures[0]));
  EXPECT_EQ(picture.select_nodes("//rect[@class='lane']").size(), 2U);
  EXPECT_EQ(picture.select_nodes("//g[@class='edge wakes']").size(), 1U);
  EXPECT_EQ(picture.select_nodes("//g[@class='step stuck']").size(), 2U);
}

TEST(Perfetto, HasATrackForEachTaskAndAFlowForEachWakeUp) {
  const auto trace = nlohmann::json::parse(to_perfetto(red_report(hostile).scenarios[1].failures[0].execution));
  std::vector<std::string> tracks;
  std::vector<std::tuple<std::string, int, int>> flow;
  for (const nlohmann::json& event : trace["traceEvents"]) {
    if (event["name"] == "thread_name") tracks.push_back(event["args"]["name"]);
    if (event["name"] == "wake") flow.emplace_back(event["ph"], event["tid"], event["ts"]);
  }
  EXPECT_THAT(tracks, testing::ElementsAre("main", printable(hostile)));
  EXPECT_THAT(flow, testing::ElementsAre(std::tuple("s", 2, 6001), std::tuple("f", 1, 7001)));
}

}  // namespace
}  // namespace twinrun::reports
