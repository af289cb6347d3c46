#include <twinrun/search/program.hpp>

namespace twinrun::search {
namespace {

class Cutoff final : public detail::Strategy {
 public:
  Cutoff(detail::Strategy& source, std::uint64_t steps) : source_(source), steps_(steps) {}

  void begin(const detail::World& world) override { source_.begin(world); }
  std::size_t pick(const detail::World& world) override {
    reached = world.steps_taken() >= steps_;
    return reached ? abandon : source_.pick(world);
  }
  std::size_t choose(const detail::World& world, const detail::Choice& choice) override {
    return source_.choose(world, choice);
  }
  void end(const detail::World& world) override { source_.end(world); }

  bool reached = false;

 private:
  detail::Strategy& source_;
  std::uint64_t steps_;
};

}  // namespace

trace::Execution Program::run_at_most(std::uint64_t steps, detail::Strategy& strategy, bool traced) const {
  Cutoff cutoff(strategy, steps);
  trace::Execution execution = run(cutoff, traced);
  if (cutoff.reached && execution.outcome.verdict == Verdict::inconclusive) execution.outcome = {Verdict::livelock, {}};
  return execution;
}

}  // namespace twinrun::search
