#include "snapshot.hpp"

#include <algorithm>
#include <cstring>

#include "../platform/modules.hpp"

namespace twinrun::plain {

Snapshot::Snapshot(Heap& heap) : heap_(heap) {
  heap.allocate(1, 1);  // It is mapped at its first use, which must not be undone.
  initial_heap_ = heap;
  for (const Module& module : modules()) {
    if (module.is_reset()) std::ranges::for_each(module.variables, [this](auto memory) { keep(memory); });
  }
  keep(heap.used());
}

void Snapshot::restore() const {
  const std::span<std::byte> grown = heap_.used().subspan(initial_heap_.used().size());
  zero_bytes(grown.data(), grown.size());
  heap_ = initial_heap_;
  for (const Copy& copy : copies_) std::memcpy(copy.from, copy.bytes.data(), copy.bytes.size());
}

}  // namespace twinrun::plain
