"""Temporary folders that go even if the process is told to end."""

import contextlib
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

#: Those of every thread, each with the process that made it.
_folders: dict[Path, int] = {}


class _Ending(BaseException):
    """Unwinds a call as Ctrl-C does, which stops the processes that write to its folder."""


def _end_by(number: int) -> None:
    for folder, owner in _folders.copy().items():
        if owner == os.getpid():
            shutil.rmtree(folder, ignore_errors=True)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


@contextlib.contextmanager
def _unwinding_before_the_end() -> Iterator[None]:
    """Puts off a SIGTERM or SIGHUP that would end the process at once. A program's own handlers are left alone."""
    owner = os.getpid()
    received = []

    def unwind(number: int, _frame: object) -> None:
        if os.getpid() != owner:  # A fork has the handler, but not the call.
            _end_by(number)
        received.append(number)
        raise _Ending

    can_handle = threading.current_thread() is threading.main_thread()
    taken = [
        each for each in (signal.SIGTERM, signal.SIGHUP) if can_handle and signal.getsignal(each) == signal.SIG_DFL
    ]
    try:
        for number in taken:
            signal.signal(number, unwind)
        yield
    finally:
        for number in taken:
            if signal.getsignal(number) is unwind:
                signal.signal(number, signal.SIG_DFL)
        if received:
            _end_by(received[0])


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    with _unwinding_before_the_end():
        folder = Path(tempfile.mkdtemp(prefix="twinrun-")).resolve()
        _folders[folder] = os.getpid()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            del _folders[folder]
