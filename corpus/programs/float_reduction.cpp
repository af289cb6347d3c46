// Floating-point sums whose last bits depend on the order of the additions, printed to the last bit. Several tasks
// compute at once, and the bits are the same for every runtime and number of workers.

#include <cmath>
#include <functional>
#include <ios>
#include <numeric>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <twinrun/twinrun.hpp>

using namespace twinrun;

namespace {

std::string exactly(double value) {
  std::ostringstream text;
  text << value << " = " << std::hexfloat << value;
  return text.str();
}

struct Moments {
  double count = 0;
  double mean = 0;
  double squares = 0;  ///< The sum of the squared distances from the mean.
};

Moments merge(const Moments& left, const Moments& right) {
  if (right.count == 0) return left;
  const double count = left.count + right.count;
  const double gap = right.mean - left.mean;
  return {count, left.mean + gap * right.count / count,
          left.squares + right.squares + gap * gap * left.count * right.count / count};
}

double pi_by_leibniz(const std::vector<int>& indices) {
  return parallel::reduce(parallel::map(indices, [](int n) { return (n % 2 == 0 ? 4.0 : -4.0) / (2.0 * n + 1); }), 0.0);
}

double harmonic_in_single_precision(const std::vector<int>& indices) {
  return parallel::reduce(parallel::map(indices, [](int n) { return 1.0F / static_cast<float>(n + 1); }), 0.0F);
}

double deviation_of_roots(const std::vector<int>& indices) {
  const auto add = [](const Moments& total, int n) { return merge(total, {1, std::sqrt(n), 0}); };
  const Moments all = parallel::fold(indices, Moments(), add, merge);
  return std::sqrt(all.squares / all.count);
}

}  // namespace

int main() {
  std::vector<int> numbers(1'000'003);
  std::iota(numbers.begin(), numbers.end(), 0);
  run([&indices = std::as_const(numbers)] {
    scope([&](Scope& tasks) {
      auto pi = tasks.spawn(pi_by_leibniz, std::cref(indices));
      auto harmonic = tasks.spawn(harmonic_in_single_precision, std::cref(indices));
      auto deviation = tasks.spawn(deviation_of_roots, std::cref(indices));
      print("pi:", exactly(pi.join()));
      print("harmonic number:", exactly(harmonic.join()));
      print("deviation of the roots:", exactly(deviation.join()));
    });
  });
}
