#include "support.hpp"

namespace twinrun::test {
namespace {

SUITE_ON_EVERY_RUNTIME(Udp);

TEST_P(Udp, KeepsBoundariesAndNamesTheSender) {
  const char* host = has_ipv6() ? "::1" : "127.0.0.1";
  run([&] {
    for (const char* family : {"127.0.0.1", host}) {
      const UdpSocket sender = must(UdpSocket::bind(family, 0));
      const UdpSocket receiver = must(UdpSocket::bind(family, 0));
      for (const std::string_view sent : {"one", "", "four", "too long"}) {
        must(sender.send_to(sent, receiver.local_address()));
        std::string buffer(4, '\0');
        const net::Received got = must(receiver.recv_from(buffer));
        EXPECT_EQ(buffer.substr(0, got.size), sent.substr(0, 4));
        EXPECT_EQ(got.truncated, sent.size() > 4);
        EXPECT_EQ(got.sender, sender.local_address());
      }
    }
  });
}

TEST_P(Udp, RefusesWhatCannotBeSent) {
  run([] {
    const UdpSocket socket = must(UdpSocket::bind("127.0.0.1", 0));
    EXPECT_EQ(code_of(UdpSocket::bind(socket.local_address())), std::errc::address_in_use);
    must(socket.send_to(std::string(65507, 'x'), socket.local_address()));
    EXPECT_EQ(code_of(socket.send_to(std::string(65508, 'x'), socket.local_address())), std::errc::message_size);
    EXPECT_EQ(code_of(socket.send_to("x", socket.local_address().with_port(0))), std::errc::invalid_argument);
    EXPECT_EQ(code_of(socket.send_to("x", *Address::parse("::1", socket.port()))),
              std::errc::address_family_not_supported);
  });
}

TEST_P(Udp, AWaitEndsByADatagramATimeoutOrAClose) {
  run([] {
    const UdpSocket socket = must(UdpSocket::bind("127.0.0.1", 0));
    const auto receive = [&] {
      std::array<char, 8> buffer{};
      return socket.recv_from(buffer);
    };
    EXPECT_EQ(code_of(timeout(1ms, receive)), Error::timed_out);
    scope([&](Scope& tasks) {
      auto served = tasks.spawn(receive);
      let_others_block();
      must(socket.send_to("ping", socket.local_address()));
      EXPECT_EQ(must(served.join()).size, 4U);
      auto closed = tasks.spawn(receive);
      let_others_block();
      socket.close();
      EXPECT_EQ(code_of(closed.join()), Error::closed);
    });
  });
}

}  // namespace
}  // namespace twinrun::test
