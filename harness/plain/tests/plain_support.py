"""Builds the programs of this folder with `twinrun c++`, each once for all the tests of a process."""

import functools
import subprocess
import tempfile
from pathlib import Path

from support import TWINRUN

PROGRAMS = Path(__file__).parent / "programs"
_built = tempfile.TemporaryDirectory(prefix="twinrun built, ")


@functools.cache
def build(source: str, *flags: str) -> Path:
    """`source` is a file of programs/. The program is named after it."""
    program = Path(tempfile.mkdtemp(dir=_built.name)) / Path(source).stem
    compiler = ["cc"] if source.endswith(".c") else ["c++", "-std=c++20"]
    subprocess.run([TWINRUN, *compiler, "-O1", PROGRAMS / source, "-o", program, *flags], check=True)
    return program
