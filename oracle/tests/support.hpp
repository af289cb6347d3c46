#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include <twinrun/oracle/language.hpp>
#include <twinrun/trace/execution.hpp>

namespace twinrun::oracle {

inline std::set<std::filesystem::path> corpus_files(const std::string& folder) {
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(TWINRUN_SOURCE_DIR "/corpus/" + folder)) {
    if (entry.path().extension() == ".twin") files.insert(entry.path());
  }
  EXPECT_FALSE(files.empty());
  return files;
}

inline Scenario corpus_case(const std::string& name) { return load(TWINRUN_SOURCE_DIR "/corpus/" + name + ".twin"); }

/// Events as a trace spells them, separated by semicolons. No value may hold a space.
inline trace::Trace events_of(const std::string& text) {
  trace::Trace events;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line, ';');) {
    trace::Event event;
    std::string op;
    std::string status;
    std::istringstream(line) >> event.task >> op >> event.object >> event.value >> status;
    if (op.ends_with(']')) event.choice = std::stoull(op.substr(op.find('[') + 1));
    event.op = trace::parse_op(op.substr(0, op.find('['))).value();
    event.status = trace::parse_status(status).value();
    if (event.object == "-") event.object.clear();
    if (event.value == "-") event.value.clear();
    events.push_back(event);
  }
  return events;
}

inline std::string repeated(const std::string& text, std::size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

}  // namespace twinrun::oracle
