#include <gtest/gtest.h>

#include <twinrun/trace/event.hpp>
#include <twinrun/verdict.hpp>

namespace twinrun::trace {

TEST(Event, IsOneLineOfFiveFields) {
  EXPECT_EQ(to_string(Event{.task = "main.1", .op = Op::send, .object = "main#2", .value = "7"}),
            "main.1 send main#2 7 ok");
  EXPECT_EQ(to_string(Event{.task = "main", .op = Op::timer, .choice = 0}), "main timer[0] - - ok");
}

TEST(Event, ItsPlaceIsNoPartOfItsIdentity) {
  EXPECT_EQ((Event{.task = "main", .place = {"a.twin", 1}}), (Event{.task = "main", .place = {"b.twin", 2}}));
  EXPECT_NE((Event{.task = "main", .choice = 1}), (Event{.task = "main", .choice = 2}));
}

TEST(Event, QuotedTextStaysOnOneLine) { EXPECT_EQ(quote("a\n\"b\"\\é"), R"("a\x0a\"b\"\\é")"); }

TEST(Names, ReadBackAsWhatTheyName) {
  for (int index = 0; index <= static_cast<int>(Op::wake); ++index) {
    EXPECT_EQ(parse_op(to_string(static_cast<Op>(index))), static_cast<Op>(index));
  }
  EXPECT_EQ(parse_status("panicked"), Status::panicked);
  EXPECT_EQ(parse_verdict("livelock"), Verdict::livelock);
  EXPECT_EQ(parse_verdict("fine"), std::nullopt);
}

}  // namespace twinrun::trace
