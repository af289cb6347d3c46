#include <stdexcept>
#include <string>
#include <vector>

#include <twinrun/launch/execute.hpp>
#include <twinrun/launch/runtimes.hpp>

#include "checking.hpp"

namespace twinrun::candidate {

bool Contract::suits(Runtime runtime) const {
  const backend::RuntimeEntry& entry = launch::entry_of(runtime);
  switch (needs) {
    case Needs::threads:
      return detail::has_threads;
    case Needs::domains:
      return entry.offers_domains;
    case Needs::sockets:
      return entry.offers_sockets;
    case Needs::seeds:
      return entry.run_seeded != nullptr;
    case Needs::nothing:
      break;
  }
  return true;
}

std::span<const Contract> contracts() {
  static const std::vector<Contract> all = [] {
    std::vector<Contract> joined;
    for (const auto part : {signal_contracts(), timer_contracts(), task_contracts(), outside_contracts()})
      joined.insert(joined.end(), part.begin(), part.end());
    return joined;
  }();
  return all;
}

// Not `twinrun::run`, which would take a seed from the environment.
void run_on(Runtime runtime, const std::function<void()>& body, unsigned domains) {
  for (const unsigned workers : {1U, 3U}) {
    const detail::Ending ending =
        launch::execute(runtime, {.workers = workers, .domains = domains, .stack_size = Config().stack_size}, body);
    if (ending.failure) std::rethrow_exception(ending.failure);
    if (ending.execution.outcome.verdict == Verdict::deadlock)
      throw Deadlock(detail::describe_deadlock(ending.execution));
  }
}

void together(std::initializer_list<std::function<void()>> bodies) {
  scope([&](Scope& tasks) {
    for (const std::function<void()>& body : bodies) tasks.spawn([&body] { body(); });
  });
}

void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

void require_no_deadlock(const char* otherwise, const std::function<void()>& body) try {
  body();
} catch (const Deadlock& deadlock) {
  throw std::runtime_error(std::string(otherwise) + '\n' + deadlock.what());
}

}  // namespace twinrun::candidate
