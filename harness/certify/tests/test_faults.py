"""`twinrun certify` on the Boost.Fiber adapter with faults planted in it, and on what is no runtime."""

import json
import os
from pathlib import Path
from unittest import mock

from support import CommandTest

FAULTY = Path(os.environ["FAULTY"])

# Each fault, the contract that must catch it, the row that must name it, and the verdict.
FAULTS = [
    ("lost_early_wake_up", "early_signal", "early-signal", "illegal"),
    ("one_signal_for_both", "signals_apart", "signals-apart", "illegal"),
    ("fires_after_disarm", "disarm_is_final", "disarm-is-final", "illegal"),
    ("sleeper_not_told", "timers_fire", "timers-fire", "hang"),
    ("budget_ignored", "turns_end", "turns-end", "hang"),
    ("shared_exceptions", "exceptions_follow", "18 task-state-follows", "illegal"),
    ("small_stacks", "whole_stack", "19 stack-limit", "crash"),
    ("holds_ignored", "holds_keep_open", "holds-keep-open", "illegal"),
    ("stale_current_task", "seeded_stepping", "seeded-stepping", None),
]

PADDED = """# Rule 23, resume-remembered: with much that has nothing to do with it.
let c = channel(1)
let count = atomic(0)
fn sleeper() { add(count, 1); send(c, 1); suspend(); add(count, 1) }
fn main() {
  scope {
    t = spawn sleeper()
    resume(t)
    v = recv(c)
    print(v)
  }
  total = load(count)
  print(total)
}
"""


def planted(fault):
    return mock.patch.dict(os.environ, FAULT=fault)


class PlantedFaults(CommandTest):
    def failure(self):
        (case,) = self.report()["runtimes"]
        return case["result"]["failures"][0]

    def test_each_is_caught_and_named(self):
        for fault, contract, row, verdict in FAULTS:
            with self.subTest(fault):
                self.assertRegex(self.out(0, "certify", FAULTY, "--only", contract), rf"(?m)^{row} +held$")
                patience = ["--hang-after", "1"] if verdict in ("hang", None) else []
                with planted(fault):
                    text = self.out(1, "certify", FAULTY, "--only", contract, *patience)
                self.assertRegex(text, rf"(?m)^{row} +broken by {contract}$")
                if verdict:
                    self.assertEqual(self.failure()["verdict"], verdict)

    def test_a_failing_scenario_is_shrunk_and_its_command_repeats_it(self):
        with planted("lost_early_wake_up"):
            text = self.out(1, "certify", FAULTY, "--only", self.write("padded.twin", PADDED))
            failure = self.failure()
            self.assertRegex(text, r"(?m)^23 resume-remembered +broken by padded$")
            self.assertNotIn("print", Path(failure["replay_file"]).read_text())
            self.assertIn("suspend", failure["source"])
            self.assertIn("broken by", self.paste(1, text))

    def test_certifying_stops_early_and_every_report_has_the_table(self):
        with planted("fires_after_disarm"):
            self.out(1, "certify", FAULTY, "--hang-after", "2")
        report = self.report()
        self.assertLess(report["finished"], report["planned"])
        for name in ("index.html", "summary.md"):
            text = (self.folder / "twinrun-out" / name).read_text(encoding="utf-8")
            self.assertIn("broken by disarm_is_final", text)
            self.assertIn("not offered", text)
            self.assertNotIn("these agree", text)


class BadInput(CommandTest):
    def greeter(self, **facts):
        path = self.write("old.runtime", f"#!/bin/sh\nprintf '\\036twinrun %s\\n' '{json.dumps(facts)}'\n")
        path.chmod(0o755)
        return path

    def test_another_seam_or_release_is_refused(self):
        self.assertIn("version 99 of the seam", self.err(2, "certify", self.greeter(seam_version=99)))
        self.assertIn("twinrun 0.0.1", self.err(2, "certify", self.greeter(seam_version=1, release="0.0.1")))

    def test_what_is_no_runtime_is_refused(self):
        for path in ("missing.runtime", self.folder, self.write("libsolo.a", "!<arch>\n"), "/bin/true"):
            self.assertIn("twinrun_add_runtime", self.err(2, "certify", path))

    def test_an_unknown_case_and_a_repeated_runtime_are_refused(self):
        self.assertRegex(self.err(2, "certify", FAULTY, "--only", "nothing"), "(?s)nothing.*early_signal")
        self.assertIn("two of the runtimes", self.err(2, "certify", FAULTY, FAULTY))
