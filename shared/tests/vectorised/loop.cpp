// CALL is one use of `parallel`, whose inner loop the compiler must report as vectorised.
#include <vector>

#include <twinrun/parallel.hpp>

auto compute([[maybe_unused]] const std::vector<double>& reals, [[maybe_unused]] const std::vector<int>& integers) {
  using namespace twinrun::parallel;
  return CALL;
}
