#include <twinrun/latch.hpp>

#include "label_parts.hpp"

namespace twinrun {

Latch::Latch(std::size_t count, Location where) : count_(count, where), zero_(channel<bool>(0, where)) {
  detail::label_parts(count_, zero_.second, detail::label_of("latch", where));
  if (count == 0) zero_.first = {};
}

void Latch::set_name(std::string_view name) {
  detail::label_parts(count_, zero_.second, trace::composite_label("latch", name));
}

void Latch::count_down(std::size_t amount, Location where) {
  const std::size_t before = count_.fetch_sub(amount, where);
  if (amount > before) {
    count_.fetch_add(amount, where);
    throw Panic("a latch was counted down below zero");
  }
  if (amount == before && amount > 0) zero_.first.close(where);
}

Result<> Latch::wait(Location where) const {
  if (zero_.second.recv(where).error() == Error::cancelled) return std::unexpected(Error::cancelled);
  return {};
}

bool Latch::try_wait(Location where) const { return zero_.second.try_recv(where).error() == Error::closed; }

Result<> Latch::arrive_and_wait(std::size_t amount, Location where) {
  count_down(amount, where);
  return wait(where);
}

}  // namespace twinrun
