"""Runs the real command, whose path is in TWINRUN, in a scratch folder."""

import json
import os
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

TWINRUN = Path(os.environ["TWINRUN"])
T = TypeVar("T")

HELLO = 'fn main() { print("hello", 1 + 2) }\n'
RACE = """
let count = atomic(0)
fn bump() { seen = load(count); store(count, seen + 1) }
fn main() {
  scope { spawn bump(); spawn bump() }
  total = load(count)
  print(total)
}
"""
DEADLOCK = """let a = mutex()
let b = mutex()
fn pay() { with(a) { with(b) { } } }
fn refund() { with(b) { with(a) { } } }
fn main() { scope { spawn pay(); spawn refund() } }
"""
LIVELOCK = "let flag = atomic(0)\nfn main() { loop { seen = load(flag); if seen == 1 { break } } }\n"


def wait_for(probe: Callable[[], T | None]) -> T:
    """Has no deadline of its own, since the machine may be slow. CTest has one."""
    while (found := probe()) is None:
        time.sleep(0.01)
    return found


def children_of(process: int) -> list[int]:
    return [int(word) for word in Path(f"/proc/{process}/task/{process}/children").read_text().split()]


class CommandTest(unittest.TestCase):
    command = TWINRUN

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="twinrun it's ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="surrogateescape"))
        return path

    def start(self, *words: str | Path, program: Path | None = None) -> "subprocess.Popen[str]":
        process = subprocess.Popen(
            [program or self.command, *words],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="surrogateescape",
        )
        self.addCleanup(process.kill)
        return process

    def finish(self, process: "subprocess.Popen[str]", status: int) -> tuple[str, str]:
        out, err = process.communicate()
        self.assertEqual(process.returncode, status, f"{process.args!r}\n{out}\n{err}")
        return out, err

    def out(self, status: int, *words: str | Path) -> str:
        return self.finish(self.start(*words), status)[0]

    def err(self, status: int, *words: str | Path) -> str:
        return self.finish(self.start(*words), status)[1]

    def json(self, status: int, *words: str | Path) -> Any:
        return json.loads(self.out(status, words[0], "--json", *words[1:]))

    def report(self, folder: str = "twinrun-out") -> Any:
        return json.loads((self.folder / folder / "report.json").read_text(encoding="utf-8"))

    def paste(self, status: int, text: str) -> str:
        """Gives a shell the first command that `text` offers."""
        lines = text.splitlines()
        command = lines[lines.index("Repeat it with:") + 1]
        return self.finish(self.start("-c", command, program=Path("/bin/bash")), status)[0]
