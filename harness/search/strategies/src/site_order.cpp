// Ranks the sites at random for a whole run. Tasks of one kind then move as a crowd, and gather before each site that
// ranks low, so an order among a few lines is as likely with a hundred tasks as with two.
#include <cstdint>

#include "pos.hpp"

namespace twinrun::strategies {
namespace {

class SiteOrder final : public Tactic {
 public:
  void begin(const TacticInput& input) override {
    priorities_.clear();
    order_ = input.random.next();
  }

  const Option& pick(const TacticInput& input, std::span<const Option> options) override {
    return priorities_.pick(input, options, [&](const Option& option) {
      return static_cast<std::int64_t>(detail::scramble(order_ + option.site));
    });
  }

 private:
  std::uint64_t order_ = 0;
  StepPriorities priorities_;
};

}  // namespace

std::unique_ptr<Tactic> make_site_order() { return std::make_unique<SiteOrder>(); }

}  // namespace twinrun::strategies
