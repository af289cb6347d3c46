// Steps that earlier runs could have taken and did not, and that would have covered something new. Runs of any tactic
// can give them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "coverage.hpp"
#include "history.hpp"

namespace twinrun::strategies {

class Leads {
 public:
  explicit Leads(Survey& survey) : survey_(survey), history_(survey) {}

  // These watch a run. A step that `repeats` an earlier run's can give no new lead.
  void begin();
  void take(const detail::World& world, const detail::Step& step, SiteId site, bool repeats);
  void answer(const detail::Choice& choice, std::size_t option);
  /// The latest run was watched only in part.
  bool is_full() const;

  /// Takes the most promising lead, and counts it as tried. False if there is none.
  bool advance();
  /// The steps of that lead. They are only those that it needs, so that the other tasks still have all before them.
  const std::vector<Cue>& plan() const { return plan_; }

 private:
  struct Lead {
    std::uint64_t novelty;  ///< When it was last worked out.
    std::uint64_t serial;   ///< It breaks ties, so that the order is the same with any library's heap.
    std::shared_ptr<const std::vector<Cue>> run;
    std::shared_ptr<const std::vector<Fact>> facts;
    Action action;
    Cue cue;

    bool operator<(const Lead& other) const {
      return novelty != other.novelty ? novelty < other.novelty : serial < other.serial;
    }
  };
  struct Offer {
    Action action;
    Cue cue;
  };

  void weigh_offers(const detail::World& world, const detail::Step& taken);
  void consider(const Offer& offer);
  void push(Lead lead);
  void follow(const Lead& lead);

  Survey& survey_;
  History history_;
  Coverage coverage_;
  std::vector<Lead> leads_;  ///< A heap.
  std::uint64_t leads_made_ = 0;
  std::vector<Cue> plan_;

  // Of the run under way, and of its latest pick.
  std::size_t work_ = 0;
  std::vector<Offer> offers_;
  std::optional<Offer> taken_;
  std::vector<Fact> facts_;
  std::shared_ptr<const std::vector<Fact>> kept_facts_;
};

}  // namespace twinrun::strategies
