#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "order/shadow.hpp"
#include "platform/modules.hpp"

namespace twinrun::plain {

class ControlledRun;
struct Thread;

/// Decides what becomes of each race that the detector finds, and puts it into words.
class RaceReporter final : public ShadowListener {
 public:
  explicit RaceReporter(ControlledRun& run) : run_(run) {}

  void note_allocation(AddressRange block, SiteId site) { allocations_.push_back({block, site}); }
  void conflict(std::uintptr_t address, PastAccess earlier, PastAccess later) override;
  void forget_objects_in(std::uintptr_t word) override;
  std::string describe_memory(std::uintptr_t address) const;

  /// The thread whose access is being checked.
  Thread* accessor = nullptr;

 private:
  struct Allocation {
    AddressRange block;
    SiteId site;
  };

  const char* unseen_library_in(PastAccess earlier, PastAccess later) const;
  bool may_follow_unseen_count(PastAccess earlier, PastAccess later) const;
  bool is_suppressed(std::uintptr_t address, SiteId earlier, SiteId later);
  std::string describe_access(const char* when, PastAccess access) const;

  ControlledRun& run_;
  std::vector<Allocation> allocations_;  ///< Only a traced run keeps them.
};

/// `file.cpp:12`, without its folders.
std::string short_place(Location where);

}  // namespace twinrun::plain
