#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <twinrun/oracle/limits.hpp>

namespace twinrun::oracle {
namespace {

constexpr auto all_limits = std::to_array<LimitDescription>({
    {&Limits::file_size, "--max-file-size", "bytes in a scenario"},
    {&Limits::nesting, "--max-nesting", "nested blocks"},
    {&Limits::expression, "--max-expression", "terms in one expression"},
    {&Limits::depth, "--max-depth", "open calls and blocks in one task"},
    {&Limits::tasks, "--max-tasks", "tasks in one execution"},
    {&Limits::steps, "--max-steps", "steps in one execution"},
    {&Limits::idle_steps, "--max-idle-steps", "statements in a row with no operation"},
    {&Limits::work, "--max-work", "statements in one execution"},
    {&Limits::output, "--max-output", "bytes of output in one execution"},
    {&Limits::states, "--max-states", "states in one search of the oracle"},
    {&Limits::memory, "--max-memory", "bytes in one execution or one search of the oracle"},
});

}  // namespace

std::span<const LimitDescription> limit_descriptions() { return all_limits; }

const LimitDescription& describe(Limit limit) {
  return *std::ranges::find(all_limits, limit, &LimitDescription::limit);
}

LimitExceeded::LimitExceeded(Limit limit, const Limits& limits, std::string_view where)
    : std::runtime_error(fmt::format("{}{}more than {} {}; {} raises the limit", where, where.empty() ? "" : ": ",
                                     limits.*limit, describe(limit).what, describe(limit).flag)),
      limit_(limit) {}

}  // namespace twinrun::oracle
