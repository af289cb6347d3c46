"""`twinrun c++`, and what the other commands do with its programs."""

import os
import re
import subprocess
from pathlib import Path
from unittest import mock

from plain_support import PROGRAMS, build
from support import HELLO, TWINRUN, CommandTest

COMPILER = os.environ["TWINRUN_CXX"]
README = (Path(__file__).parents[3] / "README.md").read_text(encoding="utf-8")
REPLAY = "twinrun-out/publish.replay.json"
TINY = "int count;\nint main() { return count; }\n"


class Exploring(CommandTest):
    def explore(self, status, way, *flags):
        return self.json(status, "explore", *flags, "--", build("publish.cpp"), way)

    def test_a_race_is_saved_and_replays_on_each_runtime(self):
        found = self.explore(1, "early")
        self.assertEqual((found["verdict"], found["replay"]), ("race", str(self.folder / REPLAY)))
        for runtime in ("p1", "p2"):
            replayed = self.json(1, "replay", REPLAY, "--runtime", runtime)
            self.assertEqual((replayed["verdict"], replayed["reproduced"]), ("race", True))

    def test_a_sound_program_passes_and_runs_free_by_itself(self):
        self.assertEqual(self.explore(0, "sound", "--runs", "500")["runs"], 500)
        self.assertIn(self.finish(self.start("sound", program=build("publish.cpp")), 0), [("", ""), ("42\n", "")])

    def test_no_races_finds_what_comes_of_one(self):
        self.assertEqual(self.explore(1, "early", "--no-races")["verdict"], "panic")
        self.assertTrue(self.json(1, "replay", REPLAY)["reproduced"])

    def test_an_older_value_is_read_only_under_the_weak_model(self):
        self.assertIn("read the older value 0", self.out(1, "explore", "--", build("publish.cpp"), "relaxed"))
        self.explore(0, "relaxed", "--memory-model", "sc")

    def test_outcomes_are_listed_once_each(self):
        listed = self.json(0, "outcomes", "--", build("publish.cpp"), "sound")
        self.assertTrue(listed["complete"])
        self.assertCountEqual([outcome["output"] for outcome in listed["outcomes"]], [[], ["42"]])
        self.assertFalse(self.json(3, "outcomes", "--runs", "1", "--", build("publish.cpp"), "sound")["complete"])

    def test_a_replay_names_its_suppressions(self):
        self.write("known.txt", "race:payload\n")
        self.write("other.txt", "race:something_else\n")
        self.explore(1, "early", "--suppressions", "other.txt")
        self.json(1, "replay", REPLAY)
        self.json(0, "replay", REPLAY, "--suppressions", "known.txt")
        self.write("other.txt", "payload\n")
        self.assertIn("other.txt:1: ", self.err(2, "replay", REPLAY))
        (self.folder / "other.txt").unlink()
        self.assertIn("other.txt", self.err(2, "replay", REPLAY))

    def test_a_scenario_takes_no_flag_of_a_program(self):
        self.write("hello.twin", HELLO)
        self.assertIn("--no-races is for a program", self.err(2, "explore", "--no-races", "hello.twin"))

    def test_the_readme_shows_a_real_report(self):
        self.write("config.cpp", README.split("```cpp\n")[1].split("```")[0])
        self.out(0, "c++", "-O1", "-g", "config.cpp", "-o", "config")
        printed = self.out(1, "explore", "--", "./config").replace(f"{self.folder}/", "")
        shown = README.split("```text\n")[1].split("```")[0]
        # Compilers name a lambda each in their own way.
        steady = [line for line in shown.splitlines() if not re.match(r"    \S|Found after|  twinrun replay", line)]
        self.assertEqual([line for line in printed.splitlines() if line in steady], steady)


class Compiling(CommandTest):
    def compile_without_us(self, *flags):
        self.write("tiny.cpp", TINY)
        subprocess.run([COMPILER, "tiny.cpp", *flags], cwd=self.folder, check=True)

    def test_compiling_and_linking_may_be_apart_and_print_nothing(self):
        flags = ["-std=c++20", "-Wall", "-Werror", "-O2", "-flto"]
        self.assertEqual(self.err(0, "c++", *flags, "-c", PROGRAMS / "publish.cpp"), "")
        self.assertEqual(self.err(0, "c++", *flags, "publish.o", "-o", "publish"), "")
        self.assertEqual(self.json(1, "explore", "--", "./publish", "early")["verdict"], "race")

    def test_a_question_goes_to_the_compiler(self):
        self.assertEqual(self.out(0, "c++", "--version"), subprocess.check_output([COMPILER, "--version"], text=True))
        self.out(0, "cc", "-v")
        with mock.patch.dict(os.environ, TWINRUN_CXX="no-such-compiler", CXX=f"{TWINRUN} c++"):
            self.assertIn("no-such-compiler", self.err(2, "c++", "tiny.cpp"))

    def test_a_program_that_is_not_instrumented_is_refused(self):
        self.compile_without_us("-o", "tiny")
        self.assertIn("not instrumented", self.err(2, "explore", "--", "./tiny"))

    def test_so_is_one_that_was_only_linked_by_us(self):
        self.compile_without_us("-c")
        self.out(0, "c++", "tiny.o", "-o", "tiny")
        self.assertIn("-flto", self.err(2, "explore", "--", "./tiny"))

    def test_so_is_the_real_sanitizer(self):
        self.assertIn("real thread sanitizer", self.err(2, "c++", "-fsanitize=thread", "tiny.cpp"))
        self.compile_without_us("-fsanitize=thread", "-o", "tiny")
        self.assertIn("real ThreadSanitizer", self.err(2, "explore", "--", "./tiny"))
