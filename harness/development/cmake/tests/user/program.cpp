#include <twinrun/twinrun.hpp>

int main() {
  twinrun::run([] {
    twinrun::scope([](twinrun::Scope& tasks) { twinrun::print("answer", tasks.spawn([] { return 42; }).join()); });
  });
}
