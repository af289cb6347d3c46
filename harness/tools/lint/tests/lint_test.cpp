#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include <twinrun/lint/lint.hpp>

namespace twinrun::lint {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

fs::path case_file(const char* name) { return fs::path(TWINRUN_SOURCE_DIR) / "harness/tools/lint/tests/cases" / name; }

std::string error_of(const LintRequest& request) {
  const auto findings = check(request);
  return findings ? "no error" : findings.error();
}

class Lint : public testing::Test {
 protected:
  Lint() {
    std::string name = testing::TempDir() + "lint: $(é) XXXXXX";
    folder = mkdtemp(name.data());
  }
  ~Lint() override { fs::remove_all(folder); }

  fs::path write(const char* name, std::string_view text) const {
    std::ofstream(folder / name) << text;
    return folder / name;
  }

  fs::path folder;
};

TEST_F(Lint, FlagsJustTheMarkedLinesAndNoneOfTheirTwins) {
  std::vector<std::string> marked;
  std::ifstream source(case_file("flagged.cpp"));
  unsigned number = 1;
  for (std::string line; std::getline(source, line); ++number) {
    if (const std::size_t mark = line.find("// E30"); mark != std::string::npos) {
      marked.push_back("flagged.cpp:" + std::to_string(number) + " " + line.substr(mark + 3));
    }
  }
  ASSERT_GT(marked.size(), 30);

  const auto findings = check({{case_file("flagged.cpp"), case_file("clean.cpp")}});
  ASSERT_TRUE(findings) << findings.error();
  std::vector<std::string> found;
  for (const Diagnostic& finding : *findings) {
    found.push_back(fs::path(finding.file).filename().string() + ":" + std::to_string(finding.line) + " " +
                    finding.code);
  }
  EXPECT_THAT(found, testing::UnorderedElementsAreArray(marked));
  EXPECT_THAT(findings->front().message, HasSubstr("captures 'count' as 'int &'"));
}

TEST_F(Lint, TakesFlagsFromACompilationDatabase) {
  const fs::path source = write("a b.cpp", "\xEF\xBB\xBF// é\r\n\r\n\tTYPE counter;");
  EXPECT_THAT(error_of({{source}}), AllOf(HasSubstr("does not compile"), HasSubstr("-p BUILD"), HasSubstr("TYPE")));
  EXPECT_THAT(error_of({{source}, folder}), HasSubstr("has no compile_commands.json"));

  write("compile_commands.json", R"([{"directory": ")" + folder.string() + R"(", "file": "a b.cpp",
      "arguments": ["c++", "-DTYPE=long", "-Werror", "-Wno-restrict", "-c", "a b.cpp"]}])");
  const auto findings = check({{source}, folder});
  ASSERT_TRUE(findings) << findings.error();
  ASSERT_EQ(findings->size(), 1);
  EXPECT_THAT(to_text(findings->front()),
              testing::StartsWith(source.string() + ":3:2: error: a mutable static of type 'long'"));

  // A header has no entry of its own, and borrows its neighbour's.
  const auto in_header = check({{write("a b.hpp", "inline TYPE counter;")}, folder});
  ASSERT_TRUE(in_header) << in_header.error();
  EXPECT_EQ(in_header->size(), 1);
}

TEST_F(Lint, PassesOverFlagsThatClangCannotUse) {
  const auto compile_with = [&](const std::string& flags) {
    write("compile_commands.json", R"([{"directory": ")" + folder.string() + R"(", "file": "a.cpp",
        "command": "g++ -std=gnu++23 )" +
                                       flags + R"( -o a.o -c a.cpp"}])");
  };
  const fs::path source =
      write("a.cpp", "template <class T> T next() { static T count; return ++count; } const int one = next<int>();");
  for (const char* flags : {"-fmodules-ts -fmodule-mapper=a.o.modmap -MD -fdeps-format=p1689r5 -x c++", "@a.o.modmap",
                            "-fanalyzer -fsanitize=bounds-strict -fdiagnostics-format=json"}) {
    compile_with(flags);
    const auto findings = check({{source}, folder});
    ASSERT_TRUE(findings) << findings.error();
    EXPECT_EQ(findings->size(), 1) << flags;
  }
  EXPECT_THAT(error_of({{write("a.cpp", "nonsense;")}, folder}),
              AllOf(HasSubstr("nonsense"), Not(HasSubstr("-fanalyzer"))));
  compile_with("@defines.rsp");
  EXPECT_THAT(error_of({{write("a.cpp", "")}, folder}), HasSubstr("defines.rsp"));
}

TEST_F(Lint, TakesTheNewestClangQueryOnThePath) {
  const auto install = [&](const char* name) {
    fs::permissions(write(name, "#!/bin/sh\nexit 1\n"), fs::perms::owner_all);
  };
  // The folder's own name has a colon, which PATH cannot hold.
  const fs::path link = testing::TempDir() + "lint-path-" + std::to_string(getpid());
  fs::create_directory_symlink(folder, link);
  const std::string path = std::getenv("PATH");
  setenv("PATH", ("/nonexistent:" + link.string()).c_str(), 1);
  const LintRequest request{{write("empty.cpp", "")}};

  install("clang-query-14");
  EXPECT_THAT(error_of(request), HasSubstr("install clang-tools-19"));
  for (const char* name : {"clang-query", "clang-query-19", "clang-query-22", "clang-query-100"}) {
    install(name);
    EXPECT_THAT(error_of(request), testing::StartsWith(name + std::string(" failed")));
  }
  setenv("PATH", path.c_str(), 1);
  fs::remove(link);
}

TEST_F(Lint, PassesOverWhatGoogleTestDefines) {
  const auto findings = check({{write("a_test.cpp", R"(#include <gtest/gtest.h>
      TEST(Plain, Test) { static int mine; }
      struct Each : testing::TestWithParam<int> {};
      TEST_P(Each, Test) {}
      INSTANTIATE_TEST_SUITE_P(Few, Each, testing::Values(1));
      template <class> struct Typed : testing::Test {};
      TYPED_TEST_SUITE(Typed, int);
      TYPED_TEST(Typed, Test) {})")}});
  ASSERT_TRUE(findings) << findings.error();
  ASSERT_EQ(findings->size(), 1) << to_json(*findings);
  EXPECT_THAT(findings->front().message, HasSubstr("a mutable static of type 'int'"));
}

TEST_F(Lint, NamesWhatIsMissing) {
  EXPECT_THAT(error_of({}), HasSubstr("no source"));
  EXPECT_THAT(error_of({{folder / "absent.cpp"}}), HasSubstr("absent.cpp: No such file"));
  EXPECT_THAT(error_of({{folder}}), HasSubstr("is a folder"));

  const std::string path = std::getenv("PATH");
  setenv("PATH", "/nonexistent", 1);
  EXPECT_THAT(error_of({{write("empty.cpp", "")}}), HasSubstr("install clang-tools-19"));
  setenv("PATH", path.c_str(), 1);
}

TEST_F(Lint, WritesJson) {
  EXPECT_EQ(to_json({}), R"({"ok":true,"findings":[]})");
  EXPECT_EQ(to_json({{"a\"b", 1, 2, "E3010", "x"}, {"c", 3, 4, "E3030", "y"}}),
            R"({"ok":false,"findings":[{"file":"a\"b","line":1,"column":2,"code":"E3010","message":"x"},)"
            R"({"file":"c","line":3,"column":4,"code":"E3030","message":"y"}]})");
}

}  // namespace
}  // namespace twinrun::lint
