// Cases for effects and their handlers.
#include <array>
#include <stdexcept>
#include <string>
#include <tuple>

#include <twinrun/twinrun.hpp>

#include "case.hpp"

namespace twinrun::internals {
namespace {

void handlers_nest(Outside&) {
  const auto ask_for = [](int due) {
    require(perform(Ask()) == due, "an effect goes to the nearest handler, and from there outward");
  };
  require(throws([] { perform(Ask()); }), "an effect with no handler panics");
  handle<Ask>([](Ask&) { return 1; },
              [&] {
                handle<Ask>([](Ask& effect) { return 10 + perform(effect); },
                            [&] {
                              ask_for(11);
                              together({{"child", [&] { ask_for(11); }}});
                            });
                ask_for(1);
              });
}

void built_in_effects(Outside&) {
  std::string seen;
  const auto note = [&](char letter) { return [&seen, letter](auto&) { seen += letter; }; };
  const auto no_sleep = [&](effects::Sleep&) { return seen += 's', Result<>(); };
  handle<effects::Yield>(note('y'), [] { yield(); });
  handle<effects::Suspend>(note('u'), [] { suspend(); });
  handle<effects::Roam>(note('r'), [] { roam(7); });
  handle<effects::Sleep>(no_sleep, [] {
    sleep(1h).value();
    with_scope(
        [](Scope& scope) { scope.cancel(), require(!sleep(1h), "a handled sleep is still a cancellation point"); });
  });
  require(seen == "yurs", "a handler takes the place of a built-in effect");
}

void served_effects_fail(Outside&) {
  const auto refuse = [](Ask&) -> int { throw std::runtime_error("on purpose"); };
  const auto ask_in_vain = [] {
    require(throws<std::runtime_error>([] { perform(Ask()); }), "a server's exception goes to the performer");
  };
  serve<Ask>(refuse, [&] { together({{"first", ask_in_vain}, {"second", ask_in_vain}}); });
  require(throws<std::runtime_error>([&] { serve<Ask>(refuse, [] { perform(Ask()); }); }),
          "a server ends with its body");
  with_scope([](Scope& scope) {
    scope.cancel();
    serve<Ask>([](Ask&) { return 7; }, [] { require(perform(Ask()) == 7, "performing is no cancellation point"); });
  });
}

constexpr auto listed_effect_cases = std::to_array<Case>({
    {"handlers_nest", handlers_nest, in_any_mode, twice_in_each},
    {"built_in_effects", built_in_effects, in_any_mode, twice_in_each},
    {"served_effects_fail", served_effects_fail, in_any_mode, 10},
});

}  // namespace

std::span<const Case> effect_cases() { return listed_effect_cases; }

}  // namespace twinrun::internals
