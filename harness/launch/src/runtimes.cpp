#include <algorithm>
#include <stdexcept>
#include <utility>

#include <twinrun/error.hpp>
#include <twinrun/launch/execute.hpp>
#include <twinrun/launch/runtimes.hpp>
#include <twinrun/p1/runtime.hpp>
#include <twinrun/p2/runtime.hpp>

namespace twinrun::launch {
namespace {

struct Row {
  detail::RuntimeEntry entry;
  int seam_version = backend::seam_version;
};

/// It begins with the enumerators of `Runtime`, and grows only before `main`. It is never destroyed, since a run may
/// start in the destructor of a static.
std::vector<Row>& table() {
  static auto& rows = *new std::vector<Row>{{{.name = "p1",
                                              .run_free = p1::run_free,
                                              .run_seeded = p1::run_seeded,
                                              .offers_domains = true,
                                              .offers_sockets = true}},
                                            {{.name = "p2",
                                              .run_free = p2::run_free,
                                              .run_seeded = p2::run_seeded,
                                              .offers_domains = true,
                                              .offers_sockets = detail::has_threads}}};
  return rows;
}

void require_offered(Runtime runtime, const detail::Settings& settings) {
  const auto refuse = [&](const std::string& why) {
    throw std::invalid_argument("twinrun: the runtime " + std::string(name_of(runtime)) + ' ' + why);
  };
  if (const int version = seam_version_of(runtime); version != backend::seam_version) {
    refuse("was built for version " + std::to_string(version) + " of the seam, and this library has version " +
           std::to_string(backend::seam_version) + "; build it again");
  }
  const detail::RuntimeEntry& entry = entry_of(runtime);
  if (settings.seeded.strategy) {
    if (!entry.run_seeded) refuse("does not offer seeded runs");
  } else if (settings.domains > 1 && !entry.offers_domains) {
    refuse("does not offer domains");
  }
}

}  // namespace

const detail::RuntimeEntry& entry_of(Runtime runtime) { return table().at(std::to_underlying(runtime)).entry; }

int seam_version_of(Runtime runtime) { return table().at(std::to_underlying(runtime)).seam_version; }

std::string_view name_of(Runtime runtime) { return entry_of(runtime).name; }

std::optional<Runtime> find_runtime(std::string_view name) {
  const auto found = std::ranges::find(table(), name, [](const Row& row) { return row.entry.name; });
  if (found == table().end()) return std::nullopt;
  return static_cast<Runtime>(found - table().begin());
}

std::vector<std::string> runtime_names() {
  std::vector<std::string> names;
  for (const Row& row : table()) names.emplace_back(row.entry.name);
  return names;
}

decltype(instrumentation) instrumentation = nullptr;

detail::Ending execute(Runtime runtime, const detail::Settings& settings, detail::FunctionRef<void()> body) {
  require_offered(runtime, settings);
  if constexpr (!detail::has_threads) {
    // Both would be suspended on the one stack of the host.
    detail::LiveRun::for_each(
        [](detail::Run&) { throw Panic("run was called while another run goes on; the web has one at a time"); });
  }
  if (instrumentation && settings.seeded.strategy) return instrumentation(entry_of(runtime), settings, body);
  return detail::Run(settings, body).execute_on(entry_of(runtime));
}

}  // namespace twinrun::launch

int twinrun::backend::add_runtime(int version, const char* name, const RuntimeEntry& entry) {
  launch::table().push_back({version == seam_version ? entry : RuntimeEntry{.name = name}, version});
  return static_cast<int>(launch::table().size() - 1);
}
