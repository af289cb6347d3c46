"""Each command other than the gate, as a user meets it."""

import os
import pty
import subprocess

from support import DEADLOCK, HELLO, LIVELOCK, RACE, TWINRUN, CommandTest


class Usage(CommandTest):
    def test_version_and_help(self) -> None:
        self.assertRegex(self.out(0, "--version"), r"^twinrun \d+\.\d+\.\d+\n$")
        self.assertIn("--max-steps", self.out(0, "run", "--help"))

    def test_bad_usage_names_its_cause(self) -> None:
        self.write("a.twin", HELLO)
        self.write("a.replay.json", '{"format": "twinrun replay"}')
        self.write("a.cpp", "int main() {}")
        for line, cause in {
            "help frobnicate": "no command called 'frobnicate'",
            "explore a.twin --seeds 10": "not expected: --seeds 10",
            "explore .": "check and gate take folders",
            "run a.replay.json": "use: twinrun replay",
            "check a.cpp": "TWINRUN_TEST",
            "replay a.twin": "use: twinrun explore",
            "replay tr1.panic.0.a2.0": "TWINRUN_REPLAY=",
            "": "name a command",
            "frobnicate": "frobnicate",
            "run": "FILE is required",
            "run missing.twin": "missing.twin",
            "check missing": "cannot read missing",
            "run a.twin --runtime p3": "p3",
            "run a.twin --seed -1": "--seed",
            "run a.twin --workers 0": "from 1 to 1024",
            "gate --stage all": "--stage",
            "check a.twin --seeds many": "'many' is not a number",
            "explore a.twin --strategy best": "best",
            "gate --shard 3/2": "from 1 to 2",
            "gate --shard 2": "M/N",
            "gate --profile slow": "slow",
            "run a.twin --max-file-size 5": "--max-file-size",
        }.items():
            with self.subTest(line):
                self.assertIn(cause, self.err(2, *line.split()))

    def test_help_is_a_command_too(self) -> None:
        self.assertEqual(self.out(0, "help"), self.out(0, "--help"))
        self.assertEqual(self.out(0, "help", "gate"), self.out(0, "gate", "--help"))

    def test_a_malformed_scenario_gives_its_place(self) -> None:
        self.write("bad.twin", "fn main() {\n  yeild()\n}\n")
        for command in ("run", "outcomes", "check", "explore", "gate"):
            with self.subTest(command):
                self.assertRegex(self.err(2, command, "bad.twin"), r"(?s)^bad\.twin:2:3: .*yield.*\n *.*\^")
        self.assertIn("bad.twin:2:3", self.json(2, "check", "bad.twin")["error"])

    def test_colour_only_on_a_terminal_and_never_with_no_color(self) -> None:
        path = self.write("a.twin", HELLO)
        self.assertNotIn("\x1b", self.out(0, "check", path, "--seeds", "2"))
        for no_color in ("", "1"):
            ours, theirs = pty.openpty()
            environment = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
            subprocess.run([TWINRUN, "check", path, "--seeds", "2"], stdout=theirs, env=environment, check=True)
            self.assertEqual(b"\x1b" in os.read(ours, 4096), not no_color)
            os.close(ours)
            os.close(theirs)

    def test_progress_is_a_bar_on_a_terminal_and_lines_elsewhere(self) -> None:
        words = [str(TWINRUN), "explore", str(self.write("a.twin", RACE)), "--runs", "4", "--strategy", "random"]
        eager = os.environ | {"TWINRUN_PROGRESS_SECONDS": "0", "TERM": "xterm"}
        self.assertIn(b" 50% hunting\n", subprocess.run(words, capture_output=True, env=eager, check=True).stderr)
        ours, theirs = pty.openpty()
        subprocess.run(words, stdout=subprocess.DEVNULL, stderr=theirs, env=eager, check=True)
        shown = b""
        while not shown.endswith(b" \r"):
            shown += os.read(ours, 4096)
        self.assertRegex(shown, rb"^\r\[\.{24}\] hunting[^\n]*\r +\r$")
        os.close(ours)
        os.close(theirs)


class Run(CommandTest):
    def test_prints_the_output_and_nothing_else(self) -> None:
        self.write("a.twin", HELLO)
        for options in ("", "--runtime p1", "--workers 8", "--seed 3", "--no-fork"):
            self.assertEqual(self.out(0, "run", "a.twin", *options.split()), "hello 3\n")
        self.assertEqual(self.json(0, "run", "a.twin")["output"], ["hello 3"])

    def test_both_runtimes_write_the_same_trace(self) -> None:
        self.write("a.twin", RACE)
        for runtime in ("p1", "p2"):
            self.out(0, "run", "a.twin", "--seed", "7", "--runtime", runtime, "--trace", runtime)
        self.assertIn("main spawn main.1 bump ok\n", (self.folder / "p1").read_text())
        self.assertEqual((self.folder / "p1").read_text(), (self.folder / "p2").read_text())
        self.out(0, "run", "a.twin", "--seed", "7", "--trace", "t.json")
        self.assertIn('"traceEvents"', (self.folder / "t.json").read_text())

    def test_a_failure_is_explained_on_standard_error(self) -> None:
        self.write("a.twin", 'fn main() {\n  print("before")\n  panic("boom")\n}')
        out, err = self.finish(self.start("run", "a.twin", "--seed", "1"), 1)
        self.assertEqual(out, "before\n")
        self.assertRegex(err, r"(?s)^panic: boom\n.*a\.twin:3")
        self.assertEqual(self.paste(1, err), "before\n")

    def test_a_free_run_that_fails_becomes_a_replay(self) -> None:
        self.write("a.twin", "let c = channel(0)\nfn wait_for() { recv(c) }\nfn main() { scope { spawn wait_for() } }")
        for runtime in ("p1", "p2"):
            text = self.err(1, "run", "a.twin", "--runtime", runtime, "--out", runtime)
            self.assertIn(f"{runtime}/a.replay.json", text)
            self.assertIn("Reproduced: deadlock", self.paste(1, text))
        self.assertRegex(self.err(1, "run", "a.twin", "--out", "a.twin/out"), "no replay was saved.*\ndeadlock")

    def test_the_trace_of_a_free_run_agrees_with_its_output(self) -> None:
        self.write("a.twin", RACE)
        total = self.out(0, "run", "a.twin", "--trace", "t").strip()
        self.assertIn(f'main print "{total}"', (self.folder / "t").read_text().replace(" - ", " "))

    def test_a_limit_names_its_flag(self) -> None:
        self.write("a.twin", "fn main() { main() }")
        self.assertIn("--max-depth", self.err(3, "run", "a.twin"))
        self.assertIn("--max-depth", self.out(3, "check", "a.twin"))


class Outcomes(CommandTest):
    def test_lists_them_all_or_says_that_it_could_not(self) -> None:
        self.write("a.twin", RACE)
        result = self.json(0, "outcomes", "a.twin")
        self.assertTrue(result["complete"])
        self.assertEqual(result["outcomes"], [{"verdict": "pass", "output": [total]} for total in "12"])
        self.assertIn("--max-states", self.out(3, "outcomes", "a.twin", "--max-states", "2"))


class Check(CommandTest):
    def test_searches_folders(self) -> None:
        self.write("in/a.twin", RACE + 'expect output "1"\nexpect output "2"\n')
        self.write("in/deep/a.twin", DEADLOCK + "expect deadlock\n")
        result = self.json(0, "check", "in", "in/a.twin", "--seeds", "10")
        self.assertEqual([one["name"] for one in result["results"]], ["a", "deep/a"])
        self.assertEqual((result["ok"], result["scenarios"]), (True, 2))
        self.assertGreaterEqual(result["executions"], 40)

    def test_a_wrong_output_is_a_failure_with_a_replay(self) -> None:
        self.write("a.twin", RACE + 'expect output "2"\n')
        text = self.out(1, "check", "a.twin", "--seeds", "5")
        self.assertIn('\nwrong output: a passing execution prints "1"', text)
        self.assertIn("Reproduced: wrong output", self.paste(1, text))

    def test_namesakes_are_told_apart_wherever_they_stand(self) -> None:
        paths = [self.write(f"{folder}/a.twin", HELLO) for folder in ("one", "other")]
        result = self.json(0, "check", *paths, "--seeds", "1")
        self.assertEqual([one["name"] for one in result["results"]], ["one/a.twin", "other/a.twin"])

    def test_a_deadlock_and_a_livelock_do_not_stop_the_rest(self) -> None:
        for name, text in {"dead": DEADLOCK, "live": LIVELOCK, "sound": HELLO}.items():
            self.write(f"{name}.twin", text)
        result = self.json(1, "check", ".", "--seeds", "5")
        verdicts = [[failure["verdict"] for failure in one["failures"]] for one in result["results"]]
        self.assertEqual(verdicts, [["deadlock"], ["livelock"], []])
        self.assertFalse(result["ok"])


class ExploreAndReplay(CommandTest):
    def test_a_finding_is_saved_and_repeats_on_both_runtimes(self) -> None:
        self.write("my bank.twin", DEADLOCK + "expect deadlock\n")
        found = self.json(1, "explore", "my bank.twin", "--out", "a folder")
        self.assertEqual(found["verdict"], "deadlock")
        self.assertEqual(found["replay"], str(self.folder / "a folder/my bank.replay.json"))
        for runtime in ("p1", "p2"):
            again = self.json(1, "replay", found["replay"], "--runtime", runtime)
            self.assertEqual((again["verdict"], again["reproduced"]), ("deadlock", True))
        text = self.out(1, "explore", "my bank.twin")
        self.assertIn("pay waits in lock(b), held by refund", text)
        self.assertIn("Reproduced: deadlock", self.paste(1, text))

    def test_finding_nothing_says_how_hard_it_looked(self) -> None:
        self.write("a.twin", RACE)
        result = self.json(0, "explore", "a.twin", "--runs", "25", "--strategy", "random")
        self.assertEqual((result["verdict"], result["runs"], result["replay"]), ("pass", 25, None))

    def test_a_cut_off_replay_is_bad_input(self) -> None:
        self.write("a.twin", DEADLOCK)
        with open(self.json(1, "explore", "a.twin")["replay"], encoding="utf-8") as file:
            self.write("cut.replay.json", file.read()[:-40])
        self.assertIn("cut off", self.err(2, "replay", "cut.replay.json"))


class Compare(CommandTest):
    def test_a_program_must_print_the_same_and_succeed(self) -> None:
        self.assertEqual(self.json(0, "compare", "--seeds", "1", "--", "/bin/echo", "same")["executions"], 6)
        text = self.out(1, "compare", "--", "/bin/sh", "-c", "echo $TWINRUN_RUNTIME")
        self.assertIn("> p1 | p2", text)
        self.assertEqual(self.paste(0, text), "p2\n")
        self.assertIn("status 7", self.out(1, "compare", "--", "/bin/sh", "-c", "exit 7"))
