// What the runs so far have shown of a program. It speaks of places in the source, never of single tasks, so a hundred
// tasks that one line spawned count as one.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include <twinrun/seeded/strategy.hpp>

namespace twinrun::strategies {

/// Counted in order of first sight. Only whether two locations are equal matters, since compilers number columns
/// differently and a seed must mean the same under each.
using SiteId = std::uint32_t;
inline constexpr SiteId no_site = UINT32_MAX;

/// One operation in the source, as run by the tasks that one place spawns.
struct Site {
  /// A site that writes an object which this one touches; `no_site` stands for the object's making.
  struct Source {
    SiteId site;
    std::uint32_t seen = 0;  ///< How often it was the latest writer when this site came.
  };

  trace::Op op;
  SiteId place;         ///< The first site at the same operation, whichever tasks run it.
  std::uint64_t group;  ///< Of the tasks that run it.
  bool frees_mutex;
  bool shared = false;      ///< Its object was touched by another task too.
  bool global = false;      ///< It has cancelled something or reported a failure.
  bool studied = false;     ///< `shared` has been worked out for some run.
  bool quiet = false;       ///< When it is taken seems not to matter to other tasks.
  std::uint32_t count = 0;  ///< In this run so far.
  std::uint32_t most = 0;   ///< In any one run.
  std::vector<Source> sources{};
};

class Survey {
 public:
  struct Taken {
    detail::TaskIndex task;
    detail::ObjectIndex object;
    SiteId site;
  };

  void begin();
  /// Before each pick.
  void admit_new_tasks(const detail::World& world);
  SiteId site_of(const detail::World& world, const detail::Step& step) {
    // Most tasks stand where they stood at the last pick.
    const KnownTask& task = tasks_[step.task];
    const bool is_same = task.op == step.op && task.where.line == step.where.line &&
                         task.where.column == step.where.column && task.where.file == step.where.file;
    return is_same && task.site != no_site ? task.site : look_up(world, step);
  }
  void take(const detail::Step& step, SiteId site);
  /// The latest step turned out to be global.
  void mark_global();
  void end(const detail::World& world);

  const Site& operator[](SiteId site) const { return sites_[site]; }
  /// The same for all tasks that one place spawned.
  std::uint64_t group_of(detail::TaskIndex task) const { return tasks_[task].group; }
  /// Those that are not quiet, as of the last run's end.
  std::span<const SiteId> loud_sites() const { return loud_sites_; }
  /// The site that last wrote `object` in this run.
  SiteId source_of(detail::ObjectIndex object) const { return object < sources_.size() ? sources_[object] : no_site; }
  /// This run's first steps, once for each object that they touch.
  std::span<const Taken> log() const { return log_; }
  /// Whether this run has reached a site, or a pair of a site and its source, that none did before.
  bool found_news() const { return found_news_; }

 private:
  struct Cached {
    std::uint64_t key = UINT64_MAX;
    SiteId site = no_site;
  };

  struct Use {
    std::uint64_t task;  ///< The key of the first to touch the object.
    bool shared = false;
    std::vector<SiteId> sites{};
    std::size_t related = 0;  ///< So many of them are each other's sources already.
  };
  struct KnownTask {
    std::uint64_t group;
    // The step that was last asked about.
    Location where{"", 0};
    trace::Op op = trace::Op::end;
    SiteId site = no_site;
  };
  struct File {
    const char* name = nullptr;
    std::uint64_t key = 0;
  };

  std::uint64_t key_of(const Location& location);
  SiteId look_up(const detail::World& world, const detail::Step& step);
  SiteId intern(const detail::World& world, const detail::Step& step, std::uint64_t place_key);
  void touch(const detail::Step& step, detail::ObjectIndex object, SiteId site);
  void study(const detail::World& world);
  void relate_sites(Use& use);
  bool is_quiet(const Site& site) const;

  std::vector<Site> sites_;
  std::vector<SiteId> loud_sites_;
  std::unordered_map<std::uint64_t, SiteId> by_key_;
  std::unordered_map<std::uint64_t, SiteId> by_place_;
  std::unordered_map<std::uint64_t, Use> uses_;  ///< By the key of the object.
  std::array<Cached, 256> cache_{};
  bool tries_locks_ = false;
  bool cancels_ = false;
  std::uint64_t runs_ = 0;

  std::array<File, 16> files_{};  ///< By address, which holds for one run only.
  std::vector<KnownTask> tasks_;
  std::vector<SiteId> sources_;
  std::vector<Taken> log_;
  SiteId latest_ = no_site;
  bool found_news_ = false;
};

}  // namespace twinrun::strategies
