#include "shortlist.hpp"

#include <algorithm>
#include <utility>

namespace twinrun::strategies {
namespace {

/// With one, a tactic that holds that task back would hold back its whole site.
constexpr std::size_t listed_at_each_site = 2;

}  // namespace

void Shortlist::clear() {
  for (const SiteId site : occupied_) {
    queues_[site].positions.clear();
    queues_[site].is_occupied = false;
  }
  occupied_.clear();
  entries_.clear();
}

void Shortlist::list(const detail::World& world, Survey& survey, detail::Random& random,
                     std::vector<std::uint32_t>& positions) {
  catch_up(world, survey, random);
  std::erase_if(occupied_, [&](SiteId site) {
    queues_[site].is_occupied = !queues_[site].positions.empty();
    return !queues_[site].is_occupied;
  });
  for (const SiteId site : occupied_) {
    const std::vector<std::uint32_t>& queue = queues_[site].positions;
    for (std::size_t at = 0; at < std::min(queue.size(), listed_at_each_site); ++at) positions.push_back(queue[at]);
  }
}

void Shortlist::catch_up(const detail::World& world, Survey& survey, detail::Random& random) {
  const auto enabled = world.enabled();
  for (std::size_t gone = enabled.size(); gone < entries_.size(); ++gone) strike(gone);
  entries_.resize(enabled.size());
  world.take_changes(changes_);
  for (const std::uint32_t position : changes_) {
    if (position >= enabled.size()) continue;
    strike(position);
    enter(position, survey.site_of(world, enabled[position]), random);
  }
}

void Shortlist::enter(std::uint32_t position, SiteId site, detail::Random& random) {
  if (queues_.size() <= site) queues_.resize(site + 1);
  if (!std::exchange(queues_[site].is_occupied, true)) occupied_.push_back(site);
  std::vector<std::uint32_t>& queue = queues_[site].positions;
  queue.push_back(position);
  const auto place = static_cast<std::uint32_t>(random.below(queue.size()));
  std::swap(queue[place], queue.back());
  entries_[queue.back()].place = static_cast<std::uint32_t>(queue.size() - 1);
  entries_[position] = {site, place};
}

void Shortlist::strike(std::uint32_t position) {
  const Entry entry = std::exchange(entries_[position], {});
  if (entry.site == no_site) return;
  std::vector<std::uint32_t>& queue = queues_[entry.site].positions;
  queue[entry.place] = queue.back();
  entries_[queue.back()].place = entry.place;
  queue.pop_back();
}

}  // namespace twinrun::strategies
