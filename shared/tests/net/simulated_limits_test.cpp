// A search with the default conditions finds what Linux does to a careless program, and passes the careful one.
#include "searching.hpp"

namespace twinrun::test {
namespace {

using ::testing::ElementsAre;

template <class F>
Verdict verdict_of(F body) {
  return explore({.runs = 100}, body).verdict;
}

TEST(SimulatedLimits, ClosingWithUnreadInputCanCutTheReply) {
  const auto exchange = [](std::size_t length, bool lingers) {
    return verdict_of([=] {
      const auto [client, server] = connected();
      must(client.write_all("never read"));
      must(server.write_all(std::string(length, 'x')));
      if (lingers) {
        must(server.shutdown_write());
        must(client.shutdown_write());
        read_to_end(server);
      }
      server.close();
      read_text(client, length);
    });
  };
  EXPECT_EQ(exchange(200'000, false), Verdict::panic);
  EXPECT_EQ(exchange(200'000, true), Verdict::pass);
  EXPECT_EQ(exchange(1000, false), Verdict::pass);
}

TEST(SimulatedLimits, AByteAfterTheCloseCanCutTheReply) {
  const auto results = every_result(calm, [] {
    const auto [client, server] = connected();
    for (const char* piece : {"a", "b", "c"}) must(server.write_all(piece));
    server.close();
    must(client.write_all("?"));
    std::string reply(4, '.');
    const std::error_code ending = code_of(client.read_exact(reply));
    return reply + (ending == std::errc::connection_reset ? "reset" : outcome_of(ending));
  });
  EXPECT_THAT(results, ElementsAre("a...reset", "ab..reset", "abc.closed", "abc.reset"));
}

TEST(SimulatedLimits, AFloodOfDatagramsCanLoseAsManyAsOnLinux) {
  const auto flood = [] {
    const auto sender = must(net::UdpSocket::bind("127.0.0.1", 0));
    const auto receiver = must(net::UdpSocket::bind("127.0.0.1", 0));
    std::string datagram = "x";
    for (int sent = 0; sent < 400; ++sent) must(sender.send_to(datagram, receiver.local_address()));
    for (int kept = 0; kept <= 256; ++kept) must(timeout(1s, [&] { return receiver.recv_from(datagram); }));
  };
  EXPECT_EQ(verdict_of(flood), Verdict::panic);
}

TEST(SimulatedLimits, SmallWritesFillAUnixSocket) {
  const auto write_unread = [](int writes, std::size_t buffer_size = net::Conditions().buffer_size) {
    return verdict_of([=] {
      net::simulate({.buffer_size = buffer_size});
      const auto [left, right] = must(UnixStream::pair());
      for (int write = 0; write < writes; ++write) must(left.write_all("a short line\n"));
    });
  };
  EXPECT_EQ(write_unread(278), Verdict::pass);
  EXPECT_EQ(write_unread(279), Verdict::deadlock);
  EXPECT_EQ(write_unread(279, 1 << 20), Verdict::pass);
}

TEST(SimulatedLimits, AFullUnixSocketWakesItsWriterOnlyWhenMostIsRead) {
  const auto read_then_join = [](std::size_t count) {
    return verdict_of([=] {
      const auto ends = must(UnixStream::pair());
      for (int write = 0; write < 278; ++write) must(ends.first.write_all("x"));
      scope([&](Scope& tasks) {
        tasks.spawn([&] { must(ends.first.write_all("x")); });
        read_text(ends.second, count);
      });
    });
  };
  EXPECT_EQ(read_then_join(208), Verdict::deadlock);
  EXPECT_EQ(read_then_join(209), Verdict::pass);
}

TEST(SimulatedLimits, SmallDatagramsFillASocket) {
  const auto send_then_receive = [](int count) {
    return verdict_of([=] {
      const UdpSocket socket = must(UdpSocket::bind("127.0.0.1", 0));
      for (int sent = 0; sent < count; ++sent) must(socket.send_to("x", socket.local_address()));
      for (int received = 0; received < count; ++received) must(socket.recv_from(std::span<char>()));
    });
  };
  EXPECT_EQ(send_then_receive(256), Verdict::pass);
  EXPECT_EQ(send_then_receive(257), Verdict::deadlock);
}

TEST(SimulatedLimits, AConnectWaitsForRoomInTheBacklog) {
  const auto connect_while = [](int waiting, void (*act)(const UnixListener&)) {
    return every_result(calm, [=] {
      const UnixListener listener = must(UnixListener::bind("@door"));
      for (int client = 0; client < waiting; ++client) must(UnixStream::connect("@door"));
      return scope([&](Scope& tasks) {
        auto client = tasks.spawn([] { return code_of(timeout(2s, [] { return UnixStream::connect("@door"); })); });
        std::ignore = sleep(1s);
        act(listener);
        return outcome_of(client.join());
      });
    });
  };
  EXPECT_THAT(connect_while(4096, [](const UnixListener&) {}), ElementsAre("ok"));
  EXPECT_THAT(connect_while(4097, [](const UnixListener&) {}), ElementsAre("ok", "timed out"));
  EXPECT_THAT(connect_while(4097, [](const UnixListener& door) { std::ignore = door.accept(); }), ElementsAre("ok"));
  EXPECT_THAT(connect_while(4097, [](const UnixListener& door) { door.close(); }),
              ElementsAre("Connection refused", "ok"));
}

TEST(SimulatedLimits, ASecondShutdownMayFindNoConnection) {
  const auto results = every_result(calm, [] {
    const auto [client, server] = connected();
    for (const TcpStream* end : {&client, &client, &server}) must(end->shutdown_write());
    return outcome_of(code_of(client.shutdown_write()));
  });
  EXPECT_THAT(results, ElementsAre(make_error_code(std::errc::not_connected).message(), "ok"));
}

// Release 0.1.0 made this token. It has no answer to whether the reset cuts the reply.
TEST(SimulatedLimits, ATokenFromBeforeThemStillReplays) {
  const Finding finding = replay("tr1.panic.ccohv-0-lfls-mh34-1-0.aa_n0a5a_n0_n1a3.52z4", [] {
    const auto listener = must(TcpListener::bind("127.0.0.1", 0));
    const auto client = must(TcpStream::connect(listener.local_address()));
    const auto server = must(listener.accept());
    must(client.write_all("?"));
    for (const char* piece : {"a", "b"}) must(server.write_all(piece));
    server.close();
    std::string reply(2, ' ');
    require(must(client.read(reply)) == 2, "half a reply");
  });
  EXPECT_EQ(finding.verdict, Verdict::panic) << finding.report;
  EXPECT_THAT(finding.report, ::testing::HasSubstr("half a reply"));
}

}  // namespace
}  // namespace twinrun::test
