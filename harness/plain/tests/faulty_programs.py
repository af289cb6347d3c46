"""The programs in programs/faulty. Each file holds many, of which its first argument picks one."""

import subprocess
from pathlib import Path
from typing import Any

from plain_support import PROGRAMS, build
from support import CommandTest


def executable(source: str) -> Path:
    return build(f"faulty/{source}")


def programs_in(source: str) -> list[str]:
    return subprocess.run([executable(source)], check=True, capture_output=True, text=True).stdout.split()


def place_of(source: str, text: str) -> str:
    """FILE:LINE of the one line that holds `text`."""
    lines = (PROGRAMS / "faulty" / source).read_text(encoding="utf-8").splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if text in line)
    return f"{source}:{number}"


def message_of(hunt: Any) -> str:
    return str(hunt["failure"]["message"] or hunt["failure"]["execution"]["message"])


class FaultyTest(CommandTest):
    def explore(self, status: int, source: str, program: str, *flags: str) -> Any:
        return self.json(status, "explore", *flags, "--", executable(source), *program.split())
