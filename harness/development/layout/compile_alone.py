"""Checks that every source file and every header compiles alone.

Usage: compile_alone.py BUILD_FOLDER

A unity build hides a missing include behind the files that come before it. So this takes each target's command from
compile_commands.json, and checks the syntax of one file at a time. CXX names another compiler.

The system's headers would take most of the time, so a few bundles of them are precompiled. A file gets only a bundle
whose headers it includes anyway. Getting them sooner could hide what one of our headers lacks, so each of those is
checked alone too.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
UNITY_INCLUDE = re.compile(r'^#include "(.*)"$', re.MULTILINE)
# These targets compile the library's sources a second time.
SECOND_BUILDS = re.compile(r"/twinrun_second_\w+\.dir/")
# They concern only warnings and the code that is generated, and a precompiled header is passed over if they differ.
IGNORED_FLAGS = ("-O", "-g", "-f", "-m", "-W")
BUNDLED_HEADER = re.compile(
    r"/c\+\+/\d+/(\w+)$|/include/(gtest/gtest\.h|gmock/gmock\.h|fmt/format\.h|nlohmann/json\.hpp)$"
)
BUNDLED_MACROS = ("-DNDEBUG", "-DGTEST_", "-DFMT_", "-D_GLIBCXX_")
BUNDLES = 16

Command = tuple[str, ...]  # The file comes last.
Bundle = frozenset[str]  # Headers, and the -D flags that they heed.


def source_commands(build: Path) -> Iterator[Command]:
    for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        if SECOND_BUILDS.search(entry["file"]):
            continue
        words = shlex.split(entry["command"])
        flags = [word for word in words[1 : words.index("-o")] if not word.startswith(IGNORED_FLAGS)]
        source = Path(entry["file"])
        members = UNITY_INCLUDE.findall(source.read_text(encoding="utf-8")) if source.parent.name == "Unity" else []
        yield from ((os.environ.get("CXX", words[0]), *flags, "-xc++", member) for member in members)


def installed_header_commands(build: Path, prefix: Path, compiler: str) -> Iterator[Command]:
    subprocess.run(["cmake", "--install", build, "--prefix", prefix], check=True, stdout=subprocess.DEVNULL)
    for header in sorted((prefix / "include").rglob("*.hpp")):
        yield (compiler, "-std=c++23", "-DNDEBUG", f"-I{prefix / 'include'}", "-xc++", str(header))


def private_header_commands(reads: dict[Command, list[str]], prefix: Path) -> Iterator[Command]:
    """Each has the flags of a source file that includes it."""
    users = {
        os.path.realpath(file): command for command, files in reads.items() for file in files if file.endswith(".hpp")
    }
    for header, command in users.items():
        is_installed = "/include/" in header and (prefix / "include" / header.rpartition("/include/")[2]).exists()
        if Path(header).is_relative_to(ROOT) and not is_installed:
            yield (*command[:-1], header)


def files_read_by(command: Command) -> list[str]:
    return subprocess.run([*command, "-M"], capture_output=True, text=True, check=False).stdout.split()


def bundle_of(command: Command, files: list[str]) -> Bundle:
    headers = (found[1] or found[2] for file in files if (found := BUNDLED_HEADER.search(file)))
    return frozenset((*headers, *(word for word in command if word.startswith(BUNDLED_MACROS))))


def choose_bundles(wanted: Counter[Bundle]) -> dict[Bundle, Bundle]:
    """Picks a few, each saving the most that is left to save, and maps each wanted one to its largest part."""
    chosen: dict[Bundle, Bundle] = dict.fromkeys(wanted, frozenset())

    def improved_by(part: Bundle) -> list[Bundle]:
        return [whole for whole in wanted if part <= whole and len(part) > len(chosen[whole])]

    def saving(part: Bundle) -> int:
        return sum(wanted[whole] * (len(part) - len(chosen[whole])) for whole in improved_by(part))

    for _ in range(BUNDLES):
        best = max(wanted, key=saving)
        chosen.update(dict.fromkeys(improved_by(best), best))
    return chosen


def precompile(bundle: Bundle, compiler: str, folder: Path) -> Path:
    macros = [word for word in bundle if word.startswith("-D")]
    header = folder / f"{hash(bundle):x}.hpp"
    header.write_text("".join(f"#include <{name}>\n" for name in sorted(bundle.difference(macros))), encoding="utf-8")
    subprocess.run([compiler, "-std=c++23", "-w", *macros, "-xc++-header", header, "-o", f"{header}.gch"], check=True)
    return header


def precompile_for_each(
    reads: dict[Command, list[str]], compiler: str, folder: Path, pool: ThreadPoolExecutor
) -> dict[Command, Path]:
    """Gives each command the precompiled header that it may use."""
    wanted = {command: bundle_of(command, files) for command, files in reads.items()}
    chosen = choose_bundles(Counter(wanted.values()))
    headers = {bundle: pool.submit(precompile, bundle, compiler, folder) for bundle in set(chosen.values())}
    return {command: headers[chosen[bundle]].result() for command, bundle in wanted.items()}


def errors_of(command: Command, precompiled: Path) -> str:
    words = [*command, "-include", str(precompiled), "-fsyntax-only", "-w"]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    return f"{command[-1]} does not compile alone:\n{done.stderr}" if done.returncode else ""


def main() -> None:
    build = Path(sys.argv[1])
    sources = list(source_commands(build))
    compiler = sources[0][0]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        reads = dict(zip(sources, pool.map(files_read_by, sources), strict=True))
        headers = [
            *installed_header_commands(build, Path(scratch), compiler),
            *private_header_commands(reads, Path(scratch)),
        ]
        reads.update(zip(headers, pool.map(files_read_by, headers), strict=True))
        precompiled = precompile_for_each(reads, compiler, Path(scratch), pool)
        errors = [text for text in pool.map(errors_of, precompiled, precompiled.values()) if text]
    print(*errors, f"{len(reads) - len(errors)} of {len(reads)} files compile alone.", sep="\n")
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()
