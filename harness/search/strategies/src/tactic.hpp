// The part in which the sampling strategies differ. sampler.hpp has the part that they share.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include <twinrun/backend/random.hpp>
#include <twinrun/seeded/strategy.hpp>

#include "survey.hpp"

namespace twinrun::strategies {

/// A step that can be taken now.
struct Option {
  const detail::Step* step;
  SiteId site;

  /// A task's timers act apart from it.
  std::size_t actor() const { return 2 * std::size_t{step->task} + (step->op == trace::Op::timer ? 1 : 0); }
  bool interrupts() const { return step->op == trace::Op::timer || step->op == trace::Op::cancel; }
};

struct TacticInput {
  const detail::World& world;
  const Survey& survey;
  detail::Random& random;
};

class Tactic {
 public:
  virtual ~Tactic() = default;

  /// Whether quiet steps are taken at once, without asking, so that its decisions are spent where they count.
  virtual bool skips_quiet_steps() const { return true; }
  /// If not, some runs fire timers, or cancel, as early or as late as they can, without asking.
  virtual bool times_interruptions() const { return false; }
  /// It is taking a bounded number of an earlier run's steps again, so fair picks need not break in.
  virtual bool is_following() const { return false; }

  virtual void begin(const TacticInput& /*input*/) {}
  /// In a crowd the options are only a few steps of each site, the latest task's step, and this task's.
  virtual detail::TaskIndex favourite(const TacticInput& /*input*/) { return detail::no_index; }
  virtual const Option& pick(const TacticInput& input, std::span<const Option> options) = 0;
  /// Hears of every step before it is taken, whoever picked it.
  virtual void taking(const TacticInput& /*input*/, const Option& /*option*/) {}
  /// Nothing leaves the choice to chance.
  virtual std::optional<std::size_t> choose(const detail::Choice& /*choice*/) { return std::nullopt; }
  virtual void end(const TacticInput& /*input*/) {}
};

using MakeTactic = std::unique_ptr<Tactic> (*)();

std::unique_ptr<Tactic> make_random();
std::unique_ptr<Tactic> make_pos();
std::unique_ptr<Tactic> make_pct();
std::unique_ptr<Tactic> make_pct_by_site();
std::unique_ptr<Tactic> make_surw();
std::unique_ptr<Tactic> make_reads_from();
std::unique_ptr<Tactic> make_delay();
std::unique_ptr<Tactic> make_site_order();
std::unique_ptr<Tactic> make_preempt();
std::unique_ptr<Tactic> make_lockstep();
std::unique_ptr<Tactic> make_lock_nests();

class Leads;
/// Each of its runs follows the current lead.
std::unique_ptr<Tactic> make_mutate(const Leads& leads);

}  // namespace twinrun::strategies
