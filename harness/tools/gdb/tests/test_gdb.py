"""The gdb script, in a real gdb, on a program whose twinrun has whatever debug information the build gave it."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[1] / "twinrun_gdb.py"
HANGS = os.environ["HANGS"]


def gdb(*commands, files=(HANGS,), **environment):
    words = ["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-x", SCRIPT]
    for command in commands:
        words += ["-ex", command]
    done = subprocess.run(
        [*words, *files],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert "Python Exception" not in done.stdout, done.stdout
    return done.stdout


class Script(unittest.TestCase):
    def expect_tasks_and_stacks(self, text, waits="waits in"):
        self.assertRegex(text, r"1 +main is running \[first of run 1, on thread \d")
        self.assertRegex(text, rf"2 +teller {waits} lock for account, held by main \(1\), at hangs.cpp:12 \[in a scope")
        self.assertRegex(text, rf"clerk {waits} read_lock, held by main \(1\), at")
        self.assertIn("guest waits for latch 'opened', at", text)
        self.assertRegex(text, rf"3 +task \(hangs.cpp:28\) {waits} sleep")
        self.assertRegex(text, r"withdraw \(.*amount=(amount@entry=)?70\) at \S*hangs.cpp:12\n.*hangs.cpp:27\n")
        self.assertRegex(text, r"stop_here \(\) at \S*hangs.cpp:17")

    def test_a_live_process_goes_on_afterwards(self):
        text = gdb("run", "twinrun tasks", "twinrun bt teller", "twinrun bt 1", "continue", TWINRUN_RUNTIME="p2")
        self.expect_tasks_and_stacks(text)
        self.assertIn("exited normally", text)

    def test_a_core_file(self):
        for runtime in ("p1", "p2"):
            with tempfile.TemporaryDirectory() as folder:
                gdb("run", f"twinrun gcore {folder}/core", TWINRUN_RUNTIME=runtime)
                self.expect_tasks_and_stacks(gdb("twinrun bt all", files=(HANGS, f"{folder}/core")))

    def test_a_core_file_from_plain_gcore_is_whole_or_said_not_to_be(self):
        """Which it is depends on the versions of gdb and of the kernel."""
        with tempfile.TemporaryDirectory() as folder:
            gdb("run", f"gcore {folder}/core", TWINRUN_RUNTIME="p2")
            text = gdb("twinrun bt all", files=(HANGS, f"{folder}/core"))
        if "lacks the tasks' stacks" not in text:
            self.expect_tasks_and_stacks(text)

    def test_seeded_runs(self):
        for runtime in ("p1", "p2"):
            text = gdb("run", "twinrun bt all", TWINRUN_RUNTIME=runtime, TWINRUN_SEED="1")
            self.expect_tasks_and_stacks(text, "is at")

    def test_a_switched_out_stack_has_none_of_the_threads_frames(self):
        text = gdb("run", "echo <<", "twinrun bt 2", "echo >>", "backtrace", TWINRUN_RUNTIME="p2")
        of_task, of_thread = text.split("<<")[-1].rsplit("\n>>", 1)
        self.assertNotRegex(of_task, "stop_here|pthread_kill")
        self.assertIn("stop_here", of_thread)

    def test_mistakes_are_explained(self):
        text = gdb("twinrun tasks", "break main", "run", "twinrun tasks", "continue", "twinrun bt 9", "twinrun bt")
        for words in ("is not running", "No run is going on", 'no task "9"', "Usage: twinrun bt"):
            self.assertIn(words, text)
        self.assertIn("has no twinrun in it", gdb("twinrun tasks", files=("/bin/true",)))
