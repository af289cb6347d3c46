"""twinrun_instrument, with the twinrun that is installed in PREFIX and with its sources."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).parent
SOURCES = HERE.parents[3]
PREFIX = Path(os.environ["PREFIX"])
FETCHED = f"""include(FetchContent)
FetchContent_Declare(twinrun SOURCE_DIR "{SOURCES}")
FetchContent_MakeAvailable(twinrun)
"""
FOUND = "find_package(twinrun REQUIRED)\n"
PROGRAM = f'add_executable(count "{HERE}/instrumented/count.cpp")\n'


class Instrument(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="twinrun instrument ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def call(self, status: int, *words: str | Path) -> str:
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + (done.stderr if status != 0 else "")

    def configure(self, status: int, source: Path, *options: str) -> str:
        text = self.call(status, "cmake", "-GNinja", "-Bbuild", "-S", source, f"-DCMAKE_PREFIX_PATH={PREFIX}", *options)
        return " ".join(text.split())

    def configure_lines(self, status: int, lines: str) -> str:
        start = "cmake_minimum_required(VERSION 3.25)\nproject(user CXX)\n"
        (self.folder / "CMakeLists.txt").write_text(start + lines, encoding="utf-8")
        return self.configure(status, self.folder)

    def finds_the_race(self, c: str, cxx: str, kind: str) -> None:
        options = (f"-DCMAKE_C_COMPILER={c}", f"-DCMAKE_CXX_COMPILER={cxx}", f"-DKIND={kind}")
        self.configure(0, HERE / "instrumented", *options)
        self.call(0, "ninja", "-C", "build")
        self.call(0, "build/count")
        explore = (PREFIX / "bin/twinrun", "explore", "--runs", "50")
        self.assertRegex(self.call(1, *explore, "--", "build/count"), r"(?s)a data race on `hits`.*counter\.c:3")
        self.assertEqual(json.loads(self.call(0, *explore, "--json", "--", "build/count", "lock"))["verdict"], "pass")

    def test_a_static_library_with_gcc(self) -> None:
        self.finds_the_race("gcc", "g++", "STATIC")

    def test_a_shared_library_with_gcc(self) -> None:
        self.finds_the_race("gcc", "g++", "SHARED")

    @unittest.skipUnless(shutil.which("clang++-19"), "clang 19 is not installed")
    def test_a_shared_library_with_clang(self) -> None:
        self.finds_the_race("clang-19", "clang++-19", "SHARED")

    def test_the_installed_command_compiles_too(self) -> None:
        command = PREFIX / "bin/twinrun"
        self.call(0, command, "cc", "-c", HERE / "instrumented/counter.c")
        self.call(0, command, "c++", HERE / "instrumented/count.cpp", "counter.o", "-o", "count")
        self.assertIn("a data race on `hits`", self.call(1, command, "explore", "--", "./count"))

    def test_it_says_why_it_cannot(self) -> None:
        for before, target, cause in (
            ("", "absent", "takes one target"),
            ("", "twinrun::testing", "does not compile it"),
            ("target_compile_options(count PRIVATE -fsanitize=undefined,address)", "count", "undefined,address"),
            ("set(CMAKE_CXX_FLAGS -fsanitize=thread)", "count", "built with -fsanitize=thread"),
            ("set(CMAKE_SYSTEM_PROCESSOR aarch64)", "count", "only on x86-64, and this build is for aarch64"),
        ):
            self.assertIn(cause, self.configure_lines(1, f"{FOUND}{PROGRAM}{before}\ntwinrun_instrument({target})\n"))

    def test_the_library_is_built_only_for_a_project_that_asks(self) -> None:
        for call, is_built in (("", False), ("twinrun_instrument(count)\n", True)):
            self.configure_lines(0, FETCHED + PROGRAM + call)
            self.assertEqual("libtwinrun_plain" in self.call(0, "ninja", "-C", "build", "-t", "commands"), is_built)
