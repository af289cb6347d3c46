"""A scenario that is known to be well-formed."""

import os
from pathlib import Path
from typing import Any, Unpack

from . import _core, _native, _options
from ._options import Limits, PathLike
from .errors import Error


class Scenario:
    """Made by `load`, `parse` or a `Builder`. Two are equal if they differ only in layout, comments and file name."""

    def __init__(self, text: str | bytes, file: str = "<scenario>", **limits: Unpack[Limits]) -> None:
        if not isinstance(text, str | bytes):
            raise TypeError(f"a scenario's text must be a string, not {type(text).__name__}")
        self._file = os.fspath(file)
        self._limits = limits
        encoded = text.encode(errors="surrogatepass") if isinstance(text, str) else text
        self._source, self._formatted = _native.call(_core.parse, encoded, os.fsencode(file), _options.limits(limits))

    @property
    def source(self) -> str:
        """The text, into which the lines of events and failures point."""
        return self._source

    @property
    def file(self) -> str:
        """What reports call it."""
        return self._file

    @property
    def name(self) -> str:
        return Path(self._file).stem.strip("<>").encode(errors="replace").decode() or "scenario"

    def formatted(self) -> str:
        """The text in the standard layout, without comments."""
        return self._formatted

    def save(self, path: PathLike) -> Path:
        """Writes the text as a `.twin` file, whole or not at all."""
        _native.call(_core.write_file, os.fsencode(path), self._source)
        return Path(path)

    def _limits_with(self, more: Limits) -> dict[str, int]:
        """The limits under which it was read still hold."""
        return _options.limits(self._limits | more)

    def _is_on_disk(self) -> bool:
        try:
            return Path(self._file).is_file() and load(self._file, **self._limits).source == self._source
        except (OSError, Error):
            return False

    def __str__(self) -> str:
        return self._source

    def __repr__(self) -> str:
        return f"<Scenario {self._file!r}, {len(self._source.splitlines())} lines>"

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        """For IPython, and for the examples that Hypothesis prints."""
        printer.text('twinrun.parse("""\n' + self._source.replace("\\", "\\\\").replace('"""', '""\\"') + '""")')

    def __eq__(self, other: object) -> bool:
        return self._formatted == other._formatted if isinstance(other, Scenario) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._formatted)


def parse(text: str | bytes, file: str = "<scenario>", **limits: Unpack[Limits]) -> Scenario:
    """Reads a scenario from its text. Raises `ScenarioError` or `LimitExceeded`."""
    return Scenario(text, file, **limits)


def load(path: PathLike, **limits: Unpack[Limits]) -> Scenario:
    """Reads a `.twin` file. Raises `OSError`, `ScenarioError` or `LimitExceeded`."""
    most = _options.limits(limits).get("max_file_size", _core.default_file_size)
    text = bytearray()
    with Path(path).open("rb") as file:
        while len(text) <= most and (piece := file.read(1 << 16)):
            text += piece
    return Scenario(bytes(text), os.fspath(path), **limits)


def refuse_text(given: object) -> None:
    """For a scenario's text in the place of its path."""
    if isinstance(given, str) and ("\n" in given or "fn main(" in given) and not os.path.lexists(given):
        raise TypeError("a string is taken as a path; give a scenario's text to twinrun.parse")


def scenario_of(given: Scenario | PathLike, limits: Limits) -> Scenario:
    if isinstance(given, Scenario):
        return given
    refuse_text(given)
    if not isinstance(given, str | os.PathLike):
        raise TypeError(f"expected a Scenario or a path, not {type(given).__name__}")
    return load(given, **limits)
