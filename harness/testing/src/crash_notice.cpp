#include "crash_notice.hpp"

#include <array>
#include <mutex>

#include <twinrun/platform/process.hpp>

namespace twinrun::detail {
namespace {

/// One for each thread that searches.
constinit std::array<std::atomic<const CrashNotice*>, 64> live_notices{};

void print_notices() {
  for (auto& slot : live_notices) {
    if (const CrashNotice* notice = slot.exchange(nullptr)) notice->print();
  }
}

}  // namespace

CrashNotice::CrashNotice(const search::TokenHeader& header, const search::Schedule& schedule,
                         const std::string& command)
    : header_(header), schedule_(schedule), command_(command) {
  static std::once_flag installed;
  std::call_once(installed, call_before_crash, print_notices);
  for (auto& slot : live_notices) {
    const CrashNotice* empty = nullptr;
    if (!slot.compare_exchange_strong(empty, this)) continue;
    slot_ = &slot;
    return;
  }
}

CrashNotice::~CrashNotice() {
  if (slot_ != nullptr) slot_->store(nullptr);
}

void CrashNotice::print() const {
  search::TokenHeader header = header_;
  header.verdict = Verdict::crash;
  write_error("\ncrash: the process is ending in the middle of a run.\nRepeat it with:\n  TWINRUN_REPLAY=");
  search::write_token(header, schedule_, [](std::string_view piece) { write_error(piece); });
  write_error(" ");
  write_error(command_);
  write_error("\n");
}

}  // namespace twinrun::detail
