#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <twinrun/platform/errno.hpp>
#include <twinrun/platform/profile.hpp>

namespace twinrun {

enum class Runtime {
  p1,  ///< An OS thread for each task.
  p2,  ///< Coroutines on work-stealing workers.
};

/// "p1", "p2", or the name of a runtime from `twinrun_add_runtime` that the program links. Throws
/// std::invalid_argument for any other.
Runtime runtime_named(std::string_view name);

/// What is left unset comes from TWINRUN_RUNTIME (default p2), TWINRUN_WORKERS (default: one for each usable CPU),
/// TWINRUN_SEED and TWINRUN_COMPACT_STACKS. `run` throws std::invalid_argument for a value that makes no sense.
struct Config {
  std::optional<Runtime> runtime{};
  std::optional<unsigned> workers{};    ///< P2's threads, 1 to 1,024. Raised to `domains` if it is less.
  std::optional<std::uint64_t> seed{};  ///< Set: seeded mode.
  /// How much stack a task may use, 16 KiB to 1 GiB. The default is 1 MiB, and on the web 256 KiB.
  std::size_t stack_size = detail::default_stack_size;
  unsigned domains = 1;  ///< Groups of workers, or on P1 of CPUs, for `roam`. 1 to 1,024.
  /// Set: the bare profile. This many stacks are reserved at the start, and a `spawn` that would need more throws.
  std::optional<std::size_t> fixed_stacks{};
  /// P2 sets aside the stack of a task that has waited for about a second. Only a task with a scope open may then lend
  /// its locals while it waits; see docs/compact-stacks.md.
  std::optional<bool> compact_stacks{};
};

}  // namespace twinrun
