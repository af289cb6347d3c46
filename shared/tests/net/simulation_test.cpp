#include <set>

#include <twinrun/testing.hpp>

#include "support.hpp"

namespace twinrun::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const net::Conditions calm{.short_transfers = false, .delay = 0ms};

void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

/// What `body` returns in each of its schedules.
template <class F>
std::set<std::string> every_result(const net::Conditions& conditions, F body) {
  std::set<std::string> results;
  const Finding finding = explore({.runs = 100'000, .strategy = "exhaustive"}, [&] {
    net::simulate(conditions);
    std::string result = body();
    // The search cancels a run that it finds to repeat another.
    if (!cancelled()) results.insert(std::move(result));
  });
  EXPECT_TRUE(finding.exhausted) << finding.report;
  return results;
}

std::string outcome_of(const std::error_code& error) { return error ? error.message() : "ok"; }

void takes_one_read_for_one_message() {
  const auto [client, server] = connected();
  must(client.write_all("hello"));
  std::string buffer(16, '\0');
  require(must(server.read(buffer)) == 5, "half a message");
}

TEST(Simulation, FindsThatOneReadIsNotOneMessageAndReplaysIt) {
  const Finding finding = explore({.runs = 100}, takes_one_read_for_one_message);
  ASSERT_EQ(finding.verdict, Verdict::panic);
  EXPECT_THAT(finding.report, HasSubstr("half a message"));
  EXPECT_EQ(replay(finding.replay, takes_one_read_for_one_message).verdict, Verdict::panic);
}

TEST(Simulation, FindsAWriteWhoseCountIsIgnored) {
  const Finding finding = explore({.runs = 100}, [] {
    const auto [client, server] = connected();
    must(client.write("hello"));
    read_text(server, 5);
  });
  ASSERT_EQ(finding.verdict, Verdict::deadlock);
  EXPECT_THAT(finding.report, HasSubstr("connection"));
}

TEST(Simulation, TwoWritersThatNeverReadAreADeadlock) {
  const auto body = [] {
    net::simulate({.buffer_size = 4});
    const Ends ends = connected();
    scope([&](Scope& tasks) {
      tasks.spawn([&] { std::ignore = ends.client.write_all("too much"); });
      std::ignore = ends.server.write_all("too much");
    });
  };
  EXPECT_THAT([&] { run({.seed = 1}, body); }, throws<Deadlock>("waits in write for connection"));
}

TEST(Simulation, ReachesEveryWayToCutAMessage) {
  const auto results = every_result({.delay = 0ms}, [] {
    const auto [client, server] = connected();
    must(client.write_all("abc"));
    client.close();
    std::string pieces;
    std::string buffer(8, '\0');
    while (const std::size_t count = must(server.read(buffer))) pieces += buffer.substr(0, count) + '|';
    return pieces;
  });
  EXPECT_THAT(results, ElementsAre("abc|", "ab|c|", "a|bc|", "a|b|c|"));
}

// A search reverses only the steps whose footprints conflict, so each of these fails if an object goes untouched.
TEST(Simulation, ReachesEveryOrderOfConnectAcceptAndClose) {
  const auto results = every_result(calm, [] {
    const TcpListener listener = must(TcpListener::bind("127.0.0.1", 80));
    return scope([&](Scope& tasks) {
      auto client = tasks.spawn([] {
        const auto stream = TcpStream::connect("127.0.0.1", 80);
        return stream ? outcome_of(code_of(stream->write("x"))) : "refused";
      });
      auto acceptor = tasks.spawn([&] { return listener.accept(); });
      listener.close();
      const std::string connection = client.join();
      return connection + ", " + outcome_of(code_of(acceptor.join()));
    });
  });
  EXPECT_THAT(results, ElementsAre("Connection reset by peer, closed", "ok, closed", "ok, ok", "refused, closed"));
}

TEST(Simulation, ReachesEveryOrderOfDatagrams) {
  const auto results = every_result(calm, [] {
    const Address target = *Address::parse("127.0.0.1", 53);
    const UdpSocket first = must(UdpSocket::bind("127.0.0.1", 0));
    const UdpSocket second = must(UdpSocket::bind("127.0.0.1", 0));
    const UdpSocket receiver = scope([&](Scope& tasks) {
      tasks.spawn([&] { must(first.send_to("a", target)); });
      tasks.spawn([&] { must(second.send_to("b", target)); });
      return must(UdpSocket::bind(target));
    });
    must(first.send_to(".", target));
    std::string letters;
    for (std::string letter = " "; must(receiver.recv_from(letter)), letter != ".";) letters += letter;
    return letters;
  });
  EXPECT_THAT(results, ElementsAre("", "a", "ab", "b", "ba"));
}

TEST(Simulation, DelaysRaceOnlyWithShorterTimeouts) {
  const auto read_within = [](std::chrono::milliseconds patience) {
    return every_result({.delay = 10ms}, [=] {
      const auto [client, server] = connected();
      must(client.write_all("x"));
      return outcome_of(code_of(timeout(patience, [&] { return read_a_byte(server); })));
    });
  };
  EXPECT_THAT(read_within(9ms), ElementsAre("ok", "timed out"));
  EXPECT_THAT(read_within(11ms), ElementsAre("ok"));
}

TEST(Simulation, ResetsAndRefusalsComeOnlyOnRequest) {
  const auto talk = [] {
    const TcpListener listener = must(TcpListener::bind("127.0.0.1", 0));
    const auto client = TcpStream::connect(listener.local_address());
    if (!client) return outcome_of(client.error());
    if (const auto written = client->write("x"); !written) return "write: " + outcome_of(written.error());
    return "read: " + outcome_of(code_of(read_a_byte(must(listener.accept()))));
  };
  EXPECT_THAT(every_result({}, talk), ElementsAre("read: ok"));
  EXPECT_THAT(every_result({.refusals = true}, talk), ElementsAre("Connection refused", "read: ok"));
  EXPECT_THAT(every_result({.resets = true}, talk),
              ElementsAre("read: Connection reset by peer", "read: ok", "write: Connection reset by peer"));
}

TEST(Simulation, DatagramsAreLostDoubledAndReorderedOnRequest) {
  const auto results = every_result({.delay = 0ms, .datagram_faults = true}, [] {
    const UdpSocket socket = must(UdpSocket::bind("127.0.0.1", 0));
    for (const char* sent : {"a", "b"}) must(socket.send_to(sent, socket.local_address()));
    std::string letters;
    for (std::string letter = " "; timeout(1s, [&] { return socket.recv_from(letter); });) letters += letter;
    return letters;
  });
  EXPECT_THAT(results, ::testing::IsSupersetOf({"", "a", "b", "ab", "aab", "abb", "ba"}));
}

TEST(Simulation, HasManyHostsAndWildcards) {
  run({.seed = 3}, [] {
    net::simulate({.hosts = {{"left", "127.0.0.2"}, {"right", "127.0.0.3"}}});
    const TcpListener left = must(TcpListener::bind("left", 80));
    EXPECT_EQ(code_of(TcpStream::connect("right", 80)), std::errc::connection_refused);
    EXPECT_EQ(code_of(TcpStream::connect("middle", 80)), net::ResolveError::not_found);
    EXPECT_EQ(code_of(TcpListener::bind("0.0.0.0", 80)), std::errc::address_in_use);
    const TcpListener both_families = must(TcpListener::bind("::", 81));
    const TcpStream client = must(TcpStream::connect("right", 81));
    EXPECT_EQ(must(both_families.accept()).local_address().to_string(), "127.0.0.3:81");
    EXPECT_THROW(net::simulate({.hosts = {{"left", "right"}}}), std::invalid_argument);
    EXPECT_THROW(net::simulate({.buffer_size = 0}), std::invalid_argument);
  });
}

TEST(Simulation, BothRuntimesWriteTheSameTraceOfAHostileNetwork) {
  const Finding finding = check({.runs = 150, .racing_timers = true}, [] {
    net::simulate({.buffer_size = 8, .resets = true, .refusals = true});
    const TcpListener listener = must(TcpListener::bind("localhost", 0));
    scope([&](Scope& servers) {
      servers.spawn([&] {
        while (const auto stream = listener.accept()) {
          net::Reader reader(*stream);
          if (const auto line = reader.read_line()) std::ignore = stream->write_all(*line + '\n');
        }
      });
      scope([&](Scope& clients) {
        for (const std::string line : {"the first line", "the second"}) {
          clients.spawn([&listener, line] {
            const auto echoed = timeout(1s, [&]() -> IoResult<std::string> {
              const auto stream = TcpStream::connect("localhost", listener.port());
              if (!stream) return std::unexpected(stream.error());
              if (const auto sent = stream->write_all(line + '\n'); !sent) return std::unexpected(sent.error());
              return net::Reader(*stream).read_line();
            });
            require(!echoed || *echoed == line, "a wrong echo");
            print(echoed ? *echoed : echoed.error().message());
          });
        }
      });
      listener.close();
    });
  });
  EXPECT_EQ(finding.verdict, Verdict::pass) << finding.report;
}

}  // namespace
}  // namespace twinrun::test
