#include "../src/machine/strand.hpp"

#include <gtest/gtest.h>

namespace twinrun::oracle {
namespace {

TEST(Strand, AWriteCopiesOnlyTheFrameWritten) {
  Strand original;
  original.push(1, {.pc = 10});
  original.push(1, {.pc = 20});
  Strand snapshot = original;
  EXPECT_EQ(&snapshot.top(), &original.top());
  snapshot.restore(1).pc = 21;
  EXPECT_EQ(original.top().pc, 20);
  EXPECT_EQ(&*snapshot.entries()[0].frame, &*original.entries()[0].frame);
}

TEST(Strand, IsRestoredOnlyByItsOwnerAtItsVersion) {
  Strand strand;
  strand.push(1, {});
  EXPECT_THROW(strand.restore(2), std::logic_error);
  ++strand.restore(1).version;
  EXPECT_THROW(strand.restore(1), std::logic_error);
}

}  // namespace
}  // namespace twinrun::oracle
