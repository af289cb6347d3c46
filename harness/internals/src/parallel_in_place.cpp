// The second build leaves out the pool of `parallel`, whose threads the machine cannot drive. A scenario that calls
// `parallel_hash` has the work done in place, as in seeded mode.
#include <twinrun/parallel.hpp>

namespace twinrun::detail {

void for_each_piece(std::size_t count, FunctionRef<void(std::size_t)> work, Location /*where*/) {
  for (std::size_t piece = 0; piece < count; ++piece) work(piece);
}

}  // namespace twinrun::detail
