#include "sites.hpp"

#include <algorithm>

#include "platform/modules.hpp"

namespace twinrun::plain {

SiteId Sites::find_or_add(SiteId parent, CodeAddress address) {
  if (const auto known = children_.find({parent, address}); known != children_.end()) return known->second;
  // When the numbers run short, new sites do without their callers.
  constexpr std::size_t most_sites = std::size_t{1} << site_bits;
  if (nodes_.size() >= most_sites / 2 && parent != 0) return find_or_add(0, address);
  if (nodes_.size() == most_sites) return 0;

  SiteId site = parent;
  while (site != 0 && nodes_[site].address != address) site = nodes_[site].parent;
  if (site == 0) {
    site = nodes_.size();
    nodes_.push_back({address, parent});
  }
  children_.emplace(std::pair(parent, address), site);
  return site;
}

std::vector<detail::StackFrame> Sites::frames_of(SiteId site) const {
  std::vector<CodeAddress> stack;
  for (; site != 0; site = nodes_[site].parent) stack.push_back(nodes_[site].address - 1);
  return detail::frames_of(stack);
}

void Sites::locate_with(Location (*locate)(CodeAddress)) {
  locate_ = locate;
  for (Node& node : nodes_) node.description = {};
}

void Sites::look_up(SiteId site) {
  if (locate_) {
    nodes_[site].description = {locate_(nodes_[site].address)};
    return;
  }
  const std::vector<detail::StackFrame> frames = frames_of(site);
  const auto users = std::ranges::find_if(frames, [](const auto& frame) { return frame.is_users && frame.line != 0; });
  Location where("", 0);
  if (users != frames.end()) where = {files_.insert(users->file).first->c_str(), users->line};
  auto& columns = columns_[{where.file, where.line}];
  where.column = columns.try_emplace(nodes_[site].address, columns.size()).first->second;
  const auto waits = [](const auto& frame) { return frame.file.ends_with("/bits/atomic_wait.h"); };
  nodes_[site].description = {where, !frames.empty() && waits(frames.front())};
  nodes_[site].description.is_in_strong_swap =
      !frames.empty() && frames.front().function.contains("compare_exchange_strong");

  const auto destroys = [](const auto& frame) {
    return frame.function.starts_with('~') || frame.function.contains("::~") || frame.function.contains("p_counted_");
  };
  nodes_[site].description.is_in_destruction = std::ranges::any_of(frames, destroys);
  for (SiteId call = site; call != 0; call = nodes_[call].parent) {
    if (role_at(nodes_[call].address) != Module::Role::other) continue;
    const std::string path = detail::frames_of(std::span(&nodes_[call].address, 1)).back().module;
    if (path.empty()) continue;
    nodes_[site].description.unseen_library = files_.insert(path.substr(path.rfind('/') + 1)).first->c_str();
  }
}

void CallPath::name_calls(Sites& sites) {
  auto call = std::find_if(calls_.rbegin(), calls_.rend(), [](const Entered& each) { return each.site != 0; }).base();
  for (SiteId parent = call == calls_.begin() ? 0 : call[-1].site; call != calls_.end(); ++call) {
    parent = call->site = sites.child_of(parent, call->returns_to);
  }
}

}  // namespace twinrun::plain
