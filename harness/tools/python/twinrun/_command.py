"""Runs the `twinrun` command that the package carries, which alone holds the generator and reaches the helper."""

import contextlib
import json
import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from typing import Any

from . import _native
from .errors import HarnessError, InputError

_BAD_INPUT = 2
_HARNESS_FAILED = 4
_PROGRESS = re.compile(r" *(\d+)% (.*)")


def flags(options: Mapping[str, object]) -> list[str]:
    """`max_steps=5` as `--max-steps=5`. A list repeats its flag, and None leaves it out."""
    words = []
    for name, given in options.items():
        for value in given if isinstance(given, list) else [] if given is None else [given]:
            flag = f"--{name.replace('_', '-')}"
            words += [flag, ""] if value == "" else [f"{flag}={value}"]
    return words


def _stop(process: subprocess.Popen[str]) -> None:
    """As Ctrl-C would, so that it can mark its report as incomplete."""
    try:
        process.send_signal(signal.SIGINT)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=5)
    finally:
        process.kill()


def call(command: str, words: list[str], on_progress: Callable[[float, str], None], cwd: str | None = None) -> Any:
    """Gives the command's JSON. If this process dies, the command's next line of progress ends it too."""
    notes = []
    with (
        tempfile.TemporaryFile() as output,
        subprocess.Popen(
            [_native.COMMAND, command, "--json", *words],
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            env=os.environ | {"TWINRUN_PROGRESS_SECONDS": "0.1"},
        ) as process,
    ):
        assert process.stderr is not None
        try:
            for line in process.stderr:
                if progress := _PROGRESS.match(line):
                    on_progress(int(progress[1]) / 100, progress[2])
                else:
                    notes.append(line.removeprefix("twinrun: "))
            status = process.wait()
        except BaseException:
            _stop(process)
            raise
        output.seek(0)
        data = json.loads(output.read() or "{}") if 0 <= status <= _HARNESS_FAILED else {}

    if status == _BAD_INPUT:
        raise InputError("".join(notes).strip())
    # A gate's report lists the errors of the harness, and is then not `ok`.
    if not data or "error" in data or (status == _HARNESS_FAILED and "errors" not in data):
        raise HarnessError(f"twinrun {command} {_native.ending(status)}\n{''.join(notes)}".strip())
    return data
