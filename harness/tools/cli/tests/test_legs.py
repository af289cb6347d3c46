"""Hunts that several workers share."""

import os
import signal
from pathlib import Path
from typing import Any

from support import RACE, CommandTest, children_of, wait_for

LEG = 1_000
RARE = "fn main() { scope { spawn draw(); spawn draw() } }\nfn draw() { n = choose(100000); assert(n != 7) }\n"
MANY_SCHEDULES = "fn main() { a = choose(25); b = choose(25); c = choose(25) }\n"
PROGRAM = Path(os.environ["TEST_PROGRAMS"]) / "failing_tests"


class Legs(CommandTest):
    def alike_for_any_jobs(self, status: int, *words: str | Path) -> Any:
        """What `explore` prints. That and the files that it saves must not depend on `--jobs`."""
        seen = []
        for jobs in ("1", "2", "5"):
            result = self.json(status, "explore", "--jobs", jobs, *words)
            files = sorted(self.folder.glob("twinrun-out/*"))
            seen.append((result, [(file.name, file.read_bytes()) for file in files]))
            for file in files:
                file.unlink()
        self.assertEqual(seen[1:], [seen[0]] * 2)
        return seen[0][0]

    def test_a_scenario_has_one_finding(self) -> None:
        words = (self.write("rare.twin", RARE), "--strategy", "random")
        found = self.alike_for_any_jobs(1, *words, "--runs", "1000000")
        runs = found["runs"]
        self.assertGreater(runs, LEG)
        self.assertEqual((found["failure"]["searched"]["runs"], found["failure"]["seed"]), (runs, 0))
        self.assertEqual(self.json(0, "explore", *words, "--runs", str(runs - 1))["runs"], runs - 1)
        self.assertEqual(self.json(1, "explore", *words, "--runs", str(runs), "--no-fork"), found)
        self.assertTrue(self.json(1, "replay", found["replay"])["reproduced"])

    def test_a_program_has_one_finding(self) -> None:
        for test, verdict in (("Rare.Fails", "panic"), ("Rare.Crashes", "crash")):
            found = self.alike_for_any_jobs(1, PROGRAM, "--test", test, "--runs", "1000000")
            self.assertEqual(found["verdict"], verdict)
            self.assertGreater(found["runs"], LEG)

    def test_the_earliest_test_that_fails_is_the_finding(self) -> None:
        found = self.alike_for_any_jobs(1, "--runs", "1000000", "--", PROGRAM, "--gtest_filter=Rare.Fails:Rare.Crashes")
        self.assertEqual(found["failure"]["scenario"], "failing_tests.Rare.Crashes")

    def test_an_exhaustive_search_stays_whole(self) -> None:
        scenario = (self.write("many.twin", MANY_SCHEDULES), "--strategy", "exhaustive")
        for words in (scenario, (PROGRAM, "--test", "Rare.CoveredInFull")):
            whole = self.alike_for_any_jobs(0, *words, "--runs", "100000")
            self.assertTrue(whole["exhausted"])
            self.assertGreaterEqual(whole["runs"], 25**3)
            part = self.json(0, "explore", *words, "--runs", "12000")
            self.assertEqual((part["runs"], part["exhausted"]), (12_000, False))

    def test_the_gate_shares_a_test_among_spare_workers(self) -> None:
        self.addCleanup(os.environ.pop, "GTEST_FILTER")
        os.environ["GTEST_FILTER"] = "Rare.Passes:Rare.Fails"
        one, several = (self.json(1, "gate", PROGRAM, "--jobs", jobs)["tests"] for jobs in ("1", "5"))
        for test in one + several:
            del test["seconds"]
        self.assertEqual(one, several)
        self.assertGreater(one[0]["executions"], LEG)
        self.assertEqual((one[1]["executions"], one[1]["note"]), (25_000, "nothing failed in 25000 runs."))

    def test_ctrl_c_ends_every_leg(self) -> None:
        hunt = self.start("explore", self.write("race.twin", RACE), "--runs", str(10**12), "--jobs", "3")
        workers = wait_for(lambda: found if len(found := children_of(hunt.pid)) == 3 else None)
        hunt.send_signal(signal.SIGINT)
        self.assertEqual(self.finish(hunt, -signal.SIGINT)[0], "")
        self.assertEqual([worker for worker in workers if Path(f"/proc/{worker}").exists()], [])
