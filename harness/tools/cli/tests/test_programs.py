"""GoogleTest programs in the gate, `explore` and `replay`, and by hand. They are those of harness/testing."""

import json
import os
import shutil
from pathlib import Path
from typing import Any
from unittest import mock

from support import DEADLOCK, TWINRUN, CommandTest

PROGRAMS = Path(os.environ["TEST_PROGRAMS"])
BANK = "bank_test.Bank.NeverOverdrawn"
SAVED = f"twinrun-out/failures/{BANK}.replay.json"


class Programs(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        for name in ("bank_test", "failing_tests"):
            (self.folder / name).symlink_to(PROGRAMS / name)

    def only(self, tests: str) -> None:
        patch = mock.patch.dict(os.environ, GTEST_FILTER=tests)
        patch.start()
        self.addCleanup(patch.stop)

    def by_hand(self, status: int, program: str, **variables: str) -> str:
        with mock.patch.dict(os.environ, variables):
            return "".join(self.finish(self.start(program=self.folder / program), status))

    def load(self, path: str | Path) -> Any:
        return json.loads((self.folder / path).read_text(encoding="utf-8"))

    def changed_bank(self, name: str, *changes: tuple[bytes, bytes]) -> str:
        contents = (PROGRAMS / "bank_test").read_bytes()
        for old, new in changes:
            self.assertIn(old, contents)
            contents = contents.replace(old, new)
        path = self.write(name, "")
        path.write_bytes(contents)
        path.chmod(0o755)
        return name

    def test_a_failure_is_shown_saved_and_replayed(self) -> None:
        text = self.out(1, "gate", "bank_test")
        self.assertIn("1 test failed", text)
        self.assertIn("now -= amount", text)
        self.assertIn("Reproduced: panic", self.paste(1, text))
        self.assertIn("alice", json.dumps(self.load(SAVED.replace(".replay.", ".perfetto."))))
        self.assertIn(f'name="{BANK}"', (self.folder / "twinrun-out/junit.xml").read_text(encoding="utf-8"))
        again = self.by_hand(1, "bank_test", TWINRUN_REPLAY=SAVED, TWINRUN_RUNTIME="p1")
        self.assertIn("-20 vs 0", again)
        self.assertNotIn("Found after", again)

    def test_a_crash_or_a_hang_fails_its_own_test_and_has_steps(self) -> None:
        self.only("Crashing.*:Passing.*:Stuck.Spinning:BadSetUp.*")
        tests = {one["name"]: one for one in self.json(1, "gate", "failing_tests", "--hang-after", "0.5")["tests"]}
        self.assertEqual(
            {name.removeprefix("failing_tests."): (one["status"], one["note"][:5]) for name, one in tests.items()},
            {
                "BadSetUp.SkipsTheBody": ("failed", "panic"),
                "Crashing.UnderOneChoice": ("failed", "crash"),
                "Passing.Skipped": ("not_applicable", "the t"),
                "Passing.WithOptions": ("passed", "nothi"),
                "Stuck.Spinning": ("failed", "hang"),
            },
        )
        self.assertIn("spinner", tests["failing_tests.Stuck.Spinning"]["failures"][0]["message"])
        for name in ("Crashing.UnderOneChoice", "Stuck.Spinning"):
            failure = tests[f"failing_tests.{name}"]["failures"][0]
            self.assertTrue(failure["execution"]["events"])
            self.assertTrue(self.json(1, "replay", failure["replay_file"], "--hang-after", "0.5")["reproduced"])

    def test_a_crash_says_where_it_happened_and_what_came_just_before(self) -> None:
        self.only("Crashing.*:Exiting.*")
        text = self.out(1, "gate", "failing_tests")
        self.assertRegex(text, r"signal 11.*\n +It happened in .*UnderOneChoice")
        self.assertIn("note: has chosen 5", text)
        self.assertIn("called exit(0) in the middle of a run", text)
        self.assertNotIn("watchdog", text)
        traces = (self.folder / "twinrun-out/failures").glob("*Crashing*")
        self.assertTrue(any("note: has chosen 5" in path.read_text() for path in traces))

    def test_the_profile_and_the_wave_give_budgets_and_seeds(self) -> None:
        self.only("Passing.WithOptions:Bank.*")
        for flags, runs in (((), 20), (("--profile", "release"), 100), (("--seeds", "7"), 7)):
            self.assertEqual(self.json(0, "gate", "failing_tests", *flags)["executions"], runs)
        reports = [self.json(1, "gate", "bank_test", "--wave", wave) for wave in ("a", "a", "b")]
        first, again, other = (report["tests"][0]["failures"][0]["seed"] for report in reports)
        self.assertEqual((first == again, first == other), (True, False))

    def test_shards_and_baselines(self) -> None:
        self.only("Passing.WithOptions:Bank.*")
        self.out(1, "gate", "bank_test", "failing_tests", "--shard", "1/2", "--out", "one")
        self.out(0, "gate", "bank_test", "failing_tests", "--shard", "2/2", "--out", "two")
        self.out(0, "gate", "failing_tests", "--out", "before")
        merged = self.json(1, "merge", "one", "two", "--baseline", "before")
        self.assertEqual((len(merged["tests"]), merged["changes"]["new_failures"]), (2, [f"test {BANK}"]))
        self.assertEqual(merged["tests"][0]["failures"][0]["command"][-1], SAVED)

    def test_a_kept_failure_runs_first(self) -> None:
        self.out(1, "gate", "bank_test")
        shutil.copy(self.folder / SAVED, self.write("kept/overdrawn.replay.json", ""))
        report = self.json(1, "gate", "bank_test", "kept", "--seeds", "1")
        found = [
            (one["name"], one["failures"][0]["searched"]["runs"]) for one in report["regressions"] + report["tests"]
        ]
        self.assertEqual(found, [("overdrawn", 1), (BANK, 1)])
        self.assertEqual(self.json(1, "gate", "kept")["reasons"], ["1 regression failed"])
        self.assertIn("Found after 1 run,", self.by_hand(1, "bank_test", TWINRUN_REGRESSIONS="kept"))
        self.assertIn("cannot read the regressions", self.by_hand(1, "bank_test", TWINRUN_REGRESSIONS="absent"))

    def test_explore_takes_a_program(self) -> None:
        found = self.json(1, "explore", "--", "./failing_tests", "--gtest_filter=Passing.*:Failing.Deadlock")
        self.assertEqual(Path(found["replay"]).name, "failing_tests.Failing.Deadlock.replay.json")
        self.assertTrue(self.json(1, "replay", found["replay"])["reproduced"])
        self.assertEqual(
            self.json(0, "explore", "failing_tests", "--test", "Passing.WithOptions", "--runs", "9")["runs"], 9
        )
        self.assertIn("skipped", self.err(3, "explore", "failing_tests", "--test", "Passing.Skipped"))
        self.assertIn("no test called 'No.Such'", self.err(2, "explore", "failing_tests", "--test", "No.Such"))

    def test_a_replay_in_the_environment_is_not_passed_over(self) -> None:
        script = 'TWINRUN_REPLAY=tr1.x exec "$0" explore failing_tests --test Passing.WithOptions'
        started = self.start("-c", script, self.command, program=Path("/bin/sh"))
        self.assertIn("TWINRUN_REPLAY is set", self.finish(started, 2)[1])

    def test_a_run_by_hand_writes_the_same_files(self) -> None:
        self.assertIn("Reproduced", self.paste(1, self.out(1, "gate", "bank_test", "--out", "gate")))
        self.assertIn("-20 vs 0", self.paste(1, self.by_hand(1, "bank_test", TWINRUN_OUT="twinrun-out")))
        written = [sorted(path.name for path in (self.folder / out).rglob("*")) for out in ("gate", "twinrun-out")]
        self.assertEqual(written[0], written[1])
        self.assertEqual((self.report()["verdict"], self.report()["complete"]), ("fail", True))
        self.assertTrue(self.json(1, "replay", SAVED)["reproduced"])
        self.by_hand(0, "failing_tests", TWINRUN_OUT="twinrun-out", GTEST_FILTER="Passing.*")
        self.assertEqual(self.report()["verdict"], "pass")

    def test_a_crash_by_hand_is_saved_too(self) -> None:
        with mock.patch.dict(os.environ, TWINRUN_OUT="twinrun-out", GTEST_FILTER="Crashing.*"):
            self.start(program=self.folder / "failing_tests").communicate()
        self.assertEqual(
            self.json(1, "replay", self.report()["tests"][0]["failures"][0]["replay_file"])["verdict"], "crash"
        )

    def test_what_is_no_test_program_is_refused_and_not_run(self) -> None:
        self.write("script", "#!/bin/sh\n: >was-run\n").chmod(0o755)
        release = self.out(0, "--version").split()[1].encode()
        mark = b"twinrun test program of release "
        unmarked = (mark, b"x" * len(mark))
        for program, cause in (
            ("script", "is not a GoogleTest program"),
            (self.changed_bank("newer", (mark + release, mark + b"9" * len(release))), "another release of twinrun, 9"),
            (self.changed_bank("older", unmarked, (b"TWINRUN_CHANNEL", b"x" * 15)), "another release"),
            (self.changed_bank("plain", unmarked), "has no TWINRUN_TEST"),
            (TWINRUN, "has no TWINRUN_TEST"),
        ):
            for command in ("gate", "explore"):
                self.assertIn(cause, self.err(2, command, program))
        self.assertFalse((self.folder / "was-run").exists())
        self.only("Plain.*")
        self.assertIn("has no TWINRUN_TEST to run", self.err(2, "gate", "failing_tests"))

    def test_a_replay_of_something_else_is_refused_with_both_names(self) -> None:
        self.out(1, "explore", "bank_test", "--out", "kept")
        saved = f"kept/{BANK}.replay.json"
        for words in (("replay", saved, "--program", "failing_tests"), ("gate", "failing_tests", "kept")):
            self.assertIn("Bank.NeverOverdrawn in bank_test, not in failing_tests", self.err(2, *words))
        renamed = self.write("renamed.replay.json", json.dumps(self.load(saved) | {"test": "Bank.Old"}))
        self.assertRegex(self.err(2, "replay", renamed), "Bank.Old .* it has Bank.NeverOverdrawn")
        self.assertIn("not in copy", self.by_hand(1, self.changed_bank("copy"), TWINRUN_REPLAY=saved))
        text = self.by_hand(1, "failing_tests", TWINRUN_REPLAY=saved, GTEST_FILTER="Passing.*")
        self.assertRegex(text, "(?s)Bank.NeverOverdrawn in bank_test, and failing_tests .*Passing.WithOptions")
        scenario = self.json(1, "explore", self.write("locks.twin", DEADLOCK))["replay"]
        self.assertIn("of the scenario", self.by_hand(1, "bank_test", TWINRUN_REPLAY=scenario))
