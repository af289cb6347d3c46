#include <twinrun/testing.hpp>

int main() {
  const twinrun::Finding found = twinrun::check({}, [] {
    if (twinrun::choose(2) == 1) twinrun::suspend();
  });
  return found.verdict == twinrun::Verdict::deadlock ? 0 : 1;
}
