#include <twinrun/search/program.hpp>

namespace twinrun::search {
namespace {

class Cutoff final : public detail::Strategy {
 public:
  Cutoff(detail::Strategy& source, std::uint64_t steps) : source_(source), steps_(steps) {}

  void begin(const detail::World& world) override { source_.begin(world); }
  std::size_t pick(const detail::World& world) override {
    return world.steps_taken() >= steps_ ? at_limit : source_.pick(world);
  }
  std::size_t choose(const detail::World& world, const detail::Choice& choice) override {
    return source_.choose(world, choice);
  }
  void end(const detail::World& world) override { source_.end(world); }

 private:
  detail::Strategy& source_;
  std::uint64_t steps_;
};

}  // namespace

trace::Execution Program::run_at_most(std::uint64_t steps, detail::Strategy& strategy, bool traced) const {
  Cutoff cutoff(strategy, steps);
  return run(cutoff, traced);
}

}  // namespace twinrun::search
