// Runs one piece of work in a worker process.
#pragma once

#include <expected>
#include <string>

#include <twinrun/application/context.hpp>
#include <twinrun/reports/failure.hpp>

namespace twinrun::application {

/// What `work` returned, or its crash or hang. Throws Undecided if it ran into a limit, Interrupted, or
/// std::runtime_error.
std::expected<std::string, reports::Failure> isolated(const workers::ForkedCall& work, const std::string& name,
                                                      const Context& context);

/// The two halves of `isolated`, for a pool of one's own: the job to add, and what its end means.
workers::ForkedCall minding_limits(workers::ForkedCall work);
std::expected<std::string, reports::Failure> answer_or_failure(const workers::Ended& ended, const std::string& name);

/// Of a process that crashed or hung. The caller adds the command that repeats it.
reports::Failure failure_of(const workers::Ended& ended, const std::string& name);

}  // namespace twinrun::application
