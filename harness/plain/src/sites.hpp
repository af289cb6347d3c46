// Where in the program something happened, as a small number.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <twinrun/location.hpp>
#include <twinrun/platform/call_stack.hpp>

namespace twinrun::plain {

using detail::CodeAddress;

/// An instruction, together with the calls that led to it. 0 is the start of a thread.
using SiteId = std::uint32_t;
inline constexpr int site_bits = 21;

/// The sites of all runs so far, as a tree. Recursion is folded, so the program's size bounds the tree's.
class Sites {
 public:
  /// `address` is where a call returns to.
  [[gnu::always_inline]] SiteId child_of(SiteId parent, CodeAddress address) {
    Recent& recent = recent_[(address ^ parent * 0x9e3779b1U) % recent_.size()];
    if (recent.address != address || recent.parent != parent) [[unlikely]]
      recent = {address, parent, find_or_add(parent, address)};
    return recent.site;
  }

  CodeAddress address_of(SiteId site) const { return nodes_[site].address; }
  /// Innermost first.
  std::vector<detail::StackFrame> frames_of(SiteId site) const;

  struct Description {
    /// The user's innermost line. The column only tells apart the operations that share it.
    Location where{nullptr, 0};
    /// It lies in the standard library's own means of waiting, which count on more than the memory model promises.
    bool is_in_atomic_wait = false;
    /// It lies in a function whose name says that its compare-and-swap is strong.
    bool is_in_strong_swap = false;
    /// One of the calls that led to it is of a destructor, or lets go of a shared pointer's object.
    bool is_in_destruction = false;
    /// The name of a library that made one of those calls, and is not instrumented.
    const char* unseen_library = nullptr;
  };
  const Description& describe(SiteId site) {
    if (!nodes_[site].description.where.file) [[unlikely]]
      look_up(site);
    return nodes_[site].description;
  }

  /// From now on a site's description is only the place that `locate` gives for its address.
  void locate_with(Location (*locate)(CodeAddress));

 private:
  struct Node {
    CodeAddress address = 0;
    SiteId parent = 0;
    Description description{};
  };
  struct Recent {
    CodeAddress address = 0;
    SiteId parent = 0;
    SiteId site = 0;
  };

  SiteId find_or_add(SiteId parent, CodeAddress address);
  void look_up(SiteId site);

  Location (*locate_)(CodeAddress) = nullptr;
  std::vector<Node> nodes_{1};
  boost::unordered_flat_map<std::pair<SiteId, CodeAddress>, SiteId> children_;
  std::array<Recent, 8191> recent_{};
  std::set<std::string> files_;
  /// For each line of the user's: the instructions that were reached from it, numbered in order of first sight.
  std::map<std::pair<const char*, std::uint32_t>, std::map<CodeAddress, std::uint32_t>> columns_;
};

/// The calls under way on one thread. Each gets its site only when something inside it asks.
class CallPath {
 public:
  void enter(CodeAddress returns_to) { calls_.push_back({returns_to, 0}); }
  void leave() {
    if (!calls_.empty()) calls_.pop_back();
  }

  [[gnu::always_inline]] SiteId site_at(CodeAddress address, Sites& sites) {
    if (calls_.empty()) [[unlikely]]
      return sites.child_of(0, address);
    if (calls_.back().site == 0) name_calls(sites);
    return sites.child_of(calls_.back().site, address);
  }

 private:
  struct Entered {
    CodeAddress returns_to;
    SiteId site;
  };
  void name_calls(Sites& sites);

  std::vector<Entered> calls_;
};

}  // namespace twinrun::plain
