// State that the C library keeps for a program. It must be the same at the start of each execution.
#include "hidden_state.hpp"

#include <unistd.h>

#include <array>
#include <cstdlib>

#include "../interception.hpp"

namespace twinrun::plain {
namespace {

constinit bool has_drawn = false;

[[gnu::always_inline]] inline void before_drawing() {
  const Interception from;
  if (!from) return;
  has_drawn = true;
  ++from.thread().progress;
  from.run().controller().touch_everything();
}

}  // namespace

void reset_hidden_state() {
  if (std::exchange(has_drawn, false)) {
    std::srand(1);
    seed48(std::array<unsigned short, 3>().data());
  }
  optind = 0;  // which makes getopt start again
}

extern "C" {

int rand() noexcept { return before_drawing(), REAL(rand)(); }
void srand(unsigned seed) noexcept { before_drawing(), REAL(srand)(seed); }
void srandom(unsigned seed) noexcept { before_drawing(), REAL(srandom)(seed); }
void srand48(long seed) noexcept { before_drawing(), REAL(srand48)(seed); }
double drand48() noexcept { return before_drawing(), REAL(drand48)(); }
long lrand48() noexcept { return before_drawing(), REAL(lrand48)(); }
long mrand48() noexcept { return before_drawing(), REAL(mrand48)(); }
long random() noexcept { return before_drawing(), REAL_AS(long(), "random")(); }

}  // extern "C"

}  // namespace twinrun::plain
