#include <rapidcheck.h>

#include <twinrun/generate/generate.hpp>
#include <twinrun/oracle/language.hpp>

#include "draft.hpp"

namespace twinrun::generate {

rc::Gen<oracle::Scenario> scenarios() {
  return rc::gen::exec([] {
    // At the nominal size a range is drawn evenly. The draft has its own idea of how large to be.
    Draft draft([](int count) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, count)); });
    const std::string text = draft.chance(45) ? write_race(draft) : write_mixture(draft);
    // Read twice, so that the source is laid out as a person would want it.
    return oracle::parse(oracle::print(oracle::parse(text)), "generated.twin");
  });
}

oracle::Scenario generate(std::uint64_t seed) {
  oracle::Scenario scenario = scenarios()(rc::Random(seed), rc::kNominalSize).value();
  scenario.file = "generated-" + std::to_string(seed) + ".twin";
  return scenario;
}

}  // namespace twinrun::generate
