// Memory for tasks' records. Tasks come and go by the thousand, which the C library answers by trimming its heap and
// growing it again. So each thread keeps the blocks that it has freed, up to a bound.
#pragma once

#include <cstddef>

namespace twinrun::detail {

void* allocate_record(std::size_t size);
void free_record(void* block, std::size_t size) noexcept;

}  // namespace twinrun::detail
