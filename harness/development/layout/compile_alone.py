"""Checks that every source file and every installed header compiles alone.

Usage: compile_alone.py BUILD_FOLDER

A unity build hides a missing include behind the files that come before it. So this takes each target's command from
compile_commands.json, and checks the syntax of one file at a time. CXX names another compiler.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

UNITY_INCLUDE = re.compile(r'^#include "(.*)"$', re.MULTILINE)
# These targets compile the library's sources a second time.
SECOND_BUILDS = re.compile(r"/twinrun_second_\w+\.dir/")

Command = list[str]


def source_commands(build: Path) -> Iterator[Command]:
    for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        if SECOND_BUILDS.search(entry["file"]):
            continue
        words = shlex.split(entry["command"])
        words = [os.environ.get("CXX", words[0]), *words[1 : words.index("-o")]]
        source = Path(entry["file"])
        members = UNITY_INCLUDE.findall(source.read_text(encoding="utf-8")) if source.parent.name == "Unity" else []
        yield from ([*words, member] for member in members)


def header_commands(build: Path, prefix: Path, compiler: str) -> Iterator[Command]:
    subprocess.run(["cmake", "--install", build, "--prefix", prefix], check=True, stdout=subprocess.DEVNULL)
    for header in sorted((prefix / "include").rglob("*.hpp")):
        yield [compiler, "-std=c++23", f"-I{prefix / 'include'}", "-xc++", "/dev/null", "-include", str(header)]


def errors_of(command: Command) -> str:
    done = subprocess.run([*command, "-fsyntax-only", "-w"], capture_output=True, text=True, check=False)
    return f"{command[-1]} does not compile alone:\n{done.stderr}" if done.returncode else ""


def main() -> None:
    build = Path(sys.argv[1])
    commands = list(source_commands(build))
    with tempfile.TemporaryDirectory() as prefix, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        commands += header_commands(build, Path(prefix), commands[0][0])
        errors = [text for text in pool.map(errors_of, commands) if text]
    print(*errors, f"{len(commands) - len(errors)} of {len(commands)} files compile alone.", sep="\n")
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()
