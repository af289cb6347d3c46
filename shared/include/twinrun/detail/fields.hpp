// Asks a question of every field of an aggregate, by initialising it from probes that convert only to the types that
// pass. Structured bindings, which reflection libraries use, are a hard error on base classes and anonymous unions, and
// need a count that C arrays throw off. Initialisation reaches all of those, and bit-fields too.
#pragma once

#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

namespace twinrun::detail {

/// Each element of a C array counts as a field. Those past the limit are not looked at.
inline constexpr std::size_t field_limit = 1024;
/// How far to look for the last field that has no default.
inline constexpr std::size_t required_field_limit = 64;

struct AnyValue {
  template <class Field>
  operator Field() const {
    __builtin_unreachable();
  }
};

struct AnyReference {
  template <class Field>
  operator Field&() const {
    __builtin_unreachable();
  }
};

template <class Test>
struct PassingValue {
  template <class Field>
    requires(Test::template passes<Field>)
  operator Field() const {
    __builtin_unreachable();
  }
  // As this binds an rvalue, the converting constructor of a std::variant or the like cannot outrank it.
  template <class Field>
    requires(!Test::template passes<Field>)
  operator Field() && = delete;
  // Only a field that is a reference to const deduces a const type.
  template <class Field>
    requires std::is_const_v<Field>
  operator Field&() const volatile&& = delete;
};

template <class Probe, std::size_t>
using Repeated = Probe;

template <class T, class Probe, class Indices, class... Last>
inline constexpr bool initialised_by = false;
template <class T, class Probe, std::size_t... Index, class... Last>
  requires requires { T{Repeated<Probe, Index>()..., Last()...}; }
inline constexpr bool initialised_by<T, Probe, std::index_sequence<Index...>, Last...> = true;

template <class T, std::size_t Count, class Probe = AnyValue, class... Last>
inline constexpr bool takes = initialised_by<T, Probe, std::make_index_sequence<Count>, Last...>;

/// The most values that `T` takes, given that it takes `Count`.
template <class T, std::size_t Count, std::size_t Stride = 1>
consteval std::size_t count_fields() {
  if constexpr (Count + Stride <= field_limit && takes<T, Count + Stride>) {
    return count_fields<T, Count + Stride, Stride * 2>();
  } else if constexpr (Stride > 1) {
    return count_fields<T, Count>();
  } else {
    return Count;
  }
}

/// The fewest values that `T` takes, if any number does.
template <class T, std::size_t Least = 0>
consteval std::optional<std::size_t> required_fields() {
  if constexpr (takes<T, Least>) {
    return Least;
  } else if constexpr (Least < required_field_limit) {
    return required_fields<T, Least + 1>();
  } else {
    return std::nullopt;
  }
}

/// If no list of values fits an aggregate, either a field is a reference, and then it has no default constructor, or a
/// base has a protected destructor, as std::enable_shared_from_this does. That hides the fields.
template <class T>
concept ShowsFields =
    std::is_aggregate_v<T> && (required_fields<T>().has_value() || !std::is_default_constructible_v<T>);

/// Whether `Test::passes<Field>` holds for each base and field of `T`, and no field is a reference.
template <ShowsFields T, class Test>
consteval bool all_fields_pass() {
  if constexpr (constexpr auto required = required_fields<T>(); required.has_value()) {
    constexpr std::size_t count = count_fields<T, *required>();
    using Probe = PassingValue<Test>;
    // Room for one more means a reference with a default, or that clang went inside a field that did not pass.
    return takes<T, count, Probe> &&
           (count == field_limit || !(takes<T, count, Probe, AnyValue> || takes<T, count, Probe, AnyReference>));
  } else {
    return false;
  }
}

}  // namespace twinrun::detail
