#include <gmock/gmock.h>

#include <twinrun/search/token.hpp>

namespace twinrun::search {
namespace {

using Kind = detail::Choice::Kind;

const TokenHeader sample_header{77, Verdict::deadlock,       detail::Timers::racing, 5000, 1 << 16,
                                3,  {.reports_races = false}};
const Schedule sample_schedule{
    {{0},
     {0},
     {0},
     {25},
     {26},
     {26},
     {20'000, 2},
     {1, Move::no_timer, {{Kind::arm, 3}}},
     {1, Move::no_timer, {{Kind::entered, 1}, {Kind::mishap, 9}, {Kind::value, UINT64_MAX}}}}};

std::string refusal_of(std::string_view token) {
  try {
    parse_token(token);
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Token, KeepsEveryDecisionInOneShellWord) {
  const std::string text = to_token(sample_header, sample_schedule);
  EXPECT_THAT(text, testing::MatchesRegex("[A-Za-z0-9._-]+"));
  const Token token = parse_token("\xEF\xBB\xBF " + text + "\r\n");
  EXPECT_EQ(token.schedule.moves, sample_schedule.moves);
  EXPECT_EQ(to_token(token.header, token.schedule), text);
}

TEST(Token, SaysWhenItIsCutOffAnywhere) {
  const std::string text = to_token(sample_header, sample_schedule);
  for (std::size_t length = 3; length < text.size(); ++length) {
    EXPECT_THAT(refusal_of(text.substr(0, length)), testing::HasSubstr("cut off")) << length;
  }
}

TEST(Token, SaysWhenAnyLetterIsEdited) {
  const std::string text = to_token(sample_header, sample_schedule);
  for (std::size_t at = 4; at < text.size(); ++at) {
    if (text[at] == '.') continue;
    std::string edited = text;
    edited[at] = edited[at] == 'x' ? 'y' : 'x';
    EXPECT_THAT(refusal_of(edited), testing::HasSubstr("edited")) << edited;
  }
}

TEST(Token, SaysWhenItIsNewerOrNoToken) {
  EXPECT_THAT(refusal_of("tr2.anything"), testing::HasSubstr("newer"));
  EXPECT_THAT(refusal_of("hello"), testing::HasSubstr("is not one"));
  EXPECT_THAT(refusal_of(""), testing::HasSubstr("is not one"));
}

}  // namespace
}  // namespace twinrun::search
