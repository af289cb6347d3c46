#include "value.hpp"

#include <array>
#include <tuple>
#include <type_traits>

#include <twinrun/trace/event.hpp>

#include "task_context.hpp"

namespace twinrun::runner {

Object* object_in(const Value& value) {
  return std::visit(
      []<class T>(T held) -> Object* {
        if constexpr (std::is_pointer_v<T>) return held;
        return nullptr;
      },
      value);
}

std::string trace_value(const Value& value) {
  if (const auto* integer = std::get_if<Integer>(&value)) return std::to_string(*integer);
  if (const auto* symbol = std::get_if<Symbol>(&value)) return std::string(to_string(*symbol));
  if (const auto* text = std::get_if<Text>(&value)) return trace::quote(*text->content);
  if (const auto* task = std::get_if<TaskValue>(&value)) return task->state->name();
  const Object* object = object_in(value);
  return object ? trace::object_name(object->maker->name(), object->ordinal) : std::string();
}

std::string_view kind_of(const Value& value) {
  static constexpr std::array<std::string_view, std::variant_size_v<Value>> kinds = {
      "nothing", "an integer",        "a symbol",    "a string",  "a task",   "a channel",
      "a mutex", "a read-write lock", "a semaphore", "a condvar", "an atomic"};
  return kinds[value.index()];
}

ChannelEnds::ChannelEnds(std::size_t capacity, Location where) {
  std::tie(sender, receiver) = channel<Value>(capacity, where);
}

}  // namespace twinrun::runner
