"""What twinrun raises. A failing scenario is a result, not an exception."""

import re
from typing import Any


class Error(Exception):
    """The base of all of twinrun's exceptions."""


class InputError(Error, ValueError):
    """An option, a file or a folder cannot be used."""


class ScenarioError(InputError):
    """A mistake in a scenario. `line` and `column` count from 1, and are 0 if unknown."""

    def __init__(self, text: str, file: str = "", line: int = 0, column: int = 0, message: str = "") -> None:
        super().__init__(text)
        self.file = file
        self.line = line
        self.column = column
        self.message = message or text


class BuilderError(ScenarioError):
    """A mistake in the use of a `Builder`. `file` and `line` name the Python that made it."""


class ReplayError(InputError):
    """A file is cut off, from a later release, or no replay at all."""


class LimitExceeded(Error):
    """A scenario went past a limit. `limit` is the keyword that raises it, such as `max_steps`."""

    def __init__(self, text: str) -> None:
        super().__init__(re.sub(r"--max[-a-z]+(?= raises)", lambda flag: flag[0][2:].replace("-", "_"), text))
        keyword = re.search(r"(max_\w+) raises", str(self))
        self.limit = keyword[1] if keyword else ""


class HarnessError(Error, RuntimeError):
    """twinrun itself failed, as with a full disk or a process that was killed from outside."""


class Failed(Error, AssertionError):
    """From a result's `assert_ok`. Its text is the report."""


def _from_core(kind: str, *details: Any) -> Error:
    """The exception for the arguments of a `_core.Refusal`."""
    kinds: dict[str, type[Error]] = {
        "input": InputError,
        "scenario": ScenarioError,
        "replay": ReplayError,
        "limit": LimitExceeded,
        "harness": HarnessError,
    }
    return kinds[kind](*details)
