#pragma once

#include <string>

#include <twinrun/trace/composite.hpp>

namespace twinrun::detail {

/// Labels the two objects of a latch or a barrier: its count, and the one on which tasks wait.
void label_parts(auto& count, auto& awaited, const std::string& label) {
  count.set_name(std::string(trace::count_of) + label);
  awaited.set_name(label);
}

}  // namespace twinrun::detail
