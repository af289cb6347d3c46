#include "leads.hpp"

#include <algorithm>
#include <utility>

namespace twinrun::strategies {
namespace {

/// In one run, counted in steps and in pairs of an action and a fact.
constexpr std::size_t most_work = 30'000;
constexpr std::size_t most_leads = 8'192;
constexpr std::size_t most_answers = 8;

}  // namespace

void Leads::begin() {
  history_.begin();
  work_ = 0;
  taken_.reset();
}

bool Leads::is_full() const { return history_.is_full() || work_ > most_work; }

[[gnu::noinline, gnu::flatten]] void Leads::take(const detail::World& world, const detail::Step& step, SiteId site,
                                                 bool repeats) {
  taken_.reset();
  if (is_full()) return;
  ++work_;
  history_.catch_up(world);
  if (!repeats && !survey_[site].quiet) weigh_offers(world, step);
  history_.take(world, step, site);
}

void Leads::weigh_offers(const detail::World& world, const detail::Step& taken) {
  offers_.clear();
  for (const detail::Step& step : world.enabled()) {
    const SiteId site = survey_.site_of(world, step);
    const Offer offer{history_.offer(step, site), cue_of(world, step, site)};
    const auto is_alike = [&](const Offer& other) { return other.action.sequence == offer.action.sequence; };
    if (&step == &taken) {
      taken_ = offer;
    } else if (!survey_[site].quiet && std::ranges::none_of(offers_, is_alike)) {
      offers_.push_back(offer);
    }
  }
  history_.list_facts(world, facts_);
  kept_facts_.reset();
  work_ += world.tasks().size() + (offers_.size() + 1) * facts_.size();
  coverage_.cover(taken_->action, facts_);
  for (const Offer& offer : offers_) consider(offer);
}

void Leads::answer(const detail::Choice& choice, std::size_t option) {
  if (is_full()) return;
  history_.answer(option);
  if (!taken_ || taken_->cue.answer_count == taken_->cue.answers.size()) return;
  const auto with_answer = [before = *taken_](std::size_t answer) {
    Offer offer{before.action.answered(answer), before.cue};
    offer.cue.answers[offer.cue.answer_count++] = answer;
    return offer;
  };
  taken_ = with_answer(option);
  coverage_.cover(taken_->action, facts_);
  const std::size_t others = std::min(choice.options, most_answers) - 1;
  for (std::size_t ahead = 1; ahead <= others; ++ahead) consider(with_answer((option + ahead) % choice.options));
  work_ += others * facts_.size();
}

void Leads::consider(const Offer& offer) {
  const std::uint64_t novelty = coverage_.novelty(offer.action, facts_);
  if (novelty == 0) return;
  if (!kept_facts_) kept_facts_ = std::make_shared<const std::vector<Fact>>(facts_);
  if (leads_.size() == most_leads) {
    std::sort_heap(leads_.begin(), leads_.end());
    leads_.erase(leads_.begin(), leads_.begin() + most_leads / 2);
    std::make_heap(leads_.begin(), leads_.end());
  }
  push({novelty, ++leads_made_, history_.cues(), kept_facts_, offer.action, offer.cue});
}

void Leads::push(Lead lead) {
  leads_.push_back(std::move(lead));
  std::push_heap(leads_.begin(), leads_.end());
}

// Novelty only falls, so a lead that is about as good as the next one was is about the best.
bool Leads::advance() {
  while (!leads_.empty()) {
    std::pop_heap(leads_.begin(), leads_.end());
    Lead lead = std::move(leads_.back());
    leads_.pop_back();
    lead.novelty = coverage_.novelty(lead.action, *lead.facts);
    if (lead.novelty == 0) continue;
    if (leads_.empty() || 5 * lead.novelty >= 4 * leads_.front().novelty) {
      follow(lead);
      return true;
    }
    push(std::move(lead));
  }
  coverage_.start_over();
  return false;
}

void Leads::follow(const Lead& lead) {
  const Past way = coverage_.way_to_news(lead.action, *lead.facts);
  plan_.clear();
  for (std::size_t at = 0; at < lead.run->size(); ++at) {
    const Cue& cue = (*lead.run)[at];
    if (way[at] && !survey_[cue.site].quiet) plan_.push_back(cue);
  }
  plan_.push_back(lead.cue);
  coverage_.cover(lead.action, *lead.facts);
}

}  // namespace twinrun::strategies
