#pragma once

#include <filesystem>
#include <optional>

#include <twinrun/checks/hooks.hpp>
#include <twinrun/reports/candidate.hpp>
#include <twinrun/reports/failure.hpp>
#include <twinrun/workers/dialogue.hpp>

namespace twinrun::certify {

/// Thrown when the runtime has crashed, hung, thrown or broken a contract.
struct Misbehaviour {
  reports::Failure failure;
};

/// The program that holds a runtime, from the outside. It is started when it is needed, and again after a failure.
class Candidate {
 public:
  Candidate(std::filesystem::path program, workers::Seconds wait, workers::Heartbeat& heartbeat)
      : patience(wait), program_(std::move(program)), heartbeat_(heartbeat) {}

  /// Throws InputError if it is no candidate that this release can use.
  const reports::CandidateFacts& facts();
  /// Throws Misbehaviour, or Undecided if the scenario went past a limit.
  reports::CandidateAnswer ask(const reports::CandidateRequest& request);
  /// It refers to this object.
  checks::StandIn stand_in();

  workers::Seconds patience;

 private:
  void start();
  [[noreturn]] void give_up(reports::Failure failure, const reports::CandidateRequest& request);

  std::filesystem::path program_;
  workers::Heartbeat& heartbeat_;
  std::optional<workers::Dialogue> dialogue_;
  reports::CandidateFacts facts_;
};

}  // namespace twinrun::certify
