// Each is in the file of this folder that has its name, and `certify` is with `gate`.
#pragma once

#include "../arguments.hpp"
#include "../console.hpp"
#include "../exit_status.hpp"

namespace twinrun::cli {

Command run_command, outcomes_command, check_command, explore_command, replay_command, fuzz_command, compare_command,
    internals_command, mutants_command, gate_command, certify_command, merge_command, lint_command, compile_cpp_command,
    compile_c_command;

}  // namespace twinrun::cli
