#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/paths.hpp>
#include <twinrun/gate/merge.hpp>
#include <twinrun/storage/report_folder.hpp>

namespace twinrun::gate {
namespace {

namespace fs = std::filesystem;
using reports::Failure;
using reports::Report;

struct ShardFolder {
  fs::path folder;
  Report report;
};

void require_same_gate(const ShardFolder& first, const ShardFolder& other) {
  const auto require = [&](bool holds, std::string_view difference) {
    if (holds) return;
    throw application::InputError(fmt::format("{} and {} are not shards of one gate: they differ in {}",
                                              first.folder.string(), other.folder.string(), difference));
  };
  require(first.report.wave == other.report.wave, "their wave");
  require(first.report.profile == other.report.profile, "their profile");
  require(first.report.shard.count == other.report.shard.count, "their number of shards");
  require(first.report.release == other.report.release, "their release of twinrun");
  require(first.report.plan == other.report.plan, "their scenarios, tests or options");
}

std::map<unsigned, ShardFolder> load_shards(const std::vector<fs::path>& folders) {
  std::map<unsigned, ShardFolder> shards;
  for (const fs::path& folder : folders) {
    ShardFolder shard{fs::is_directory(folder) ? folder : folder.parent_path(), storage::load_shard(folder)};
    const auto [index, count] = shard.report.shard;
    if (!shards.empty()) require_same_gate(shards.begin()->second, shard);
    if (shards.contains(index)) {
      throw application::InputError(fmt::format("shard {}/{} is repeated: in {} and in {}", index, count,
                                                shards.at(index).folder.string(), folder.string()));
    }
    shards.emplace(index, std::move(shard));
  }
  if (shards.empty()) throw application::InputError("there is no shard to merge");
  const unsigned count = shards.begin()->second.report.shard.count;
  for (unsigned index = 1; index <= count; ++index) {
    if (!shards.contains(index)) throw application::InputError(fmt::format("shard {}/{} is missing", index, count));
  }
  return shards;
}

/// A shard's folder may have come from another machine, so its commands are pointed at the copies.
void take_failure_files(ShardFolder& shard, const fs::path& output_folder) {
  const fs::path from = shard.folder / storage::failures_folder;
  const fs::path to = fs::absolute(output_folder / storage::failures_folder).lexically_normal();
  if (!fs::is_directory(from)) return;
  fs::create_directories(to);
  for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(from), fs::directory_iterator())) {
    std::error_code ignored;
    if (!fs::is_regular_file(file) || fs::equivalent(file, to / file.filename(), ignored)) continue;
    fs::copy_file(file, to / file.filename(), fs::copy_options::overwrite_existing);
  }
  const auto repoint = [&](std::vector<Failure>& failures) {
    for (Failure& failure : failures) {
      const fs::path saved = failure.replay_file;
      if (saved.parent_path().filename() != storage::failures_folder || !fs::exists(from / saved.filename())) continue;
      failure.replay_file = to / saved.filename();
      const auto names_it = [&](const fs::path& word) {
        return word.filename() == saved.filename() && word.parent_path().filename() == storage::failures_folder;
      };
      std::ranges::replace_if(failure.command, names_it, application::shortest_path(failure.replay_file));
    }
  };
  for (auto& result : shard.report.regressions) repoint(result.failures);
  for (auto& result : shard.report.scenarios) repoint(result.failures);
  for (auto& result : shard.report.tests) repoint(result.failures);
  for (auto& each : shard.report.runtimes) repoint(each.result.failures);
  repoint(shard.report.fuzz.failures);
}

}  // namespace

Report merge(const std::vector<fs::path>& folders, const fs::path& output_folder) {
  std::map<unsigned, ShardFolder> shards = load_shards(folders);
  const Report& first = shards.begin()->second.report;
  Report total{.release = first.release,
               .wave = first.wave,
               .profile = first.profile,
               .seed = first.seed,
               .plan = first.plan,
               .started = first.started,
               .mutant = first.mutant};
  for (auto& [index, shard] : shards) {
    take_failure_files(shard, output_folder);
    total.planned += shard.report.planned;
    total.finished += shard.report.finished;
    total.started = std::min(total.started, shard.report.started);
    total.seconds = std::max(total.seconds, shard.report.seconds);
    if (!shard.report.incomplete.empty()) {
      total.incomplete +=
          fmt::format("{}in shard {}, {}", total.incomplete.empty() ? "" : "; ", index, shard.report.incomplete);
    }
    add_results(total, std::move(shard.report));
  }
  sort_results(total);
  return total;
}

}  // namespace twinrun::gate
