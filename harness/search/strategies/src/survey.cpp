#include "survey.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <string_view>

#include <twinrun/backend/random.hpp>

namespace twinrun::strategies {
namespace {

constexpr std::size_t longest_log = 1 << 16;
constexpr std::uint64_t spread = 0x9e3779b97f4a7c15;  ///< A product with it has well mixed upper bits.
/// A program that makes up locations could have any number. Beyond these, a site is just a kind of operation.
constexpr std::size_t most_sites = 1 << 14;

Site::Source& source_in(Site& site, SiteId source) {
  const auto found = std::ranges::find(site.sources, source, &Site::Source::site);
  return found != site.sources.end() ? *found : site.sources.emplace_back(source);
}

}  // namespace

void Survey::begin() {
  for (Site& site : sites_) site.count = 0;
  files_ = {};
  tasks_.clear();
  sources_.clear();
  log_.clear();
  latest_ = no_site;
  found_news_ = false;
}

/// One header may have a copy of its name in each translation unit, so a file is known by the text of its name.
std::uint64_t Survey::key_of(const Location& location) {
  File& file = files_[std::bit_cast<std::uintptr_t>(location.file) * spread >> 60];
  if (file.name != location.file) {
    file = {location.file, location.file == nullptr ? 0 : std::hash<std::string_view>()(location.file)};
  }
  return file.key + (std::uint64_t{location.line} << 32 | std::uint64_t{location.column} << 8);
}

void Survey::admit_new_tasks(const detail::World& world) {
  for (const detail::TaskFacts& task : world.tasks().subspan(tasks_.size())) {
    tasks_.push_back({detail::scramble(key_of(task.spawned))});
  }
}

SiteId Survey::look_up(const detail::World& world, const detail::Step& step) {
  const std::uint64_t place_key = key_of(step.where) + static_cast<std::uint64_t>(step.op);
  const std::uint64_t key = place_key + tasks_[step.task].group;
  Cached& cached = cache_[key * spread >> 56];
  if (cached.key != key) cached = {key, intern(world, step, place_key)};
  tasks_[step.task] = {tasks_[step.task].group, step.where, step.op, cached.site};
  return cached.site;
}

[[gnu::noinline]] SiteId Survey::intern(const detail::World& world, const detail::Step& step, std::uint64_t place_key) {
  std::uint64_t key = place_key + tasks_[step.task].group;
  if (sites_.size() >= most_sites && !by_key_.contains(key)) key = place_key = static_cast<std::uint64_t>(step.op);
  const auto [entry, is_new] = by_key_.try_emplace(key, sites_.size());
  if (!is_new) return entry->second;
  const bool frees_mutex = step.op == trace::Op::unlock && step.object != detail::no_index &&
                           std::string_view(world.objects()[step.object].kind) == "mutex";
  const SiteId place = by_place_.try_emplace(place_key, entry->second).first->second;
  Site& site = sites_.emplace_back(step.op, place, tasks_[step.task].group, frees_mutex);
  site.quiet = is_quiet(site);
  tries_locks_ |= step.op == trace::Op::try_lock;
  found_news_ = true;
  return entry->second;
}

void Survey::take(const detail::Step& step, SiteId site) {
  latest_ = site;
  ++sites_[site].count;
  if (step.object != detail::no_index) touch(step, step.object, site);
  for (const detail::ObjectIndex object : step.more) {
    if (object != step.object) touch(step, object, site);
  }
}

void Survey::touch(const detail::Step& step, detail::ObjectIndex object, SiteId site) {
  if (log_.size() < longest_log) log_.push_back({step.task, object, site});
  // What tells critical sections apart is the lock that opens them.
  if (sites_[site].frees_mutex) return;
  if (object >= sources_.size()) sources_.resize(object + 16, no_site);
  if (!sites_[site].quiet) found_news_ |= source_in(sites_[site], sources_[object]).seen++ == 0;
  if (step.writes) sources_[object] = site;
}

void Survey::mark_global() {
  if (latest_ == no_site || sites_[latest_].global) return;
  sites_[latest_].global = cancels_ = found_news_ = true;
}

void Survey::end(const detail::World& world) {
  for (Site& site : sites_) site.most = std::max(site.most, site.count);
  ++runs_;
  if (!std::has_single_bit(runs_) && runs_ % 64 != 0 && !found_news_) return;
  study(world);
  loud_sites_.clear();
  for (SiteId id = 0; id < sites_.size(); ++id) {
    sites_[id].quiet = is_quiet(sites_[id]);
    if (!sites_[id].quiet) loud_sites_.push_back(id);
  }
}

/// Works out which sites met at an object that several tasks touched. They need not have done so in one run: the runs
/// in which two rare branches meet are the ones that matter most.
void Survey::study(const detail::World& world) {
  if (uses_.size() > longest_log) uses_.clear();
  std::vector<Use*> touched(world.objects().size());
  for (const Taken& taken : log_) {
    const std::uint64_t task = world.tasks()[taken.task].key;
    Use*& use = touched[taken.object];
    if (use == nullptr) use = &uses_.try_emplace(world.objects()[taken.object].key, task).first->second;
    use->shared |= use->task != task;
    if (std::ranges::find(use->sites, taken.site) == use->sites.end()) use->sites.push_back(taken.site);
  }
  std::erase(touched, nullptr);
  for (Use* use : touched) {
    for (const SiteId id : use->sites) sites_[id].studied = true;
    if (use->shared && use->related < use->sites.size()) relate_sites(*use);
  }
}

/// Makes each site that writes the object a source of all that touch it.
void Survey::relate_sites(Use& use) {
  const std::span<const SiteId> all = use.sites;
  std::vector<SiteId> source_of(sites_.size(), no_site);
  for (std::size_t at = 0; at < all.size(); ++at) {
    Site& site = sites_[all[at]];
    site.shared = true;
    if (site.frees_mutex) continue;
    source_in(site, no_site);
    for (const Site::Source& known : site.sources) {
      if (known.site != no_site) source_of[known.site] = all[at];
    }
    for (const SiteId other : all.subspan(at < use.related ? use.related : 0)) {
      const bool writes = sites_[other].op != trace::Op::load && !sites_[other].frees_mutex;
      if (writes && source_of[other] != all[at]) site.sources.emplace_back(other);
    }
  }
  use.related = all.size();
}

bool Survey::is_quiet(const Site& site) const {
  using enum trace::Op;
  if (site.global) return false;
  if (site.frees_mutex) return !tries_locks_;
  switch (site.op) {
    case spawn:
    case join:
    case end:
    case end_scope:
    case roam:
    case random:
      return true;
    case check:
    case end_timeout:
      return !cancels_;
    case load:
    case store:
    case exchange:
    case add:
    case sub:
    case bit_and:
    case bit_or:
    case cas:
      return site.studied && !site.shared;
    default:
      return false;
  }
}

}  // namespace twinrun::strategies
