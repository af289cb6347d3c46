#include <algorithm>
#include <atomic>

#include <twinrun/core/task_record.hpp>
#include <twinrun/task_local.hpp>

#include "task_extras.hpp"

namespace twinrun::detail {

std::uint64_t new_local_key() {
  static constinit std::atomic<std::uint64_t> next = 0;
  return next.fetch_add(1);
}

void* task_local(std::uint64_t key, FunctionRef<std::shared_ptr<void>()> make) {
  auto& locals = this_record().own.extra().locals;
  const auto found = std::ranges::find_if(locals, [&](const auto& local) { return local.first == key; });
  return (found == locals.end() ? locals.emplace_back(key, make()) : *found).second.get();
}

}  // namespace twinrun::detail
