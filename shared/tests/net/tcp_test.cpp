// These run on loopback and, in the seeded configurations, on the simulation. So the two agree in all that is here.
#include <optional>
#include <vector>

#include "support.hpp"

namespace twinrun::test {
namespace {

static_assert(Send<TcpStream> && Send<TcpListener> && Send<UdpSocket> && Send<UnixStream> && Send<UnixListener>);
static_assert(Send<std::shared_ptr<TcpStream>> && Send<std::reference_wrapper<TcpListener>> && Send<Address>);
static_assert(!Send<net::Reader> && !std::is_copy_constructible_v<TcpStream>);

SUITE_ON_EVERY_RUNTIME(Tcp);

TEST_P(Tcp, CarriesALargeTextBothWaysAtOnce) {
  const std::string text = numbered_text(std::size_t{1} << 20);
  run([&] {
    Ends ends = connected();
    scope([&](Scope& tasks) {
      tasks.spawn([](TcpStream server) { echo_until_end(server); }, std::move(ends.server));
      tasks.spawn([&] {
        must(ends.client.write_all(text));
        must(ends.client.shutdown_write());
      });
      EXPECT_TRUE(read_to_end(ends.client) == text);
    });
  });
}

TEST_P(Tcp, ServesManyClientsFromSeveralAcceptors) {
  constexpr int clients = 24;
  run_scope([](Scope& servers) {
    const auto& listener = servers.make<TcpListener>(must(TcpListener::bind("127.0.0.1", 0)));
    for (int acceptor = 0; acceptor < 3; ++acceptor) {
      servers.spawn([&] {
        while (auto stream = listener.accept())
          servers.spawn([](TcpStream own) { echo_until_end(own); }, std::move(*stream));
      });
    }
    scope([&](Scope& callers) {
      for (int client = 0; client < clients; ++client) {
        callers.spawn([&listener, client] {
          const TcpStream stream = must(TcpStream::connect(listener.local_address()));
          for (int round = 0; round < 20; ++round) {
            const std::string message = std::to_string(client) + '/' + std::to_string(round);
            must(stream.write_all(message));
            EXPECT_EQ(read_text(stream, message.size()), message);
          }
        });
      }
    });
    listener.close();
  });
}

TEST_P(Tcp, EachEndKnowsBothAddresses) {
  const std::vector<std::string> hosts =
      has_ipv6() ? std::vector<std::string>{"127.0.0.1", "::1"} : std::vector<std::string>{"127.0.0.1"};
  run([&] {
    for (const std::string& host : hosts) {
      const auto [client, server] = connected(host);
      EXPECT_EQ(client.peer_address().host(), host);
      EXPECT_EQ(client.peer_address(), server.local_address());
      EXPECT_EQ(client.local_address(), server.peer_address());
      EXPECT_NE(client.local_address(), server.local_address());
      must(client.write_all("hello"));
      EXPECT_EQ(read_text(server, 5), "hello");
    }
  });
}

TEST_P(Tcp, FindsLocalhostByName) {
  run([] {
    EXPECT_THAT(must(net::resolve("localhost", 80)), ::testing::Contains(*Address::parse("127.0.0.1", 80)));
    EXPECT_EQ(connected("localhost").server.local_address().host(), "127.0.0.1");
    EXPECT_EQ(code_of(TcpListener::bind("", 0)), std::errc::invalid_argument);
    EXPECT_EQ(code_of(TcpStream::connect(std::string_view("localhost\0x", 11), 80)), std::errc::invalid_argument);
  });
}

TEST_P(Tcp, APortIsTakenUntilItsListenerCloses) {
  run([] {
    TcpListener listener = must(TcpListener::bind("127.0.0.1", 0));
    const Address address = listener.local_address();
    EXPECT_EQ(code_of(TcpListener::bind(address)), std::errc::address_in_use);
    EXPECT_EQ(code_of(TcpListener::bind("localhost", address.port())), std::errc::address_in_use);
    const TcpStream client = must(TcpStream::connect(address));
    must(listener.accept()).close();
    listener = {};
    EXPECT_EQ(code_of(TcpStream::connect(address)), std::errc::connection_refused);
    EXPECT_EQ(must(TcpListener::bind(address)).port(), address.port());
  });
}

TEST_P(Tcp, AHalfCloseLeavesTheOtherDirectionOpen) {
  run([] {
    const auto [client, server] = connected();
    must(client.write_all("question"));
    must(client.shutdown_write());
    EXPECT_EQ(code_of(client.write("more")), std::errc::broken_pipe);
    EXPECT_EQ(read_to_end(server), "question");
    EXPECT_EQ(must(read_a_byte(server)), 0U);
    must(server.write_all("answer"));
    server.close();
    EXPECT_EQ(read_to_end(client), "answer");
  });
}

TEST_P(Tcp, SeesAnEndThatCameTogetherWithTheLastData) {
  run([] {
    const auto [client, server] = connected();
    EXPECT_EQ(code_of(timeout(1ms, [&] { return read_a_byte(server); })), Error::timed_out);
    must(client.write_all("last"));
    client.close();
    let_others_block();
    EXPECT_EQ(read_to_end(server), "last");
  });
}

TEST_P(Tcp, ReadExactSaysHowFarItGot) {
  run([] {
    const auto [client, server] = connected();
    must(client.write_all("abc"));
    client.close();
    std::string buffer(5, '.');
    const net::TransferResult result = server.read_exact(buffer);
    ASSERT_EQ(code_of(result), Error::closed);
    EXPECT_EQ(result.error().transferred, 3U);
    EXPECT_EQ(buffer, "abc..");
    EXPECT_EQ(code_of(IoResult<>(result)), Error::closed);
  });
}

TEST_P(Tcp, WriteAllThatTimesOutSaysHowMuchThePeerWillGet) {
  const std::string data = flood();
  run([&] {
    const auto [client, server] = connected();
    const auto result = timeout(50ms, [&] { return client.write_all(data); });
    ASSERT_EQ(code_of(result), Error::timed_out);
    client.close();
    EXPECT_EQ(read_to_end(server).size(), result.error().transferred);
  });
}

TEST_P(Tcp, WritingToAClosedPeerIsAnErrorAndNoSignal) {
  run([] {
    const auto [client, server] = connected();
    server.close();
    EXPECT_EQ(must(read_a_byte(client)), 0U);
    IoResult<std::size_t> written = must(client.write("x"));
    while (written) written = client.write("x");
    EXPECT_EQ(code_of(written), std::errc::broken_pipe);
    EXPECT_EQ(code_of(client.write("x")), std::errc::broken_pipe);
  });
}

TEST_P(Tcp, ClosingWithUnreadDataResetsThePeer) {
  run([] {
    const auto [client, server] = connected();
    must(client.write_all("ab"));
    must(read_a_byte(server));
    server.close();
    EXPECT_EQ(code_of(read_a_byte(client)), std::errc::connection_reset);
    EXPECT_EQ(must(read_a_byte(client)), 0U);
    EXPECT_EQ(code_of(client.write("x")), std::errc::broken_pipe);
    EXPECT_EQ(code_of(client.shutdown_write()), std::errc::not_connected);
  });
}

TEST_P(Tcp, ClosingAListenerResetsItsBacklog) {
  run([] {
    const TcpListener listener = must(TcpListener::bind("127.0.0.1", 0));
    const TcpStream client = must(TcpStream::connect(listener.local_address()));
    let_others_block();
    listener.close();
    EXPECT_EQ(code_of(read_a_byte(client)), std::errc::connection_reset);
  });
}

TEST_P(Tcp, CloseWakesEveryWaiter) {
  const std::string data = flood();
  run([&] {
    const Ends ends = connected();
    const TcpListener listener = must(TcpListener::bind("127.0.0.1", 0));
    scope([&](Scope& tasks) {
      for (int copy = 0; copy < 2; ++copy) {
        tasks.spawn([&] { EXPECT_EQ(code_of(read_a_byte(ends.client)), Error::closed); });
        tasks.spawn([&] { EXPECT_EQ(code_of(ends.client.write_all(data)), Error::closed); });
        tasks.spawn([&] { EXPECT_EQ(code_of(listener.accept()), Error::closed); });
      }
      let_others_block();
      ends.client.close();
      listener.close();
      listener.close();
    });
    EXPECT_EQ(code_of(ends.client.shutdown_write()), Error::closed);
    EXPECT_EQ(code_of(ends.client.set_nodelay(false)), Error::closed);
    EXPECT_EQ(ends.client.native_handle(), -1);
  });
}

TEST_P(Tcp, CancellationEndsEveryWait) {
  const std::string data = flood();
  run([&] {
    const Ends ends = connected();
    const TcpListener listener = must(TcpListener::bind("127.0.0.1", 0));
    scope([&](Scope& tasks) {
      tasks.spawn([&] { EXPECT_EQ(code_of(read_a_byte(ends.client)), Error::cancelled); });
      tasks.spawn([&] { EXPECT_EQ(code_of(ends.client.write_all(data)), Error::cancelled); });
      tasks.spawn([&] { EXPECT_EQ(code_of(listener.accept()), Error::cancelled); });
      let_others_block();
      tasks.cancel();
    });
    EXPECT_EQ(code_of(timeout(1ms, [&] { return listener.accept(); })), Error::timed_out);
    must(ends.server.write_all("still usable"));
    EXPECT_EQ(read_text(ends.client, 12), "still usable");
  });
}

TEST_P(Tcp, ACancelledCallDoesNothingEvenIfItCouldFinish) {
  run([] {
    const Ends ends = connected();
    const TcpListener listener = must(TcpListener::bind("127.0.0.1", 0));
    const TcpStream waiting = must(TcpStream::connect(listener.local_address()));
    must(ends.client.write_all("kept"));
    scope([&](Scope& cancelled_scope) {
      cancelled_scope.cancel();
      EXPECT_EQ(code_of(read_a_byte(ends.server)), Error::cancelled);
      EXPECT_EQ(code_of(ends.client.write("lost")), Error::cancelled);
      EXPECT_EQ(code_of(ends.client.write_all("")), Error::cancelled);
      EXPECT_EQ(code_of(listener.accept()), Error::cancelled);
      EXPECT_EQ(code_of(TcpStream::connect(listener.local_address())), Error::cancelled);
      EXPECT_EQ(code_of(TcpListener::bind("127.0.0.1", 0)), Error::cancelled);
      EXPECT_EQ(code_of(net::resolve("localhost", 0)), Error::cancelled);
    });
    ends.client.close();
    EXPECT_EQ(read_to_end(ends.server), "kept");
    EXPECT_EQ(must(listener.accept()).peer_address(), waiting.local_address());
  });
}

TEST_P(Tcp, TimeoutsThatRaceWithDataLoseNone) {
  const std::string text = numbered_text(300);
  run([&] {
    const Ends ends = connected();
    scope([&](Scope& tasks) {
      tasks.spawn([&] {
        for (const char& letter : text) {
          must(ends.client.write_all({&letter, 1}));
          must(sleep(20us));
        }
      });
      std::string got(text.size(), '\0');
      for (std::size_t filled = 0, tries = 0; filled < got.size(); ++tries) {
        const auto result =
            timeout(10us * (1 + tries % 50), [&] { return ends.server.read_exact(std::span(got).subspan(filled)); });
        ASSERT_TRUE(result || result.error() == Error::timed_out);
        filled = result ? got.size() : filled + result.error().transferred;
      }
      EXPECT_EQ(got, text);
    });
  });
}

TEST_P(Tcp, EmptyBuffersAndEmptyHandles) {
  run([] {
    Ends ends = connected();
    EXPECT_EQ(must(ends.client.read(std::span<std::byte>())), 0U);
    EXPECT_EQ(must(ends.client.write("")), 0U);
    must(ends.client.read_exact(std::span<std::byte>()));
    ends.client = TcpStream();
    EXPECT_EQ(read_to_end(ends.server), "");
    EXPECT_EQ(code_of(read_a_byte(ends.client)), Error::closed);
    EXPECT_EQ(code_of(TcpListener().accept()), Error::closed);
  });
}

TEST_P(Tcp, ASocketMayBeDestroyedAfterItsRun) {
  const auto [listener, client] = run([] {
    TcpListener bound = must(TcpListener::bind("127.0.0.1", 0));
    TcpStream stream = must(TcpStream::connect(bound.local_address()));
    return std::pair(std::move(bound), std::move(stream));
  });
  EXPECT_THAT([&] { std::ignore = listener.accept(); }, throws("no twinrun task"));
}

}  // namespace
}  // namespace twinrun::test
