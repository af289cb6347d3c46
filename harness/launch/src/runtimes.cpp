#include <algorithm>
#include <array>
#include <utility>

#include <twinrun/launch/execute.hpp>
#include <twinrun/launch/runtimes.hpp>
#include <twinrun/p1/runtime.hpp>
#include <twinrun/p2/runtime.hpp>

namespace twinrun::launch {
namespace {

/// In the order of the enumerators of `Runtime`.
constexpr std::array runtime_table = {
    detail::RuntimeEntry{"p1", p1::run_free, p1::run_seeded},
    detail::RuntimeEntry{"p2", p2::run_free, p2::run_seeded},
};

const detail::RuntimeEntry& entry_of(Runtime runtime) { return runtime_table.at(std::to_underlying(runtime)); }

}  // namespace

std::string_view name_of(Runtime runtime) { return entry_of(runtime).name; }

std::optional<Runtime> find_runtime(std::string_view name) {
  const auto* found = std::ranges::find(runtime_table, name, &detail::RuntimeEntry::name);
  if (found == runtime_table.end()) return std::nullopt;
  return static_cast<Runtime>(found - runtime_table.begin());
}

std::vector<std::string> runtime_names() {
  std::vector<std::string> names;
  for (const detail::RuntimeEntry& entry : runtime_table) names.emplace_back(entry.name);
  return names;
}

decltype(instrumentation) instrumentation = nullptr;

detail::Ending execute(Runtime runtime, const detail::Settings& settings, detail::FunctionRef<void()> body) {
  if (instrumentation && settings.seeded.strategy) return instrumentation(entry_of(runtime), settings, body);
  return detail::Run(settings, body).execute_on(entry_of(runtime));
}

}  // namespace twinrun::launch
