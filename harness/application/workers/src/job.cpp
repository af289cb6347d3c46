#include <twinrun/workers/job.hpp>

namespace twinrun::workers {

void Heartbeat::begin(std::optional<std::uint64_t> seed, std::string_view runtime, unsigned workers) {
  seed_ = seed;
  runtime_ = {};
  runtime.copy(runtime_.data(), runtime_.size() - 1);
  workers_ = workers;
  beat();
}

Activity Heartbeat::activity() const { return {seed_, runtime_.data(), workers_}; }

}  // namespace twinrun::workers
