"""Shows how far a long call has come."""

import shutil
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Progress:
    share: float | None
    """From 0 to 1, if it is known."""
    text: str
    seconds: float
    """Since the call began."""


#: True shows it on standard error, and a function gets it up to ten times a second.
ProgressOption = bool | Callable[[Progress], object]


class _Display:
    """A bar on a terminal or in a notebook, and an occasional line elsewhere. A short call shows nothing."""

    def __init__(self) -> None:
        self._stream = sys.stderr
        self._draws = self._stream.isatty() or type(self._stream).__module__.startswith("ipykernel")
        self._next = 1.0 if self._draws else 10.0
        self._drawn = 0

    def __call__(self, progress: Progress) -> None:
        if progress.seconds < self._next:
            return
        self._next = progress.seconds + (0.2 if self._draws else 10)
        line = f"{progress.seconds:.0f} s  {progress.text}"
        if progress.share is not None:
            bar = f"[{'#' * int(24 * progress.share):.<24}] " if self._draws else ""
            line = f"{bar}{progress.share:4.0%}  {line}"
        if self._draws:
            self._draw(line[: shutil.get_terminal_size().columns - 1])
        else:
            print(line, file=self._stream, flush=True)

    def _draw(self, line: str) -> None:
        print(f"\r{line:<{self._drawn}}", end="" if line else "\r", file=self._stream, flush=True)
        self._drawn = len(line)

    def erase(self) -> None:
        if self._drawn:
            self._draw("")


class Meter:
    """The progress of one call."""

    def __init__(self, option: ProgressOption, text: str) -> None:
        if not isinstance(option, bool) and not callable(option):
            raise TypeError(f"progress must be True, False or a function, not {type(option).__name__}")
        self._display = _Display() if option is True and sys.stderr else None
        self._listener = option if callable(option) else self._display
        self._began = time.monotonic()
        self._share: float | None = None
        self._text = text

    def update(self, share: float | None, text: str) -> None:
        self._share, self._text = share, text
        self.tick()

    def tick(self) -> None:
        if self._listener:
            self._listener(Progress(self._share, self._text, time.monotonic() - self._began))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        if self._display:
            self._display.erase()
