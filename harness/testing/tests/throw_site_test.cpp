#include <gmock/gmock.h>

#include <array>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include <twinrun/testing.hpp>

namespace throw_site_test {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::Not;
using twinrun::Scope;

unsigned marked_line = 0;

/// Gives its argument, and marks the line as the one that the report must name.
template <class T>
T here(T value, twinrun::Location where = {}) {
  marked_line = where.line;
  return value;
}

void fail() { throw std::runtime_error(here("boom")); }

void throw_and_catch() {
  try {
    twinrun::scope([](Scope& tasks) { tasks.spawn([] { throw std::logic_error("caught"); }); });
  } catch (const std::logic_error&) {
    twinrun::yield();
  }
}

/// On both runtimes, and in a replay.
template <class F>
void expect_marked_line(F body) {
  const twinrun::Finding found = twinrun::check({}, body);
  const auto names_line = HasSubstr("\n  at " __FILE__ ":" + std::to_string(marked_line) + "\n");
  EXPECT_EQ(found.verdict, twinrun::Verdict::panic);
  EXPECT_THAT(found.report, names_line);
  EXPECT_THAT(found.report, Not(HasSubstr("Compile with -g")));
  EXPECT_THAT(twinrun::replay(found.replay, body).report, names_line);
}

TEST(ThrowSite, IsTheUsersLineWhoeverThrows) {
  expect_marked_line([] { fail(); });
  expect_marked_line([] { throw here(7); });
  expect_marked_line([] { std::ignore = std::vector<int>().at(here(1)); });
  expect_marked_line([] { twinrun::choose(here(0)); });
  expect_marked_line([] {
    const auto [sender, receiver] = twinrun::channel<int>(1);
    const twinrun::Result<int> nothing = receiver.try_recv();
    std::ignore = here(nothing).value();
  });
}

struct Question {
  using Answer = void;
};

TEST(ThrowSite, OutlastsTheLibrarysRethrows) {
  const auto in_child = [] { twinrun::scope([](Scope& tasks) { tasks.spawn(fail); }); };
  expect_marked_line([&] { twinrun::scope([&](Scope& tasks) { tasks.spawn(in_child).join(); }); });
  expect_marked_line([] { twinrun::scope([](Scope&) { fail(); }); });
  expect_marked_line([] { std::ignore = twinrun::timeout(1s, [] { return fail(), twinrun::Result<>(); }); });
  expect_marked_line([] { twinrun::serve<Question>([](Question) { fail(); }, [] { twinrun::perform(Question()); }); });
  expect_marked_line([] { twinrun::serve<Question>([](Question) {}, fail); });
  expect_marked_line([] { std::ignore = twinrun::parallel::map(std::array{1, 2}, [](int) { return fail(), 0; }); });
}

TEST(ThrowSite, OutlastsOtherExceptions) {
  expect_marked_line([] {
    struct Cleanup {
      ~Cleanup() { throw_and_catch(); }
    } const cleanup;
    throw_and_catch();
    fail();
  });
  expect_marked_line([] {
    try {
      twinrun::scope([](Scope& tasks) { tasks.spawn(fail); });
    } catch (...) {
      throw_and_catch();
      throw;
    }
  });
}

TEST(ThrowSite, KeepsNoExceptionAlive) {
  const auto alive = std::make_shared<int>();
  expect_marked_line([&] { throw here(alive); });
  EXPECT_EQ(alive.use_count(), 1);
}

std::string output_of(const std::string& program) {
  std::FILE* pipe = popen(("'" TEST_PROGRAMS "/" + program + "'").c_str(), "r");
  std::string text;
  for (std::array<char, 512> line{}; std::fgets(line.data(), line.size(), pipe);) text += line.data();
  EXPECT_EQ(pclose(pipe), 0);
  return text;
}

TEST(ThrowSite, IsFoundInOptimisedCodeWithAStaticLibrary) {
  const std::string reports = output_of("throws_statically");
  EXPECT_THAT(reports, HasSubstr("throws.cpp:16\n"));
  EXPECT_THAT(reports, HasSubstr("throws.cpp:8\n"));
  EXPECT_THAT(reports, Not(HasSubstr("Compile with -g")));
}

TEST(ThrowSite, WithoutDebugInformationIsTheLastOperationOrTheFunction) {
  const std::string reports = output_of("throws_without_lines");
  EXPECT_THAT(reports, HasSubstr("throws.cpp:16\n"));
  EXPECT_THAT(reports, HasSubstr("The line is that of the task's last operation. Compile with -g"));
  EXPECT_THAT(reports, HasSubstr("It was thrown in look_up("));
  EXPECT_THAT(reports, HasSubstr("throws.cpp:20. Compile with -g"));
}

}  // namespace
}  // namespace throw_site_test
