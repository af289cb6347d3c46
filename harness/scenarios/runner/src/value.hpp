// What a scenario's variables hold.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include <twinrun/atomic.hpp>
#include <twinrun/channel.hpp>
#include <twinrun/condvar.hpp>
#include <twinrun/mutex.hpp>
#include <twinrun/oracle/scenario.hpp>
#include <twinrun/rwlock.hpp>
#include <twinrun/semaphore.hpp>
#include <twinrun/send.hpp>
#include <twinrun/task.hpp>

namespace twinrun::runner {

using oracle::Symbol;
using Integer = std::int64_t;

struct TaskContext;
struct ChannelEnds;

/// What all of a scenario's shared objects have: the parts of their name.
struct Object {
  virtual ~Object() = default;

  const TaskContext* maker = nullptr;
  std::uint32_t ordinal = 0;
  std::string_view label;
};

template <class Primitive>
struct ObjectOf final : Object {
  template <class... Arguments>
  explicit ObjectOf(Arguments... arguments) : primitive(arguments...) {}
  Primitive primitive;
};

/// Every string is a literal, and so stands in the scenario.
struct Text {
  const std::string* content;
  bool operator==(const Text& other) const { return *content == *other.content; }
};

/// A child can pass on `self()` before its spawner has got a handle from `spawn`, so a task has two handles.
struct TaskValue {
  TaskContext* state;
  const TaskHandle* handle;
  bool operator==(const TaskValue& other) const { return state == other.state; }
};

using Unset = std::monostate;

/// It owns nothing: objects and tasks last until the execution is over.
using Value = std::variant<Unset, Integer, Symbol, Text, TaskValue, ObjectOf<ChannelEnds>*, ObjectOf<RawMutex>*,
                           ObjectOf<RawRwLock>*, ObjectOf<Semaphore>*, ObjectOf<Condvar>*, ObjectOf<Atomic<Integer>>*>;

inline bool is_set(const Value& value) { return !std::holds_alternative<Unset>(value); }
/// Null if the value is no object.
Object* object_in(const Value& value);

/// How a value shows in a trace, where the runtime finds this function by its name. Empty if it is unset.
std::string trace_value(const Value& value);
/// `an integer`, `a mutex`.
std::string_view kind_of(const Value& value);

/// Both ends stay together, since the destructor of a last end would be a `close`.
struct ChannelEnds {
  ChannelEnds(std::size_t capacity, Location where);

  Sender<Value> sender;
  Receiver<Value> receiver;
};

}  // namespace twinrun::runner

/// What a value points at outlives every task, and is either constant or guards itself.
template <>
struct twinrun::TrustedSend<twinrun::runner::Value> : std::true_type {};
