"""The command in a prefix of its own, with a small corpus in place of the built-in one."""

import os
import shutil
import signal
from unittest import mock

from support import DEADLOCK, HELLO, TWINRUN, CommandTest, wait_for

CORPUS = "prefix/share/twinrun/corpus"


class Installed(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.command = self.folder / "prefix/bin/twinrun"
        self.command.parent.mkdir(parents=True)
        shutil.copy(TWINRUN, self.command)
        self.write(f"{CORPUS}/hello.twin", HELLO)

    def script(self, name: str, text: str) -> None:
        self.write(f"prefix/{name}", f"#!/bin/sh\n{text}\n").chmod(0o755)

    def test_a_file_dropped_among_the_regressions_is_run(self) -> None:
        gate = ("gate", "--stage", "regressions", "--stage", "scenarios", "--seeds", "5")
        self.assertEqual(self.json(0, *gate)["regressions"], [])
        self.write("bank.twin", DEADLOCK)
        shutil.copy(
            self.json(1, "explore", "bank.twin")["replay"], self.write(f"{CORPUS}/regressions/bank.twin", HELLO).parent
        )
        report = self.json(1, *gate)
        self.assertEqual(
            [(one["name"], one["status"]) for one in report["regressions"] + report["scenarios"]],
            [("regressions/bank", "passed"), ("regressions/bank.replay", "failed"), ("hello", "passed")],
        )

    def test_each_program_of_the_corpus_must_be_there_and_agree(self) -> None:
        self.write(f"{CORPUS}/programs/greet.cpp", "")
        self.assertIn("libexec/twinrun/greet: No such file", self.err(4, "gate", "--stage", "programs"))
        self.script("libexec/twinrun/greet", "echo hello")
        self.assertIn("1 passed", self.out(0, "gate", "--stage", "programs"))
        self.script("libexec/twinrun/greet", "echo $TWINRUN_RUNTIME")
        self.assertIn("1 program failed", self.out(1, "gate", "--stage", "programs"))

    def test_a_missing_or_broken_helper_is_the_harness_failing(self) -> None:
        for command in ("gate", "fuzz", "mutants", "internals"):
            self.assertIn("twinrun-internals: No such file", self.err(4, command))
        self.script("bin/twinrun-internals", "echo case c; echo mutant m")
        self.assertIn("gave no result", self.err(4, "mutants"))

    def test_a_mutant_that_survives_fails_the_gate(self) -> None:
        self.script(
            "bin/twinrun-internals",
            """case "$1 $2" in
              list*) echo case c; echo mutant sly ;;
              *sly) echo '{"mutants": [{"name": "sly", "killed": false, "runs": 9}]}'; exit 1 ;;
              *) echo '{}' ;;
            esac""",
        )
        self.assertIn("survived after 9 runs", self.out(1, "mutants"))
        self.assertIn("Gate failed: 1 mutant survived", self.out(1, "gate", "--stage", "mutants"))

    def test_a_mutant_is_not_caught_by_a_timeout(self) -> None:
        self.script(
            "bin/twinrun-internals",
            """case "$1 $2" in
              list*) echo case c; echo mutant slow ;;
              *slow) exec sleep 1000 ;;
              *) echo '{}' ;;
            esac""",
        )
        report = self.json(3, "gate", "--stage", "mutants", "--hang-after", "0.3")
        self.assertEqual((report["reasons"], report["mutants"][0]["killed"]), (["1 mutant inconclusive"], False))

    def test_a_program_that_gets_no_thread_is_inconclusive(self) -> None:
        self.write(f"{CORPUS}/programs/greet.cpp", "")
        complaint = "echo 'twinrun: cannot start another thread'"
        of_std_thread = "echo '  what():  Resource temporarily unavailable' >&2; kill -ABRT $$"
        for ending in (f"{complaint} >&2; kill -ABRT $$", f"{complaint} >&2; exit 1", complaint, of_std_thread):
            self.script("libexec/twinrun/greet", f"if [ $TWINRUN_RUNTIME = p1 ]; then {ending}; fi")
            self.assertIn("short of resources", self.out(3, "gate", "--stage", "programs"))
        self.script("libexec/twinrun/greet", f"if [ $TWINRUN_RUNTIME = p1 ]; then {complaint}; fi; exit 1")
        self.out(3, "compare", "--", "prefix/libexec/twinrun/greet")

    def test_fuzzing_leaves_no_temporary_file_however_it_ends(self) -> None:
        self.script(
            "bin/twinrun-internals", "echo case c; echo mutant m; [ $1 = list ] || { : >busy; exec sleep 1000; }"
        )
        temporary = self.folder / "temporary"
        temporary.mkdir()
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            with self.subTest(ending), mock.patch.dict(os.environ, TMPDIR=str(temporary)):
                process = self.start("fuzz", "--jobs", "1")
                wait_for(lambda: (self.folder / "busy").exists() or None)
                process.send_signal(ending)
                self.finish(process, -ending)
                (self.folder / "busy").unlink()
                self.assertEqual(os.listdir(temporary), [])

    def test_fuzzing_that_decides_nothing_is_inconclusive(self) -> None:
        self.assertFalse(self.json(3, "fuzz", "--cases", "3", "--runs", "0", "--max-memory", "1")["ok"])

    def test_fuzzing_needs_no_helper_without_internals_mode(self) -> None:
        text = self.out(0, "fuzz", "--cases", "20", "--runs", "0")
        self.assertRegex(text, r"(?s)Operations:.* spawn +\d+.*Verdicts:.* pass +\d+.*20 scenarios, \d+% proved")
