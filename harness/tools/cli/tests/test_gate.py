"""The gate on a user's scenarios: its verdicts, its files, its shards and its accidents."""

import os
import signal
import subprocess
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from support import DEADLOCK, HELLO, RACE, TWINRUN, CommandTest, children_of, wait_for

QUICK = ("--seeds", "10")
ENDLESS = ("--seeds", "1000000000", "--jobs", "1")


def seeded_results(report: Any) -> Any:
    return [
        (
            one["name"],
            one["status"],
            one["digest"],
            [(failure["seed"], failure["execution"]["verdict"]) for failure in one["failures"]],
        )
        for one in report["scenarios"]
    ]


class Verdicts(CommandTest):
    def test_green_writes_every_report(self) -> None:
        self.write("in/race.twin", RACE)
        self.assertIn("Gate passed", self.out(0, "gate", "in", *QUICK))
        self.assertEqual((self.report()["verdict"], self.report()["complete"]), ("pass", True))
        out = self.folder / "twinrun-out"
        self.assertEqual(sorted(os.listdir(out)), ["index.html", "junit.xml", "report.json", "summary.md"])
        self.assertEqual(ElementTree.parse(out / "junit.xml").getroot().get("failures"), "0")

    def test_red_gives_a_command_that_works_and_a_replay_that_gates(self) -> None:
        self.write('in/a <b> & "c" \x01 \udcff.twin', DEADLOCK)
        text = self.out(1, "gate", ".", "--out", "my out", *QUICK)
        self.assertIn("Gate failed: 1 scenario failed", text)
        self.assertIn("Reproduced: deadlock", self.paste(1, text))
        case = ElementTree.parse(self.folder / "my out/junit.xml").find(".//testcase[failure]")
        assert case is not None
        self.assertEqual(case.get("name"), 'in/a <b> & "c" \\x01 \ufffd')
        self.assertEqual(len(list(self.folder.glob("my out/failures/*.perfetto.json"))), 1)

        self.assertEqual(self.json(1, "gate", ".", "--out", "my out", *QUICK)["regressions"], [])
        saved = self.json(1, "gate", "my out/failures")["regressions"]
        self.assertEqual([failure["verdict"] for one in saved for failure in one["failures"]], ["deadlock"])

    def test_a_gate_that_ran_nothing_does_not_pass(self) -> None:
        self.write("in/a.twin", HELLO)
        self.assertIn("nothing was run", self.out(3, "gate", "in", "--shard", "2/2"))
        self.out(0, "gate", "in", *QUICK)
        (self.folder / "in/a.twin").unlink()
        self.assertIn("nothing to run", self.err(2, "gate", "in"))
        self.assertFalse(self.report()["ok"])

    def test_baseline(self) -> None:
        for name, text in {"breaks": HELLO, "mended": DEADLOCK, "gone": HELLO}.items():
            self.write(f"in/{name}.twin", text)
        self.out(1, "gate", "in", "--wave", "first", *QUICK)
        self.write("in/breaks.twin", DEADLOCK)
        self.write("in/mended.twin", HELLO)
        (self.folder / "in/gone.twin").unlink()
        self.assertRegex(
            self.out(1, "gate", "in", "--baseline", "twinrun-out/report.json", *QUICK),
            r"Since wave first:\s+New failures\s+scenario breaks\s+Fixed\s+scenario mended"
            r"\s+Vanished\s+scenario gone\n",
        )
        self.assertIn("not JSON", self.err(2, "gate", "in", "--baseline", "twinrun-out/junit.xml"))


class Shards(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        for name, text in {"a": RACE, "b": DEADLOCK, "c": RACE}.items():
            self.write(f"in/{name}.twin", text)
        self.out(0, "gate", "in", "--shard", "1/2", "--out", "one", *QUICK)
        self.out(1, "gate", "in", "--shard", "2/2", "--out", "two", *QUICK)

    def test_merged_they_equal_one_run(self) -> None:
        whole = seeded_results(self.json(1, "gate", "in", "--jobs", "3", *QUICK))
        self.assertNotEqual(whole, seeded_results(self.json(1, "gate", "in", "--wave", "next", *QUICK)))
        (self.folder / "two").rename(self.folder / "downloaded")
        text = self.out(1, "merge", "downloaded", "one", "--out", "both")
        self.assertEqual(seeded_results(self.report("both")), whole)
        self.assertIn("Reproduced", self.paste(1, text))

    def test_missing_repeated_and_foreign_shards_are_errors(self) -> None:
        self.assertIn("shard 2/2 is missing", self.err(2, "merge", "one"))
        self.assertIn("shard 1/2 is repeated", self.err(2, "merge", "one", "two", "one"))
        self.write("in/b.twin", HELLO)
        self.out(0, "gate", "in", "--shard", "2/2", "--out", "two", *QUICK)
        self.assertIn("not shards of one gate", self.err(2, "merge", "one", "two"))


class Accidents(CommandTest):
    """Each scenario is given work without end, so that its worker is there to be struck."""

    def start_gate(self, *options: str) -> tuple["subprocess.Popen[str]", int]:
        self.write("in/a.twin", RACE)
        process = self.start("gate", "in", *ENDLESS, *options)
        return process, self.busy_worker(process)

    def busy_worker(self, process: "subprocess.Popen[str]", other_than: int = 0) -> int:
        worker = wait_for(lambda: next((child for child in children_of(process.pid) if child != other_than), None))
        wait_for(lambda: len(os.listdir(f"/proc/{worker}/task")) > 2 or None)
        return worker

    def test_a_crash_and_a_hang_are_findings_and_the_rest_goes_on(self) -> None:
        self.write("in/b.twin", RACE)
        process, first = self.start_gate("--hang-after", "2")
        os.kill(first, signal.SIGABRT)
        os.kill(self.busy_worker(process, first), signal.SIGSTOP)
        text, _ = self.finish(process, 1)
        failures = [one["failures"][0] for one in self.report()["scenarios"]]
        self.assertEqual([failure["verdict"] for failure in failures], ["crash", "hang"])
        self.assertTrue(self.report()["complete"])
        self.assertIn(f"--seed {failures[0]['seed']} ", failures[0]["command_line"])
        self.assertRegex(self.paste(0, text), "^[12]\n$")

    def test_a_killed_worker_leaves_an_incomplete_report(self) -> None:
        process, worker = self.start_gate()
        os.kill(worker, signal.SIGKILL)
        self.assertIn("Gate incomplete", self.finish(process, 4)[0])
        self.assertEqual((self.report()["verdict"], self.report()["complete"]), ("incomplete", False))

    def test_ctrl_c_or_a_kill_keeps_the_results_so_far(self) -> None:
        self.write("bank.twin", DEADLOCK + "expect deadlock\n")
        self.out(1, "explore", "bank.twin", "--out", "in")
        for ending in (signal.SIGINT, signal.SIGKILL):
            with self.subTest(ending):
                out = self.folder / ending.name
                self.write("in/a.twin", RACE)
                process = self.start("gate", "in", "--out", out, *ENDLESS)
                self.wait_for_a_result(out)
                process.send_signal(ending)
                self.finish(process, -ending)  # The workers share its standard output, so they have ended too.
                report = self.report(ending.name)
                self.assertEqual((report["verdict"], report["regressions"][0]["status"]), ("incomplete", "passed"))
                self.assertIn("Gate incomplete", (out / "index.html").read_text(encoding="utf-8"))

    def wait_for_a_result(self, out: Path) -> None:
        wait_for(lambda: ((out / "index.html").exists() and self.report(out.name)["finished"]) or None)

    def test_a_folder_that_cannot_be_written_is_a_clear_error(self) -> None:
        self.write("a.twin", HELLO)
        self.assertIn(
            "cannot write a.twin/out/report.json: Not a directory", self.err(4, "gate", "a.twin", "--out", "a.twin/out")
        )
        (self.folder / "full").mkdir()
        (self.folder / "full/junit.xml").symlink_to("/dev/full")
        self.assertIn("No space left on device", self.err(4, "gate", "a.twin", "--out", "full"))
        shell = self.start("-c", 'ulimit -f 4; exec "$0" gate a.twin', TWINRUN, program=Path("/bin/sh"))
        self.assertIn("index.html: File too large", self.finish(shell, 4)[1])
        self.assertEqual(sorted(os.listdir(self.folder / "twinrun-out")), ["junit.xml", "report.json", "summary.md"])
