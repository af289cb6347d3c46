"""The runtimes under the search, as they are and with each fault planted."""

import subprocess
from pathlib import Path

from support import TWINRUN, CommandTest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]


def statements_in(scenario):
    lines = [line.strip() for line in scenario.splitlines()]
    return sum(1 for line in lines if line and not line.startswith(("}", "fn ", "let ", "#", "expect ")))


class Internals(CommandTest):
    def test_every_case_holds_and_the_small_ones_are_searched_to_the_end(self):
        results = self.json(0, "internals", "--runs", "100", "--seed", "1")["internals"]
        self.assertGreater(len(results), 100)
        for result in results:
            self.assertGreater(result["runs"], 0, result["name"])
            self.assertEqual(result["exhausted"], result["name"].startswith("small_"), result["name"])

    def test_the_corpus_holds_and_makes_every_legal_transition(self):
        scenarios = sorted((ROOT / "corpus/semantics").glob("*.twin"))
        transitions = self.json(0, "internals", *scenarios, "--runs", "20")["transitions"]
        self.assertEqual([edge["count"] > 0 for edge in transitions], [True] * 11)

    def test_workers_that_serve_independent_requests_share_nothing(self):
        helper = Path(TWINRUN).with_name("twinrun-internals")
        lines = subprocess.check_output([helper, "sharing", "16"], text=True).splitlines()
        counts = {name: int(count) for name, _, count in (line.rpartition(" ") for line in lines)}
        self.assertEqual((counts["requests"], counts["busy workers"], counts["contended"]), (3200, 16, 0))
        self.assertGreater(counts["operations"], 10 * counts["requests"])

    def test_a_search_that_cannot_end_is_inconclusive(self):
        spinner = self.write(
            "spinner.twin",
            "fn spin() { for i in 0..40 { yield() } }\nfn main() { scope { spawn spin(); spawn spin() } }\n",
        )
        (result,) = self.json(3, "internals", spinner, "--preemptions", "3")["internals"]
        self.assertEqual((result["status"], result["exhausted"]), ("inconclusive", False))

    def test_a_failure_is_shrunk_shown_by_line_and_repeated(self):
        found = self.out(1, "internals", "roam_meets_wake_up", "--mutant", "split_task")
        self.assertRegex(found, r"(?s)at most one.*task_state\.hpp:\d+ \| .*History:.*migrating")
        again = self.paste(1, found)
        self.assertEqual(
            again.partition("History:")[2].split("\n\n")[0], found.partition("History:")[2].split("\n\n")[0]
        )

    def test_a_replay_passes_once_the_fault_is_gone_and_is_refused_elsewhere(self):
        (result,) = self.json(1, "internals", "stealing", "--mutant", "duplicating_steal")["internals"]
        command = result["failures"][0]["command"]
        token = command[command.index("--replay") + 1]
        self.assertIn("1 execution", self.out(0, "internals", "stealing", "--replay", token))
        self.assertIn("does not fit", self.err(2, "internals", "stealing", "--replay", "b" + token[1:]))
        self.assertIn("not one that a failure", self.err(2, "internals", "stealing", "--replay", "z" + token[1:]))

    def test_a_weakened_order_is_shown_as_an_older_value(self):
        found = self.out(1, "internals", "blocked_worker", "--mutant", "weakly_ordered_push", "--runs", "20000")
        self.assertIn("read the older value", found)

    def test_the_gate_lists_the_lines_that_nothing_reached(self):
        self.assertIn(" reached", self.out(0, "gate", "--stage", "internals", "--shard", "1/40"))
        reach = self.report()["reach"]
        unreached = {entry["file"]: entry["lines"] for entry in reach["unreached"]}
        self.assertTrue(0 < sum(map(len, unreached.values())) < reach["lines"])

        def is_unreached(file, words):
            lines = (ROOT / file).read_text(encoding="utf-8").splitlines()
            return next(number for number, line in enumerate(lines, 1) if words in line) in unreached.get(file, [])

        self.assertTrue(is_unreached("shared/src/core/run.cpp", "std::cout << line"))
        self.assertFalse(is_unreached("p2_coroutine/src/worker.cpp", "give_turn(taken, host)"))
        self.assertIn("shared/src/core/run.cpp", (self.folder / "twinrun-out/index.html").read_text(encoding="utf-8"))

    def test_the_modelled_system_calls_answer_as_the_kernel_does(self):
        self.out(0, "c++", "-O1", HERE / "system_calls.cpp", "-o", "calls")
        real = self.finish(self.start(program=self.folder / "calls"), 0)[0].splitlines()
        modelled = self.json(0, "outcomes", "--", "./calls")
        self.assertTrue(modelled["complete"])
        self.assertEqual([outcome["output"] for outcome in modelled["outcomes"]], [real])
        self.assertEqual(len(real), 9)


class Mutants(CommandTest):
    def test_the_search_of_a_small_case_finds_its_race(self):
        for mutant, case in (
            ("split_task", "small_roam"),
            ("duplicating_steal", "small_steal"),
            ("lost_worker_wake_up", "small_blocked_worker"),
            ("early_signal_dropped", "small_waker"),
            ("timer_before_waiter", "small_sleep"),
            ("cancel_before_waiter", "small_cancel"),
        ):
            with self.subTest(mutant):
                helper = TWINRUN.with_name("twinrun-internals")
                self.finish(self.start("internals", case, "--mutant", mutant, "--no-shrinking", program=helper), 1)

    def test_each_check_catches_a_fault_of_its_own_in_a_small_scenario(self):
        expected = {
            "choice_depends_on_serial": "identical",
            "first_ready_arm": "complete",
            "store_counts_as_read": "complete",
            "shield_leaks": "legal",
            "cancel_before_waiter": "allowed",
        }
        mutants = self.json(0, "mutants", *expected)["mutants"]
        self.assertEqual({mutant["name"]: mutant["by"] for mutant in mutants}, expected)
        for mutant in mutants:
            self.assertLessEqual(statements_in(mutant["failure"]["source"]), 12, mutant["failure"]["source"])

    def test_the_three_named_faults_are_caught_soon_by_their_rules(self):
        # A second enqueue that comes just as the task leaves the triggers shows first as a race on its link there.
        split = r"(?s)at most one|no data race.*Triggers::add.*Triggers::take_all"
        for name, words in (("split_task", split), ("strand_crosstalk", "its owner"), ("starvation", "earned")):
            for seed in range(3):
                (mutant,) = self.json(0, "mutants", name, "--seed", str(seed))["mutants"]
                self.assertRegex(mutant["failure"]["rule"] + mutant["failure"]["message"], words)
                self.assertLess(mutant["runs"], 1000)
