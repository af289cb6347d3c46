#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>

#include <twinrun/core/settings.hpp>
#include <twinrun/launch/environment.hpp>
#include <twinrun/launch/runtimes.hpp>
#include <twinrun/platform/cpus.hpp>

namespace twinrun::launch {
namespace {

constexpr unsigned most_workers = 1024;
constexpr std::size_t most_fixed_stacks = std::size_t{1} << 24;

/// A variable that is set to nothing counts as unset.
std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

[[noreturn]] void refuse(std::string_view name, std::string_view value, const std::string& wanted) {
  throw std::invalid_argument("twinrun: " + std::string(name) + " is '" + std::string(value) + "', but must be " +
                              wanted);
}

std::string number_between(std::uint64_t least, std::uint64_t most) {
  return "a whole number from " + std::to_string(least) + " to " + std::to_string(most);
}

void require_between(std::string_view name, std::uint64_t value, std::uint64_t least, std::uint64_t most) {
  if (value < least || value > most) refuse(name, std::to_string(value), number_between(least, most));
}

template <class Number>
std::optional<Number> number_from(const char* name, Number least, Number most) {
  const std::string_view text = variable(name);
  if (text.empty()) return std::nullopt;
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) refuse(name, text, number_between(least, most));
  require_between(name, value, least, most);
  return value;
}

/// `source` is where the name came from.
Runtime runtime_called(std::string_view name, std::string_view source) {
  if (const std::optional<Runtime> runtime = find_runtime(name)) return *runtime;
  std::string known;
  for (const std::string& each : runtime_names()) known += (known.empty() ? "" : " or ") + each;
  refuse(source, name, known);
}

Runtime runtime_from_environment() {
  const std::string_view text = variable("TWINRUN_RUNTIME");
  return text.empty() ? Runtime::p2 : runtime_called(text, "TWINRUN_RUNTIME");
}

}  // namespace

Config complete(Config config) {
  if (!config.runtime) config.runtime = runtime_from_environment();
  if (!config.seed) config.seed = number_from<std::uint64_t>("TWINRUN_SEED", 0, UINT64_MAX);
  if (!config.workers) config.workers = number_from("TWINRUN_WORKERS", 1U, most_workers);
  if (!config.workers) config.workers = std::min(detail::usable_cpus(), most_workers);
  if (!config.compact_stacks) config.compact_stacks = compact_stacks_from_environment();
  if (!detail::has_threads) config.compact_stacks = false;  // WebAssembly cannot close a page.

  require_between("Config::workers", *config.workers, 1, most_workers);
  require_between("Config::domains", config.domains, 1, most_workers);
  require_between("Config::stack_size", config.stack_size, detail::least_stack_size, detail::greatest_stack_size);
  if (config.fixed_stacks) require_between("Config::fixed_stacks", *config.fixed_stacks, 1, most_fixed_stacks);
  return config;
}

bool compact_stacks_from_environment() { return number_from("TWINRUN_COMPACT_STACKS", 0U, 1U) == 1U; }

detail::MemoryChecks memory_checks_from_environment() {
  const std::string_view model = variable("TWINRUN_MEMORY_MODEL");
  if (!model.empty() && model != "weak" && model != "sc") refuse("TWINRUN_MEMORY_MODEL", model, "weak or sc");
  return {.reports_races = number_from("TWINRUN_NO_RACES", 0U, 1U) != 1U, .weak_memory = model != "sc"};
}

}  // namespace twinrun::launch

twinrun::Runtime twinrun::runtime_named(std::string_view name) {
  return launch::runtime_called(name, "a runtime's name");
}
