#include "survey.hpp"

#include <algorithm>
#include <string_view>

namespace twinrun::strategies {
namespace {

constexpr std::size_t longest_log = 1 << 16;
constexpr int group_bits = 28;

Site::Source& source_in(Site& site, SiteId source) {
  const auto found = std::ranges::find(site.sources, source, &Site::Source::site);
  return found != site.sources.end() ? *found : site.sources.emplace_back(source);
}

}  // namespace

void Survey::begin() {
  for (Site& site : sites_) site.count = 0;
  sources_.clear();
  log_.clear();
  latest_ = no_site;
  found_news_ = false;
}

SiteId Survey::site_of(const detail::World& world, const detail::Step& step) {
  const std::uint64_t place = (std::uint64_t{step.where.line} & 0xfffff) << 14 | (step.where.column & 0xffU) << 6 |
                              static_cast<std::uint64_t>(step.op);
  const std::uint64_t key = place << group_bits | group_of(world.tasks()[step.task]);
  Cached& cached = cache_[key * 0x9e3779b97f4a7c15 >> 56];
  if (cached.key != key) cached = {key, intern(world, step, key)};
  return cached.site;
}

SiteId Survey::intern(const detail::World& world, const detail::Step& step, std::uint64_t key) {
  const auto [entry, is_new] = by_key_.try_emplace(key, sites_.size());
  if (!is_new) return entry->second;
  const bool frees_mutex = step.op == trace::Op::unlock && step.object != detail::no_index &&
                           std::string_view(world.objects()[step.object].kind) == "mutex";
  const SiteId place = by_place_.try_emplace(key >> group_bits, entry->second).first->second;
  Site& site = sites_.emplace_back(step.op, place, group_of(world.tasks()[step.task]), frees_mutex);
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
  if (runs_++ % 64 != 0 && !found_news_) return;
  study(world);
  loud_sites_.clear();
  for (SiteId id = 0; id < sites_.size(); ++id) {
    sites_[id].quiet = is_quiet(sites_[id]);
    if (!sites_[id].quiet) loud_sites_.push_back(id);
  }
}

/// Works out which sites met at an object that several tasks touched.
void Survey::study(const detail::World& world) {
  struct Use {
    detail::TaskIndex task = detail::no_index;
    bool shared = false;
    std::vector<SiteId> sites{};
  };
  std::vector<Use> uses(world.objects().size());
  for (const Taken& taken : log_) {
    Use& use = uses[taken.object];
    use.shared |= use.task != detail::no_index && use.task != taken.task;
    use.task = taken.task;
    if (std::ranges::find(use.sites, taken.site) == use.sites.end()) use.sites.push_back(taken.site);
  }
  for (const Use& use : uses) {
    for (const SiteId id : use.sites) {
      Site& site = sites_[id];
      site.studied = true;
      site.shared |= use.shared;
      if (!use.shared || site.frees_mutex) continue;
      source_in(site, no_site);
      for (const SiteId other : use.sites) {
        if (sites_[other].op != trace::Op::load && !sites_[other].frees_mutex) source_in(site, other);
      }
    }
  }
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
      return true;
    case check:
    case end_timeout:
      return !cancels_;
    case load:
    case store:
    case exchange:
    case add:
    case cas:
      return site.studied && !site.shared;
    default:
      return false;
  }
}

}  // namespace twinrun::strategies
