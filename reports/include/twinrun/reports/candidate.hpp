// What `twinrun certify` and a candidate say to each other. The candidate is a program that holds one runtime. It
// first greets, and then answers each line of its standard input with one of its own.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <twinrun/trace/execution.hpp>

namespace twinrun::reports {

/// Begins each of a candidate's lines, since its runtime may print too.
inline constexpr std::string_view candidate_mark = "\x1etwinrun ";

struct ContractFacts {
  std::string name;
  std::string rule;  ///< The row of the table that it speaks for.
  bool is_offered = true;
};

/// The greeting. The first two fields keep their names in every release, so that any other release can be refused.
struct CandidateFacts {
  std::uint32_t seam_version = 0;
  std::string release;
  std::string name;
  bool offers_seeds = false;
  bool offers_domains = false;
  std::vector<ContractFacts> contracts;
};

struct CandidateRequest {
  std::string contract;  ///< Empty: run the scenario once.
  std::string file;
  std::string source;
  unsigned workers = 1;
  std::optional<std::uint64_t> seed;  ///< Unset: a free run, in which each task logs what it saw.
  std::optional<std::uint64_t> jitter_seed;
  std::optional<std::uint64_t> step_limit;
};

struct CandidateAnswer {
  trace::Execution execution;
  std::vector<trace::Observation> log;
  std::string broken;  ///< What the contract found, or what the runtime threw.
  std::string limit;   ///< The one that the scenario went past.
};

}  // namespace twinrun::reports
