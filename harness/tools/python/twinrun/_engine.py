"""Has scenarios executed outside the interpreter.

The C++ runs each piece of work in a forked worker under a watchdog, and only a process with one thread can fork
safely. So the work goes to an engine: a small Python process that holds the module, and is kept between calls. This
side only waits on a socket, which frees the GIL. To stop a call, it kills the engine.
"""

import json
import multiprocessing.connection
import os
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _native, errors
from ._progress import Meter

#: Gets an execution's JSON, and whether it is one of shrinking. Says what is wrong with it, if anything.
Judge = Callable[[str, bool], str | None]


@dataclass(frozen=True)
class Context:
    limits: dict[str, int]
    hang_after: float = 30
    out: Path = Path()
    jobs: int | None = None
    programs: dict[str, object] = field(default_factory=dict)


class _Engine:
    def __init__(self) -> None:
        self._connection, theirs = multiprocessing.connection.Pipe()
        script = Path(__file__).with_name("_engine_main.py")
        with theirs:
            # In a session of its own, since Ctrl-C at a prompt is not meant for an idle engine.
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", script, _native.HOME, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._owner = os.getpid()
        self.stop = weakref.finalize(self, self._kill, self._process, self._connection, self._owner)

    @staticmethod
    def _kill(process: subprocess.Popen[bytes], connection: Any, owner: int) -> None:
        connection.close()
        if os.getpid() == owner:
            process.kill()
        process.wait()

    def is_usable(self) -> bool:
        return os.getpid() == self._owner and self._process.poll() is None

    def converse(self, request: object, meter: Meter, judge: Judge | None) -> list[Any]:
        """Gives the last message: a result or a refusal."""
        self._through(self._connection.send, request)
        while True:
            while not self._connection.poll(0.1):
                meter.tick()
            match self._through(self._connection.recv):
                case ["progress", share, text]:
                    meter.update(share, text)
                case ["judge", execution, shrinking] if judge:
                    self._through(self._connection.send, judge(execution, shrinking))
                case last:
                    return list(last)

    def _through(self, transfer: Callable[..., Any], *message: object) -> Any:
        try:
            return transfer(*message)
        except (EOFError, ConnectionError):
            raise errors.HarnessError(f"twinrun's engine {_native.ending(self._process.wait())}") from None


class _Idle(threading.local):
    """The kernel ends an engine with the thread that started it. A property that calls twinrun needs a second."""

    def __init__(self) -> None:
        self.engines: list[_Engine] = []


_idle = _Idle()


def call(context: Context, meter: Meter, method: str, *arguments: object, judge: Judge | None = None) -> Any:
    """A method of `_core.Work`. `...` among the arguments stands for `judge`."""
    __tracebackhide__ = True
    programs = {name: bytes(value) if isinstance(value, Path) else value for name, value in context.programs.items()}
    settings = (bytes(_native.COMMAND), bytes(context.out), context.limits, context.jobs, context.hang_after, programs)
    request = (
        Path.cwd().as_posix(),
        settings,
        method,
        [None if each is ... and not judge else each for each in arguments],
    )
    engine = _idle.engines.pop() if _idle.engines else None
    if engine is None or not engine.is_usable():
        engine = _Engine()
    try:
        kind, *details = engine.converse(request, meter, judge)
    except BaseException:
        engine.stop()
        raise
    # A worker that was killed in mid-question would leave the answer for the next call to trip over.
    if judge is None or (kind == "result" and '"watchdog"' not in details[0]):
        _idle.engines.append(engine)
    if kind == "refusal":
        raise errors._from_core(*details)
    return json.loads(details[0])
