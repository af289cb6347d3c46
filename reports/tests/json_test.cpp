#include <gmock/gmock.h>

#include <fstream>
#include <sstream>

#include <twinrun/reports/json.hpp>
#include <twinrun/reports/terminal.hpp>

#include "samples.hpp"

namespace twinrun::reports {
namespace {

std::string replaced_all(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

TEST(Json, AReportComesBackAsItWas) {
  const Report report = red_report(hostile);
  const auto read = read_report(write_report(report));
  ASSERT_TRUE(read) << read.error();
  EXPECT_EQ(read->wave, replaced_all(hostile, "\xff\xc3", "\uFFFD\uFFFD"));
  const Report valid = red_report("é\n\"");
  EXPECT_EQ(to_text(read_report(write_report(valid)).value()), to_text(valid));
}

TEST(Json, PackingKeepsEveryByte) {
  const Report report = red_report(hostile);
  EXPECT_EQ(unpack<Report>(pack(report)).value().wave, hostile);
  EXPECT_EQ(pack(unpack<Report>(pack(report)).value()), pack(report));
}

TEST(Json, ABadReportIsRefusedWithItsCause) {
  const std::string good = write_report(green_report());
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "empty"},
      {good.substr(0, good.size() / 2), "cut off"},
      {replaced_all(good, "pipeline", "other"), "edited"},
      {replaced_all(good, "\"version\": 1", "\"version\": 2"), "version 2, from a newer twinrun"},
      {"<html>", "not JSON"},
      {"[1]", "not a twinrun report"},
      {"{}", "not a twinrun report"},
      {std::string(100'000, '['), "nests too deeply"}};
  for (const auto& [text, cause] : cases) {
    const auto read = read_report(text);
    ASSERT_FALSE(read) << cause;
    EXPECT_THAT(read.error(), testing::HasSubstr(cause));
  }
  EXPECT_FALSE(from_json<Failure>(R"({"verdict": "fine"})"));
  EXPECT_FALSE(from_json<Failure>(R"({"seed": -1})"));
}

TEST(Json, AReportMayBeSavedAgainByAnEditor) {
  const std::string saved = replaced_all(replaced_all(write_report(green_report()), "\n ", "\n\t"), "\n", "\r\n");
  EXPECT_TRUE(read_report("\xef\xbb\xbf" + saved));
}

TEST(Json, AVersionOneReportIsStillRead) {
  const std::ifstream file(TWINRUN_SOURCE_DIR "/reports/tests/report_v1.json");
  const auto read = read_report((std::ostringstream() << file.rdbuf()).str());
  ASSERT_TRUE(read) << read.error();
  EXPECT_EQ(to_text(*read), to_text(red_report("text")));
}

}  // namespace
}  // namespace twinrun::reports
