#include <twinrun/launch/execute.hpp>
#include <twinrun/launch/random_strategy.hpp>

#include "searching.hpp"

namespace twinrun::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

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

/// The values in the trace of `body`, for one kind of step.
template <class F>
std::vector<std::string> traced_values(trace::Op op, F body) {
  launch::RandomStrategy strategy(1);
  const auto ending = launch::execute(Runtime::p2, {.seeded = {.strategy = &strategy, .traced = true}}, body);
  std::vector<std::string> values;
  for (const trace::Event& event : ending.execution.events) {
    if (event.op == op) values.push_back(event.value);
  }
  return values;
}

TEST(Simulation, BindAndConnectShowTheirAddress) {
  const auto body = [] {
    net::simulate(calm);
    const TcpListener listener = must(TcpListener::bind("127.0.0.1", 0));
    const UdpSocket socket = must(UdpSocket::bind("::1", 53));
    std::ignore = UdpSocket::bind("::1", 53);
    const UnixListener local = must(UnixListener::bind("@two words"));
    must(TcpStream::connect(listener.local_address()));
    std::ignore = TcpStream::connect("127.0.0.2", 80);
    must(UnixStream::connect("@two words"));
  };
  EXPECT_THAT(traced_values(trace::Op::bind, body),
              ElementsAre(R"("127.0.0.1:32768")", R"("[::1]:53")", R"("[::1]:53: EADDRINUSE")", R"("@two words")"));
  EXPECT_THAT(traced_values(trace::Op::connect, body),
              ElementsAre(R"("127.0.0.1:32768")", R"("127.0.0.2:80: ECONNREFUSED")", R"("@two words")"));
}

TEST(Simulation, AReportCallsSocketsByTheirNames) {
  const auto body = [] {
    const Ends ends = connected();
    const TcpListener listener = must(TcpListener::bind("127.0.0.1", 0));
    const UdpSocket socket = must(UdpSocket::bind("127.0.0.1", 0));
    ends.server.set_name("session");
    ends.client.set_name("browser");
    listener.set_name("front door");
    socket.set_name("heartbeats");
    TcpStream().set_name("nothing");
    scope([&](Scope& tasks) {
      tasks.spawn([&] { std::ignore = read_a_byte(ends.client); });
      tasks.spawn([&] { std::ignore = listener.accept(); });
      std::ignore = socket.recv_from(std::span<char>());
    });
  };
  EXPECT_THAT(explore({.runs = 1}, body).report,
              ::testing::AllOf(HasSubstr("browser / session"), HasSubstr("front door"), HasSubstr("heartbeats")));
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
