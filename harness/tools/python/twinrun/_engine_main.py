"""The engine process. It is run as a script, and imports nothing of the package but `_core`, to start quickly."""

import hashlib
import importlib
import os
import signal
import sys
from collections.abc import Callable
from multiprocessing.connection import Connection


def serve(connection: "Connection[object, tuple[bytes, tuple[object, ...], str, tuple[object, ...]]]") -> None:
    core = importlib.import_module("_core")
    core.become_engine()

    def listen(share: float | None, text: str) -> None:
        connection.send(("progress", share, text))

    # Shrinking meets the same few executions thousands of times. This is filled in a worker, and ends with it.
    answers: dict[bytes, object] = {}

    def judge(execution: str, shrinking: bool, beat: Callable[[], None]) -> object:
        key = hashlib.blake2b(execution.encode()).digest() if shrinking else b""
        if not shrinking or key not in answers:
            connection.send(("judge", execution, shrinking))
            while not connection.poll(0.02):
                beat()
            answers[key] = connection.recv()
        return answers[key]

    while True:
        folder, context, method, arguments = connection.recv()
        os.chdir(folder)
        try:
            work = getattr(core.Work(listen, *context), method)
            connection.send(("result", work(*(judge if each is Ellipsis else each for each in arguments))))
        except core.Refusal as refusal:
            connection.send(("refusal", *refusal.args))


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.path.append(sys.argv[1])
    try:
        serve(Connection(int(sys.argv[2])))
    except (EOFError, ConnectionError):
        sys.exit()  # Its user has gone.
