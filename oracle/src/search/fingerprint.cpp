#include "fingerprint.hpp"

namespace twinrun::oracle {
namespace {

/// Up to eight fields of a byte or less, in one word.
template <class... Fields>
std::uint64_t packed(Fields... fields) {
  static_assert(((sizeof(Fields) == 1) && ...) && sizeof...(Fields) <= 8);
  std::uint64_t word = 0;
  ((word = word << 8 | static_cast<std::uint8_t>(fields)), ...);
  return word;
}

std::uint64_t halves(std::uint64_t high, std::uint32_t low) { return high << 32 | low; }

bool is_needed(std::uint64_t needed, std::size_t slot) { return slot >= 64 || (needed >> slot & 1) != 0; }

Value task_value(TaskId id) { return id == no_index ? Value{} : Value{Value::Kind::task, id}; }

}  // namespace

FingerprintTable::Slot& FingerprintTable::place_of(const Slot& wanted) {
  for (std::size_t at = wanted.high;; ++at) {
    Slot& slot = slots_[at & (slots_.size() - 1)];
    if (slot.number == no_index || (slot.high == wanted.high && slot.low == wanted.low)) return slot;
  }
}

std::pair<std::uint32_t, bool> FingerprintTable::insert(Fingerprint fingerprint) {
  if (count_ > slots_.size() / 4 * 3) {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
      if (slot.number != no_index) place_of(slot) = slot;
    }
  }
  const Slot wanted{fingerprint.high, static_cast<std::uint32_t>(fingerprint.low), count_};
  Slot& slot = place_of(wanted);
  if (slot.number != no_index) return {slot.number, false};
  slot = wanted;
  return {count_++, true};
}

Fingerprint Fingerprinter::of(const State& state, std::span<const TaskId> live) {
  state_ = &state;
  task_numbers_.assign(state.tasks.size(), no_index);
  object_numbers_.assign(state.objects.size(), no_index);
  words_ += state.tasks.size() + state.objects.size();
  met_.clear();
  for (const TaskId id : live) {
    task_numbers_[id] = met_.size();
    met_.push_back({task_value(id)});
  }
  current_ = {};
  for (const Value constant : *state.constants) add(constant);
  Fingerprint whole = current_;
  for (std::size_t next = 0; next != met_.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows meanwhile
    const Value value = met_[next].value;
    current_ = {};
    if (value.is_object()) {
      add(state.object(value));
    } else {
      add(state.task(value.index()));
    }
    met_[next].contents = current_;
    whole.add(current_.high);
    whole.add(current_.low);
  }
  return whole;
}

bool Fingerprinter::repeats_previous(std::size_t position) const {
  if (position == 0) return false;
  const Met& previous = met_[position - 1];
  return !previous.referred_to && !met_[position].referred_to && previous.contents == met_[position].contents;
}

std::uint64_t Fingerprinter::shape(const Task& task) const {
  Fingerprint summary;
  summary.add(packed(task.step.op, task.step.then, task.step.blocked, task.step.doomed));
  if (task.step.first.is_printable()) summary.add(task.step.first.data);
  if (task.strand.empty()) return summary.high;
  const Frame& frame = task.strand.top();
  summary.add(frame.pc);
  for (std::size_t slot = 0; slot < frame.slots.size(); ++slot) {
    const Value value = frame.slots[slot];
    if (value.is_printable() && is_needed(program_.code[frame.pc].needed, slot)) summary.add(value.data);
  }
  return summary.high;
}

std::uint32_t Fingerprinter::meet(Value value) {
  met_.push_back({value});
  return met_.size() - 1;
}

std::uint32_t Fingerprinter::number_of(Value value) {
  std::uint32_t& number = (value.is_object() ? object_numbers_ : task_numbers_)[value.index()];
  if (number == no_index) number = meet(value);
  met_[number].referred_to = true;
  return number;
}

void Fingerprinter::add(Value value) {
  const std::uint64_t data = value.is_object() || value.kind == Value::Kind::task ? number_of(value) : value.data;
  // Only an integer can need the top byte, and the first word says whether it does.
  const bool wide = data >> 48 != 0;
  add(data << 16 | packed(value.kind, wide));
  if (wide) add(data);
}

void Fingerprinter::add(BlockPlace place) {
  add(halves(place.task == no_index ? no_index : number_of(task_value(place.task)), place.index));
}

void Fingerprinter::add(const Task& task) {
  if (names_) {
    add(task.name);
    add(halves(task.children_made, task.objects_made));
  }
  const Step& step = task.step;
  if (task.ended) {
    add(packed(Op::wake, task.leaving.kind, task.reported));
    add(task.leaving.value);
    if (task.failed() && !task.reported) add(task.scope);
    return;
  }
  const auto present = static_cast<std::uint8_t>((step.object.is_set() ? 1 : 0) | (step.first.is_set() ? 2 : 0) |
                                                 (step.second.is_set() ? 4 : 0));
  add(packed(step.op, step.then, step.doomed, step.blocked, task.domain, task.resumed, task.leaving.kind, present));
  add(task.scope);
  if (step.object.is_set()) add(step.object);
  if (step.first.is_set()) add(step.first);
  if (step.second.is_set()) add(step.second);
  if (task.leaving.kind != Leaving::Kind::none) {
    add(task.leaving.value);
    add(halves(task.leaving.blocks, task.leaving.pc));
  }
  // The counts of frames and operands follow from the blocks and the step.
  add(halves(task.blocks.size(), task.holds.size()));
  for (const OpenBlock& block : task.blocks) {
    add(halves(block.pc, packed(block.kind, block.cancelled, block.fired)));
    if (block.kind == OpenBlock::Kind::scope || block.kind == OpenBlock::Kind::serve) add(block.failures);
    if (block.object.is_set()) add(block.object);
    if (block.answers.is_set()) add(block.answers);
  }
  for (const Hold& hold : task.holds) {
    add(hold.lock);
    add(packed(hold.shared));
  }
  add_frames(task);
  for (const Value operand : task.operands) add(operand);
}

void Fingerprinter::add_frames(const Task& task) {
  // A `break` on its way leads to a place whose needs the current instruction does not know.
  const bool escaping = task.leaving.kind == Leaving::Kind::escape;
  for (const Strand::Entry& entry : task.strand.entries()) {
    const Frame& frame = *entry.frame;
    add(frame.pc);
    const std::uint64_t needed = program_.code[frame.pc].needed;
    for (std::size_t slot = 0; slot < frame.slots.size(); ++slot) {
      if (escaping || is_needed(needed, slot)) add(frame.slots[slot]);
    }
  }
}

void Fingerprinter::add(const Object& object) {
  if (names_) add(halves(object.maker, object.ordinal));
  add(object.number);
  add(halves(object.buffer.size(), packed(object.closed, object.owner != no_index)));
  if (object.owner != no_index) add(task_value(object.owner));
  for (const Value value : object.buffer) add(value);
  add(object.waiters);
  add(object.senders);
}

void Fingerprinter::add(const Fifo<Waiter>& queue) {
  // What a waiter offers is among its task's operands.
  for (const Waiter& waiter : queue) {
    if (state_->is_void(waiter)) continue;
    add(task_value(waiter.task));
    add(waiter.arm);
  }
  add(Value{});
}

}  // namespace twinrun::oracle
