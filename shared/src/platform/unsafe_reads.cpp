#include "unsafe_reads.hpp"

#include <array>
#include <csetjmp>
#include <csignal>

namespace twinrun::detail {
namespace {

constexpr std::array read_faults = {SIGSEGV, SIGBUS};
std::array<struct sigaction, NSIG> actions_before_unsafe_reads;
constinit thread_local sigjmp_buf* after_read_fault = nullptr;

/// Any other fault goes where it went before: it comes again by itself, or is raised again if it was sent.
void on_read_fault(int signal, siginfo_t* info, void* /*context*/) {
  if (after_read_fault && info->si_code > 0) siglongjmp(*after_read_fault, 1);
  sigaction(signal, &actions_before_unsafe_reads[signal], nullptr);
  if (info->si_code <= 0) raise(signal);
}

}  // namespace

UnsafeReads::UnsafeReads() {
  struct sigaction action{};
  action.sa_sigaction = on_read_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int signal : read_faults) sigaction(signal, &action, &actions_before_unsafe_reads[signal]);
}

UnsafeReads::~UnsafeReads() {
  for (const int signal : read_faults) {
    struct sigaction present{};
    sigaction(signal, nullptr, &present);
    if (present.sa_sigaction == on_read_fault) sigaction(signal, &actions_before_unsafe_reads[signal], nullptr);
  }
}

bool UnsafeReads::attempt(FunctionRef<void()> read) {
  struct Restore {
    ~Restore() { after_read_fault = nullptr; }
  } const restore;
  sigjmp_buf landing;
  if (sigsetjmp(landing, 0) != 0) return false;
  after_read_fault = &landing;
  read();
  return true;
}

}  // namespace twinrun::detail
