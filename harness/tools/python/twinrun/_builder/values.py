"""Expressions, written with Python's operators."""

import operator
from collections.abc import Callable
from typing import NoReturn, SupportsIndex, TypeAlias

from .site import mistake

Operand: TypeAlias = "Value | int | str"
#: Text, in which variables stand as themselves until they get their names.
Parts: TypeAlias = "tuple[str | Variable, ...]"

# How tightly each operator binds in a scenario.
_OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _NEGATION, _ATOM = range(8)
_ESCAPES = str.maketrans({"\n": r"\n", "\t": r"\t", "\r": r"\r", "\\": r"\\", '"': r"\""})


def _binary(word: str, binding: int, *, reflected: bool = False) -> Callable[["Value", Operand], "Value"]:
    def apply(self: "Value", other: Operand) -> "Value":
        left, right = (value_of(other), self) if reflected else (self, value_of(other))
        return Value((*left._within(binding), f" {word} ", *right._within(binding + 1)), binding)

    return apply


class Value:
    """An expression of the scenario. `&`, `|` and `~` stand for `and`, `or` and `not`."""

    def __init__(self, parts: Parts, binding: int = _ATOM) -> None:
        self._parts = parts
        self._binding = binding

    def _within(self, binding: int) -> Parts:
        return self._parts if self._binding >= binding else ("(", *self._parts, ")")

    __or__, __ror__ = _binary("or", _OR), _binary("or", _OR, reflected=True)
    __and__, __rand__ = _binary("and", _AND), _binary("and", _AND, reflected=True)
    __add__, __radd__ = _binary("+", _SUM), _binary("+", _SUM, reflected=True)
    __sub__, __rsub__ = _binary("-", _SUM), _binary("-", _SUM, reflected=True)
    __mul__, __rmul__ = _binary("*", _PRODUCT), _binary("*", _PRODUCT, reflected=True)
    __truediv__, __rtruediv__ = _binary("/", _PRODUCT), _binary("/", _PRODUCT, reflected=True)
    __floordiv__, __rfloordiv__ = __truediv__, __rtruediv__
    __mod__, __rmod__ = _binary("%", _PRODUCT), _binary("%", _PRODUCT, reflected=True)
    __lt__, __le__ = _binary("<", _COMPARISON), _binary("<=", _COMPARISON)
    __gt__, __ge__ = _binary(">", _COMPARISON), _binary(">=", _COMPARISON)
    __eq__ = _binary("==", _COMPARISON)  # type: ignore[assignment]
    __ne__ = _binary("!=", _COMPARISON)  # type: ignore[assignment]
    __hash__ = object.__hash__

    def __neg__(self) -> "Value":
        return Value(("-", *self._within(_ATOM)), _NEGATION)

    def __invert__(self) -> "Value":
        return Value(("not ", *self._within(_NOT)), _NOT)

    def __bool__(self) -> NoReturn:
        raise mistake(
            "this value is known only when the scenario runs; write 'with b.if_(...)' for 'if', "
            "and '(a) & (b)', '(a) | (b)' and '~(a)' for 'and', 'or' and 'not'"
        )

    def __index__(self) -> NoReturn:
        raise mistake("this value is known only when the scenario runs; for a loop, write 'with b.for_(...)'")

    def __str__(self) -> NoReturn:
        raise mistake("this value is known only when the scenario runs; give it to b.print as an argument of its own")


class Variable(Value):
    """A variable, a parameter or a constant. One with no name gets `stem` and a number."""

    def __init__(self, owner: object, name: str | None, stem: str = "") -> None:
        super().__init__((self,))
        self._owner = owner
        self._name = None if name is None else checked_name(name)
        self._stem = stem
        self._uses = 0


def checked_name(name: object) -> str:
    if not isinstance(name, str) or not name.isidentifier():
        raise mistake(f"{name!r} is not a name")
    return name


def quoted(text: object) -> str:
    if not isinstance(text, str):
        raise mistake(f"expected a Python string, not {type(text).__name__}")
    if any(letter == "\0" or "\ud800" <= letter <= "\udfff" for letter in text):
        raise mistake(f"a scenario's string must be text, not {text!r}")
    return f'"{text.translate(_ESCAPES)}"'


def value_of(operand: object) -> Value:
    if isinstance(operand, Value):
        return operand
    if isinstance(operand, str):
        return Value((quoted(operand),))
    if not isinstance(operand, SupportsIndex):
        raise mistake(f"a scenario's values are integers, strings and Values, not {type(operand).__name__}")
    number = int(operator.index(operand))
    if not -(2**63) <= number < 2**63:
        raise mistake("this integer does not fit in 64 bits")
    return Value((str(number),), _ATOM if number >= 0 else _NEGATION)


def call_of(callee: str, operands: tuple[object, ...]) -> Parts:
    arguments = [part for operand in operands for part in (", ", *value_of(operand)._parts)]
    return (f"{callee}(", *arguments[1:], ")")
