#include <array>
#include <initializer_list>
#include <stdexcept>
#include <string>

#include <twinrun/strategies/exhaustive.hpp>
#include <twinrun/strategies/explorer.hpp>

#include "random.hpp"
#include "sampler.hpp"

namespace twinrun::strategies {
namespace {

constexpr std::array<std::string_view, 10> strategy_names = {
    "auto", "random", "pct", "pos", "surw", "reads-from", "delay", "preempt", "lockstep", "exhaustive"};

std::unique_ptr<Explorer> in_turn(std::initializer_list<MakeTactic> turns, std::uint64_t seed,
                                  Sampler::Mutation mutation = Sampler::Mutation::off) {
  return std::make_unique<Sampler>(turns, seed, mutation);
}

}  // namespace

std::span<const std::string_view> names() { return strategy_names; }

std::unique_ptr<Explorer> make(std::string_view name, std::uint64_t seed) {
  if (name == "auto") {
    return in_turn({make_lock_nests, make_preempt, make_reads_from, make_lockstep, make_delay, make_preempt,
                    make_reads_from, make_pct_by_site, make_preempt, make_reads_from, make_site_order, make_surw,
                    make_lockstep, make_reads_from, make_random},
                   seed, Sampler::Mutation::on);
  }
  if (name == "random") return std::make_unique<UniformWalk>(seed);
  if (name == "pct") return in_turn({make_pct}, seed);
  if (name == "pos") return in_turn({make_pos}, seed);
  if (name == "surw") return in_turn({make_surw}, seed);
  if (name == "reads-from") return in_turn({make_reads_from}, seed);
  if (name == "delay") return in_turn({make_delay}, seed);
  if (name == "preempt") return in_turn({make_preempt}, seed);
  if (name == "lockstep") return in_turn({make_lockstep}, seed);
  if (name == "exhaustive") return std::make_unique<Exhaustive>(ExhaustiveOptions{.seed = seed});

  std::string message = "there is no strategy '" + std::string(name) + "'; choose from";
  for (const std::string_view known : strategy_names) message.append(" ").append(known).append(",");
  message.pop_back();
  throw std::invalid_argument(message);
}

}  // namespace twinrun::strategies
