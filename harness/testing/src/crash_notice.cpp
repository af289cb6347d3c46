#include "crash_notice.hpp"

#include <array>
#include <mutex>

#include <twinrun/platform/process.hpp>

#include "platform/last_acts.hpp"
#include "repeating.hpp"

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
                         const std::string& command, const Assertions& assertions)
    : header_(header), schedule_(schedule), command_(command), assertions_(assertions) {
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

void CrashNotice::print_token(const search::TokenHeader& header) const {
  std::size_t size = 0;
  search::write_token(header, schedule_, [&](std::string_view piece) { size += piece.size(); });
  if (size > longest_token_in_a_command) {
    KeptFile file(".token");
    search::write_token(header, schedule_, [&](std::string_view piece) { file.append(piece); });
    if (const std::string_view path = file.finish(); !path.empty()) return write_error(path);
  }
  search::write_token(header, schedule_, [](std::string_view piece) { write_error(piece); });
}

void CrashNotice::print() const {
  search::TokenHeader header = header_;
  header.verdict = Verdict::crash;
  write_error("\ncrash: the process is ending in the middle of a run.\n");
  if (const auto& failed = assertions_.first_failed()) {
    write_error("Before that, an assertion failed: ");
    write_error(failed->complaint.message);
    write_error("\n");
  }
  write_error("Repeat it with:\n  TWINRUN_REPLAY=");
  print_token(header);
  write_error(" ");
  write_error(command_);
  write_error("\n");
}

}  // namespace twinrun::detail
