#pragma once

#include <string>

#include <twinrun/trace/execution.hpp>

namespace twinrun::detail {

/// `worker main.1`.
std::string labelled(const std::string& name, const trace::Labels& labels);
/// `worker main.1 waits in lock for jobs #1, held by main, at pool.cpp:12`.
std::string describe_wait(const trace::Waiting& waiting, const trace::Labels& labels);

}  // namespace twinrun::detail
