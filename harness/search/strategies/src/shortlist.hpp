#pragma once

#include <cstdint>
#include <vector>

#include <twinrun/backend/random.hpp>

#include "survey.hpp"

namespace twinrun::strategies {

/// A few of the enabled steps at each site, which stand for the rest when there are too many to weigh. It follows the
/// changes among them, so its cost depends on the number of sites and not on that of tasks.
class Shortlist {
 public:
  /// Before its first use in a run.
  void clear();
  /// Appends positions in `world.enabled()`. A step tends to stay listed until it is taken, so its priority lasts.
  void list(const detail::World& world, Survey& survey, detail::Random& random, std::vector<std::uint32_t>& positions);

 private:
  struct Entry {
    SiteId site = no_site;
    std::uint32_t place = 0;  ///< In its site's queue.
  };
  struct Queue {
    std::vector<std::uint32_t> positions;  ///< In random order.
    bool is_occupied = false;              ///< Its site is in `occupied_`.
  };

  void catch_up(const detail::World& world, Survey& survey, detail::Random& random);
  void enter(std::uint32_t position, SiteId site, detail::Random& random);
  void strike(std::uint32_t position);

  std::vector<Entry> entries_;  ///< By position.
  std::vector<Queue> queues_;   ///< By site.
  std::vector<SiteId> occupied_;
  std::vector<std::uint32_t> changes_;
};

}  // namespace twinrun::strategies
