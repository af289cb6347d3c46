"""Calls into the C++ module that are safe in the user's own process: those that execute no scenario."""

import signal
from collections.abc import Callable
from pathlib import Path
from typing import ParamSpec, TypeVar

from . import _core, errors

Parameters = ParamSpec("Parameters")
Answer = TypeVar("Answer")

#: Holds the module and, in `_prefix`, what `cmake --install` gives: the command, its helper and the corpus.
HOME = Path(_core.__file__).parent
PREFIX = HOME / "_prefix"
COMMAND = PREFIX / "bin" / "twinrun"


def call(function: Callable[Parameters, Answer], *arguments: Parameters.args, **keywords: Parameters.kwargs) -> Answer:
    __tracebackhide__ = True
    try:
        return function(*arguments, **keywords)
    except _core.Refusal as refusal:
        raise errors._from_core(*refusal.args) from None


def ending(status: int) -> str:
    """How a process ended, from `Popen.returncode`."""
    return f"was ended by signal {-status} ({signal.strsignal(-status)})" if status < 0 else f"exited with {status}"
