#include <algorithm>
#include <mutex>
#include <tuple>

#include <twinrun/global.hpp>
#include <twinrun/seeded/controller.hpp>

namespace twinrun {
namespace {

struct GlobalList {
  std::mutex mutex;
  std::vector<const GlobalInfo*> entries;
};

/// Made by the first Global, so it outlives them all.
GlobalList& global_list() {
  static GlobalList list;
  return list;
}

}  // namespace

detail::GlobalEntry::GlobalEntry(GlobalInfo info) : info_(std::move(info)) {
  const std::lock_guard held(global_list().mutex);
  global_list().entries.push_back(&info_);
}

detail::GlobalEntry::~GlobalEntry() {
  const std::lock_guard held(global_list().mutex);
  std::erase(global_list().entries, &info_);
}

std::vector<GlobalInfo> globals() {
  // Any step of another task may have made or destroyed one.
  if (detail::Controller* controller = detail::current_controller()) controller->touch_everything();
  std::vector<GlobalInfo> all;
  const std::lock_guard held(global_list().mutex);
  all.reserve(global_list().entries.size());
  for (const GlobalInfo* info : global_list().entries) all.push_back(*info);
  std::ranges::sort(all, {}, [](const GlobalInfo& info) { return std::tie(info.name, info.declared.line); });
  return all;
}

}  // namespace twinrun
