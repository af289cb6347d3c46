"""Checks the keywords that stand for the command line's options."""

import operator
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, SupportsIndex, TypedDict, cast

from .errors import InputError

Runtime = Literal["p1", "p2"]
Profile = Literal["quick", "release", "nightly"]
PathLike = str | os.PathLike[str]

LARGEST = 2**64 - 1
MOST_PROCESSES = 1024
MOST_SHARDS = 100_000


class Limits(TypedDict, total=False):
    """The command line's `--max-*` flags."""

    max_file_size: int
    max_nesting: int
    max_expression: int
    max_depth: int
    max_tasks: int
    max_steps: int
    max_idle_steps: int
    max_work: int
    max_output: int
    max_states: int
    max_memory: int


class Options(Limits, total=False):
    """The limits, and the command line's flags for C++ programs."""

    no_races: bool
    memory_model: Literal["weak", "sc"]
    suppressions: PathLike | None
    racing_timers: bool
    step_limit: int


# The parser recurses this deep on the interpreter's own stack.
_CEILINGS = {"max_nesting": 1_000, "max_expression": 5_000}


def integer(name: str, value: object, least: int = 1, most: int = LARGEST) -> int:
    if isinstance(value, bool) or not isinstance(value, SupportsIndex):
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}")
    number = operator.index(value)
    if not least <= number <= most:
        raise InputError(f"{name} must be from {least} to {most}, not {number}")
    return number


def seed(value: object) -> int:
    return integer("seed", value, least=0)


def count(name: str, value: object) -> int:
    return integer(name, value, most=10**12)


def processes(name: str, value: object) -> int | None:
    return None if value is None else integer(name, value, most=MOST_PROCESSES)


def seconds(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise TypeError(f"{name} must be a number of seconds, not {type(value).__name__}")
    if not 0.001 <= value <= 1e9:
        raise InputError(f"{name} must be from 0.001 to 1e9 seconds, not {value}")
    return float(value)


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, not {type(value).__name__}")
    if any(letter == "\0" or "\ud800" <= letter <= "\udfff" for letter in value):
        raise InputError(f"{name} must be text, not {value!r}")
    return value


def one_of(name: str, value: object, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return str(value)


def runtime(value: object) -> str:
    return one_of("runtime", value, ("p1", "p2"))


def shard(value: object) -> tuple[int, int]:
    """From `(2, 4)` or `"2/4"`."""
    if isinstance(value, str):
        value = [int(part) if part.isdecimal() else part for part in value.split("/")]
    match value:
        case [int(index), int(total)]:
            total = integer("the number of shards", total, most=MOST_SHARDS)
            return integer("shard", index, most=total), total
        case _:
            raise InputError("write shard as (M, N) or 'M/N', such as (1, 4)")


def limits(given: Mapping[str, Any]) -> dict[str, int]:
    for name in given.keys() - Limits.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {name!r}")
    return {name: integer(name, value, most=_CEILINGS.get(name, LARGEST)) for name, value in given.items()}


def existing_file(name: str, value: PathLike) -> Path:
    if not Path(value).is_file():
        raise InputError(f"{name} must name a file, not {os.fspath(value)!r}")
    return Path(value).resolve()


def split(given: Options) -> tuple[Limits, dict[str, object]]:
    """The limits, and those of the options for C++ programs that change anything."""
    programs: dict[str, object] = {name: True for name in ("no_races", "racing_timers") if given.get(name)}
    if "memory_model" in given:
        programs["memory_model"] = one_of("memory_model", given["memory_model"], ("weak", "sc"))
    if (path := given.get("suppressions")) is not None:
        programs["suppressions"] = existing_file("suppressions", path)
    if "step_limit" in given:
        programs["step_limit"] = count("step_limit", given["step_limit"])
    for_programs = Options.__annotations__.keys() - Limits.__annotations__.keys()
    return cast(Limits, {name: value for name, value in given.items() if name not in for_programs}), programs
