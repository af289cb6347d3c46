#include "support.hpp"

namespace twinrun::test {
namespace {

std::string parsed_text(std::string_view host) {
  const auto address = Address::parse(host, 80);
  return address ? address->to_string() : "none";
}

TEST(NetAddress, ParsesAndPrintsBothFamilies) {
  EXPECT_EQ(parsed_text("127.0.0.1"), "127.0.0.1:80");
  EXPECT_EQ(parsed_text("0:0:0:0:0:0:0:1"), "[::1]:80");
  EXPECT_EQ(parsed_text("[::1]"), "[::1]:80");
  EXPECT_EQ(parsed_text("::ffff:127.0.0.1"), "127.0.0.1:80");
  EXPECT_EQ(parsed_text("[fe80::1%2]"), "[fe80::1%2]:80");
  EXPECT_EQ(Address().to_string(), "0.0.0.0:0");
  EXPECT_TRUE(Address::parse("::", 0)->is_wildcard());
  EXPECT_FALSE(Address::parse("::", 0)->is_ipv4());
}

TEST(NetAddress, RefusesAnythingElse) {
  using namespace std::string_view_literals;
  for (const auto host : {""sv, "localhost"sv, "127.0.0.256"sv, "127.0.0.1:80"sv, "[127.0.0.1]"sv, "[]"sv,
                          "127.0.0.1\0"sv, "127.0.0.1%1"sv, "::1%"sv, "::1%2x"sv, "::1%4294967296"sv}) {
    EXPECT_EQ(parsed_text(host), "none") << host;
  }
}

}  // namespace
}  // namespace twinrun::test
