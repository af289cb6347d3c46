#include "support.hpp"

namespace twinrun::oracle {
namespace {

std::string complaint(const std::string& text) {
  try {
    parse(text, "case.twin");
  } catch (const ScenarioError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Language, PrintingAndParsingGiveTheSameScenario) {
  for (const char* folder : {"semantics", "bugs"}) {
    for (const auto& file : corpus_files(folder)) {
      const Scenario scenario = load(file);
      EXPECT_TRUE(parse(print(scenario)) == scenario) << file;
    }
  }
}

TEST(Language, PrintsOnlyTheParenthesesThatMatter) {
  for (const std::string expression :
       {"1 - (2 - 3)", "1 - 2 - 3", "(1 + 2) * 3", "-(1)", "--1", "-(1 + 2)", "(not 1) == 0", "not 1 == 0",
        "(1 or 2) and 3", "-9223372036854775808", R"("a\n\"#\\")"}) {
    const std::string text = "fn main() { x = " + expression + " }\n";
    EXPECT_EQ(print(parse(text)), text);
  }
  EXPECT_FALSE(parse("fn main() { x = 1 }") == parse("fn main() { x = 2 }"));
}

TEST(Language, ReadsAFileAsPeopleSaveIt) {
  const Scenario clean = parse("fn main() {\n  größe = 1\n  print(\"süß 日本\", größe)\n}\n");
  for (const char* text : {
           "\xef\xbb\xbf"
           "fn main() {\n  größe = 1\n  print(\"süß 日本\", größe)\n}\n",
           "fn main() {\r\n  größe = 1\r\n  print(\"süß 日本\", größe)\r\n}\r\n",
           "fn main() {\r  größe = 1\r  print(\"süß 日本\", größe)\r}",
           "\n\n# “über”\nfn\tmain()\n{\n\tgröße = 1 # one\n\n\tprint(\"süß 日本\",\n\t\tgröße);\n} # end",
       }) {
    EXPECT_TRUE(parse(text) == clean) << text;
  }
}

TEST(Language, AnOperationsNameIsSpecialOnlyBeforeAParenthesis) {
  EXPECT_EQ(
      complaint("let lock = mutex()\nfn main() { timeout = 1; scope = 2; with(lock) { send = timeout + scope } }"),
      "accepted");
  const Scenario own = parse("fn serve(x) { }\nfn resume() { }\nfn main() { serve(1); resume() }");
  for (const Statement& statement : own.functions[own.main].body) EXPECT_EQ(statement.kind, Statement::Kind::call);
}

TEST(Language, PointsAtAMistake) {
  EXPECT_EQ(complaint("fn main() {\r\n\tprint(\"é\"); sned(1)\r\n}"),
            "case.twin:2:14: there is no function 'sned'; did you mean 'send'?\n"
            "  \tprint(\"é\"); sned(1)\n"
            "  \t            ^");
}

TEST(Language, RefusesWhatIsMalformed) {
  const auto in_main = [](const std::string& body) { return "let c = channel(1)\nfn main() {\n" + body + "\n}"; };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "1:1: there is no 'fn main()'"},
      {"fn main(x) { }", "'main' takes no parameters"},
      {"fn main() { }\nfn main() { }", "2:4: 'main' is declared twice"},
      {"fn main() {\n  yield()", "1:11: this '{' is never closed"},
      {"fn send() { }", "'send' is an operation"},
      {"fn f(ok) { }", "'ok' is a symbol"},
      {"let c = 1\nfn f(c) { }", "'c' is a constant"},
      {"let c = scope { return }", "'return' must stand in a function"},
      {"fn main() { }\nexpect dedlock", "did you mean 'deadlock'?"},
      {"fn main() { }\nexpect crash", "2:8: expected 'pass'"},
      {std::string("\xff\xfe"
                   "f\0n\0",
                   6),
       "UTF-16"},
      {std::string("f\0n\0", 4), "UTF-16"},
      {"fn main() { }\n# caf\xe9\n", "2:6: the text here is not UTF-8"},
      {in_main("print(“a”)"), "3:7: unexpected character U+201C"},
      {in_main("c = 1"), "3:1: 'c' is a constant"},
      {in_main("total = 1; print(totl)"), "3:18: 'totl' is never assigned; did you mean 'total'?"},
      {in_main("x = canceled"), "did you mean 'cancelled'?"},
      {in_main("send(c)"), "'send' takes 2 arguments, not 1"},
      {in_main("acquire(c, 1, 2)"), "'acquire' takes 1 or 2 arguments, not 3"},
      {in_main("main(1)"), "'main' takes 0 arguments, not 1"},
      {in_main("spawn main()"), "'spawn' must stand in a 'scope'"},
      {in_main("serve(\"e\", main) { }"), "must have one parameter"},
      {in_main("cancel()"), "'cancel()' must stand in a 'scope'"},
      {in_main("break"), "'break' must stand in a loop"},
      {in_main("x = 1 + recv(c)"), "a call cannot stand in an expression"},
      {in_main("x = catch 1"), "expected an operation"},
      {in_main("x = 1 y = 2"), "expected the end of the statement"},
      {in_main("x = 9223372036854775808"), "does not fit in 64 bits"},
      {in_main("x = 10ms"), "not a decimal integer"},
      {in_main("x = \"open"), "no closing"},
      {in_main(R"(x = "\q")"), "the only escapes"},
      {in_main("if 1 && 2 { }"), "did you mean 'and'?"},
      {in_main("x = 0; x += 1"), "3:10: there is no '+='; write 'x = x + 1'"},
      {in_main("x = 0; x++"), "there is no '++'"},
      {in_main("c.send(1)"), "as in 'send(c, v)'"},
      {in_main("x = [1]"), "there are no lists"},
      {"fn f(a: int) { }", "a name has no type"},
      {in_main("if true { }"), "a condition is 1 or 0"},
      {in_main("x = chan(1)"), "did you mean 'channel'?"},
      {in_main("with c { }"), "write 'with(...) { }'"},
      {in_main("scope { spawn { } }"), "write 'spawn f()'"},
      {in_main("for i in range(3) { }"), "expected bounds such as '0..n'"},
      {in_main("timout(1) { }"), "did you mean 'timeout'?"},
      {in_main("scop { }"), "did you mean 'scope'?"},
      {in_main("select { default { } default { } }"), "already has a 'default'"},
      {in_main("select { x = after(1) { } }"), "gives no value"},
      {in_main("perform(\"sleep\", 1)"), "performed by calling 'sleep'"},
  };
  for (const auto& [text, part] : cases) EXPECT_TRUE(complaint(text).contains(part)) << text << "\n" << complaint(text);
}

TEST(Language, EveryPrefixOfAFileIsReadOrRefused) {
  const std::string text = corpus_case("bugs/etcd_7492").source;
  std::size_t refused = 0;
  for (std::size_t size = 0; size < text.size(); ++size)
    refused += complaint(text.substr(0, size)) != "accepted" ? 1 : 0;
  EXPECT_GT(refused, text.size() / 2);
}

TEST(Language, SaysWhyAFileCannotBeRead) {
  for (const auto& [path, cause] : {std::pair{"/corpus/absent.twin", "No such file"}, {"/corpus", "Is a directory"}}) {
    try {
      load(std::string(TWINRUN_SOURCE_DIR) + path);
      ADD_FAILURE() << path;
    } catch (const ScenarioError& error) {
      EXPECT_TRUE(error.message.contains(cause)) << error.what();
    }
  }
}

}  // namespace
}  // namespace twinrun::oracle
