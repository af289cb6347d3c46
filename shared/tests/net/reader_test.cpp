#include "support.hpp"

namespace twinrun::test {
namespace {

SUITE_ON_EVERY_RUNTIME(Reader);

TEST_P(Reader, GivesLinesAndPiecesHoweverTheyWereCut) {
  const std::string body = numbered_text(5000);
  run([&] {
    const auto [client, server] = connected();
    must(client.write_all("one\r\n\ntwo\rthree\n" + body + "\nrest"));
    client.close();
    net::Reader reader(server);
    EXPECT_EQ(must(reader.read_line()), "one");
    EXPECT_EQ(must(reader.read_line()), "");
    EXPECT_EQ(must(reader.read_line()), "two\rthree");
    EXPECT_EQ(must(reader.read_exact(3000)), body.substr(0, 3000));
    EXPECT_EQ(must(reader.read_line()), body.substr(3000));
    EXPECT_EQ(code_of(reader.read_line()), Error::closed);
    EXPECT_EQ(code_of(reader.read_exact(SIZE_MAX)), Error::closed);
    EXPECT_EQ(reader.buffered(), "rest");
  });
}

TEST_P(Reader, KeepsThePartOfALineThatAReadEndsWith) {
  constexpr std::size_t lines = 200;
  const auto line = [](std::size_t number) { return numbered_text(number * 37 % 300); };
  run([&] {
    const auto [client, server] = connected();
    std::string all;
    for (std::size_t number = 0; number < lines; ++number) all += line(number) + '\n';
    net::Reader reader(server);
    scope([&](Scope& tasks) {
      tasks.spawn([&] { must(client.write_all(all)); });
      for (std::size_t number = 0; number < lines; ++number) EXPECT_EQ(must(reader.read_line()), line(number));
    });
    EXPECT_EQ(reader.buffered(), "");
  });
}

TEST_P(Reader, AFailedCallTakesNothing) {
  run([] {
    const auto [client, server] = connected();
    net::Reader reader(server);
    must(client.write_all("sl"));
    EXPECT_EQ(code_of(timeout(5ms, [&] { return reader.read_line(); })), Error::timed_out);
    must(client.write_all("ow\r\nnext\n"));
    EXPECT_EQ(code_of(reader.read_line(3)), std::errc::message_size);
    EXPECT_EQ(must(reader.read_line(4)), "slow");
    scope([&](Scope& cancelled_scope) {
      cancelled_scope.cancel();
      EXPECT_EQ(code_of(reader.read_line()), Error::cancelled);
    });
    EXPECT_EQ(must(reader.read_line()), "next");
  });
}

}  // namespace
}  // namespace twinrun::test
