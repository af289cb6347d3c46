#include <twinrun/run.hpp>

int main() {
  return twinrun::run([] { return 0; });
}
