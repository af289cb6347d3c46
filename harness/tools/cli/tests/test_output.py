"""What the command leaves on the disk, above all when something goes wrong."""

import json
import os
import signal
from pathlib import Path
from unittest import mock

from support import DEADLOCK, HELLO, RACE, TWINRUN, CommandTest, children_of, wait_for

QUICK = ("--seeds", "2")


class EarlierReports(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("in/a.twin", HELLO)
        self.write("in/b.twin", HELLO)
        self.write("bad.twin", "fn main( {")

    def green(self, *options: str) -> None:
        self.out(0, "gate", "in", "--wave", "green", "--out", "out", *QUICK, *options)

    def assert_nothing_is_green(self) -> None:
        for name, sign in {
            "report.json": '"ok": true,\n "verdict": "pass"',
            "junit.xml": 'failures="0" errors="0" time',
            "summary.md": "Gate passed",
            "index.html": "Gate passed",
        }.items():
            file = self.folder / "out" / name
            self.assertFalse(file.is_file() and sign in file.read_text(encoding="utf-8"), name)

    def test_no_early_error_leaves_them_or_loses_the_baseline(self) -> None:
        self.write("cut.json", '{"format": "twinrun-rep')
        self.out(0, "gate", "in", "--shard", "1/2", "--out", "one", *QUICK)
        self.green()
        for words in (
            "gate in --baseline absent.json --out out",
            "gate in --baseline cut.json --out out",
            "gate in --baseline /dev/zero --out out",
            "gate bad.twin --baseline out/report.json --out out",
            "gate absent --out out",
            "gate in --baseline --out out",
            "gate in --seeds none --out out",
            "gate in --out=out --no-such-flag",
            "gate in --out out --seeds",
            "merge one --out out",
            "merge --out out",
        ):
            with self.subTest(words):
                for _ in range(2):
                    self.err(2, *words.split())
                    self.assert_nothing_is_green()
                self.green("--baseline", "out/report.json")
                self.assertEqual(self.report("out")["changes"]["baseline_wave"], "green")
                self.assertEqual(len(os.listdir(self.folder / "out")), 4)

    def test_a_full_disk_leaves_none_green(self) -> None:
        for blocks in (0, 4, 16):  # Room for no report, for the small ones, and for all but the page.
            with self.subTest(blocks):
                self.green()
                script = f'ulimit -f {blocks}; exec "$0" gate in --seeds 2 --out out'
                self.finish(self.start("-c", script, TWINRUN, program=Path("/bin/sh")), 4)
                self.assert_nothing_is_green()

    def test_a_kill_before_any_work_leaves_none_green(self) -> None:
        self.green()
        os.mkfifo(self.folder / "slow.json")
        process = self.start("gate", "in", "--baseline", "slow.json", "--out", "out")
        with (self.folder / "slow.json").open("w"):
            process.kill()
            self.finish(process, -signal.SIGKILL)
        self.assert_nothing_is_green()

    def test_a_merge_into_a_shards_folder_can_be_tried_again(self) -> None:
        self.green("--shard", "1/2")
        self.out(0, "gate", "in", "--wave", "green", "--shard", "2/2", "--out", "two", *QUICK)
        for words in ("merge out --out out", "merge out two --out out --no-such-flag"):
            self.err(2, *words.split())
            self.assert_nothing_is_green()
        self.assertEqual(self.json(0, "merge", "out", "two", "--out", "out")["finished"], 2)

    def test_a_withdrawn_shard_is_not_merged(self) -> None:
        self.green()
        self.err(2, "gate", "bad.twin", "--out", "out")
        self.out(3, "merge", "out", "--out", "all")
        self.out(3, "merge", "out", "--out", "out")

    def test_a_folder_takes_one_gate_at_a_time(self) -> None:
        self.write("race.twin", RACE)
        first = self.start("gate", "race.twin", "--wave", "first", "--seeds", "1000000000", "--out", "out")
        wait_for(lambda: children_of(first.pid) or None)
        self.assertIn("another gate or merge", self.err(2, "gate", "in", "--out", "out"))
        self.assertIn("another gate or merge", self.err(2, "merge", "in", "--out", "./out/"))
        self.assertEqual(self.report("out")["wave"], "first")
        first.kill()
        self.finish(first, -signal.SIGKILL)
        self.green()

    def test_a_report_of_any_size_is_read(self) -> None:
        self.green()
        with (self.folder / "out/report.json").open("a") as report:
            report.write(" " * (129 << 20))
        self.assertEqual(self.json(0, "merge", "out", "--out", "all")["finished"], 2)

    def test_a_merge_began_when_its_first_shard_did(self) -> None:
        shards = [self.json(0, "gate", "in", "--shard", f"{n}/2", "--out", f"s{n}", *QUICK) for n in (2, 1)]
        self.assertRegex(shards[0]["started"], r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$")
        self.assertEqual(self.json(0, "merge", "s1", "s2")["started"], shards[0]["started"])


class Findings(CommandTest):
    def test_explore_shows_what_it_cannot_save(self) -> None:
        self.write("a.twin", DEADLOCK)
        text, notes = self.finish(self.start("explore", "a.twin", "--out", "a.twin/out"), 1)
        self.assertIn("Who waits for what", text)
        self.assertIn("cannot write", notes)
        self.assertIn("Who waits for what", self.paste(1, text))
        self.assertIsNone(self.json(1, "explore", "a.twin", "--out", "a.twin/out")["replay"])

    def test_a_command_is_relative_and_a_replay_file_is_not(self) -> None:
        self.write("a.twin", DEADLOCK)
        with mock.patch.dict(os.environ, PATH=str(TWINRUN.parent)):
            gated = self.json(1, "gate", "a.twin", "--out=-out", *QUICK)
            merged = self.json(1, "merge", "./-out", "--out", "all")
        for report, folder in ((gated, "./-out"), (merged, "all")):
            failure = report["scenarios"][0]["failures"][0]
            self.assertEqual(failure["command"], ["twinrun", "replay", f"{folder}/failures/a.replay.json"])
            self.assertEqual(failure["replay_file"], str((self.folder / failure["command"][2]).resolve()))

    def test_a_suffix_may_be_in_any_case(self) -> None:
        self.write("in/A.TWIN", DEADLOCK + "expect deadlock\n")
        Path(self.json(1, "explore", "in/A.TWIN")["replay"]).rename(self.folder / "in/B.Replay.JSON")
        self.assertEqual([one["name"] for one in self.json(0, "check", "in", *QUICK)["results"]], ["A", "B"])
        self.assertEqual(len(self.json(0, "gate", "in/B.Replay.JSON")["regressions"]), 1)
        self.out(1, "replay", "in/B.Replay.JSON", "--trace", "T.JSON")
        self.assertIn("traceEvents", json.loads((self.folder / "T.JSON").read_text()))
