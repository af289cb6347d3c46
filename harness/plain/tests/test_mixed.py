"""TWINRUN_TESTs in an instrumented program, which is programs/mixed_test.cpp."""

import os
import subprocess
from pathlib import Path

from support import CommandTest

PROGRAM = Path(os.environ["TEST_PROGRAMS"]) / "mixed_test"
VERDICTS = {"Race": "race", "RaceInFixture": "race", "Panic": "panic", "Deadlock": "deadlock", "Pass": "passed"}


class Mixed(CommandTest):
    def by_hand(self, status: int, tests: str, **variables: str) -> str:
        words = [PROGRAM, f"--gtest_filter={tests}"]
        done = subprocess.run(
            words, cwd=self.folder, env=os.environ | variables, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def test_each_test_gets_its_verdict_and_each_failure_replays_on_both_runtimes(self) -> None:
        tests = self.json(1, "gate", PROGRAM, "--seeds", "300")["tests"]
        self.assertEqual({test["name"].split(".")[1] for test in tests}, VERDICTS.keys())
        for test in tests:
            with self.subTest(test["name"]):
                failures = test["failures"]
                verdict = failures[0]["verdict"] if failures else test["status"]
                self.assertEqual(verdict, VERDICTS[test["name"].split(".")[1]], test)
                for failure in failures:
                    self.assertTrue(self.json(1, "replay", failure["replay_file"])["reproduced"])

    def test_one_process_outlasts_every_kind_of_failure(self) -> None:
        text = self.by_hand(1, "Race*:Panic.*:Deadlock.*:Pass.BothKinds")
        self.assertIn("[       OK ] Pass.BothKinds", text)
        self.assertRegex(text, r"(?s)a data race on a local variable of main.*mixed_test\.cpp:\d+")
        self.assertIn("read the older value 0", text)
        self.assertIn("uncaught exception: nobody catches this", text)
        self.assertNotIn("nondeterministic", text)
        self.assertNotIn("outside the search", text)

    def test_the_printed_command_repeats_a_race(self) -> None:
        self.assertIn("a data race on", self.paste(1, self.by_hand(1, "Race.FlagBeforeData")))
