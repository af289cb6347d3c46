"""Scenarios that would use up the machine, under a cap of 2 GiB."""

import json
from pathlib import Path

from support import TWINRUN, CommandTest

COMMANDS = ("run", "run --seed 1", "outcomes", "check", "explore")


class Limits(CommandTest):
    def expect_refusal(self, text: str, flag: str, status: int = 3, options: str = "") -> None:
        self.write("a.twin", text)
        for command in COMMANDS:
            with self.subTest(command):
                script = f'ulimit -v 2097152; exec "$0" {command} a.twin {options}'
                self.assertIn(
                    flag, "".join(self.finish(self.start("-c", script, TWINRUN, program=Path("/bin/sh")), status))
                )

    def test_file_size(self) -> None:
        self.expect_refusal("#" * (2 << 20), "--max-file-size", status=2)

    def test_nesting(self) -> None:
        self.expect_refusal("fn main() {" + "scope {" * 50_000, "--max-nesting", status=2)

    def test_expression_length(self) -> None:
        self.expect_refusal("fn main() { x = " + "1 + " * 50_000 + "1 }", "--max-expression", status=2)

    def test_endless_recursion(self) -> None:
        self.expect_refusal("fn main() { main() }", "--max-depth")

    def test_a_loop_with_no_operation(self) -> None:
        self.expect_refusal("fn main() { loop { } }", "--max-idle-steps")

    def test_endless_spawning(self) -> None:
        self.expect_refusal("fn f() { scope { spawn f() } }\nfn main() { f() }", "--max-tasks")

    def test_a_task_that_gets_no_stack_is_no_deadlock(self) -> None:
        self.expect_refusal('fn h(x) { serve("e", h) { perform("e", 1) } }\nfn main() { h(1) }', "--max-")
        self.expect_refusal(
            "let done = semaphore(0)\nfn f() { scope { spawn f(); shield { acquire(done) } }; release(done); f() }\n"
            "fn main() { f() }",
            "--max-tasks",
        )

    def test_fuzzing_that_is_short_of_stacks_is_inconclusive(self) -> None:
        # The command starts in 15 MB, and its stacks take over 100. Near either figure, the layout of memory decides.
        script = 'ulimit -v 50000; exec "$0" fuzz --cases 20 --runs 0 --jobs 1 --json'
        result = json.loads(self.finish(self.start("-c", script, TWINRUN, program=Path("/bin/sh")), 3)[0])
        self.assertEqual((result["ok"], result["cases"]), (False, 20))
        self.assertGreater(result["short_of_resources"], 0)

    def test_steps_and_states(self) -> None:
        counter = "let n = atomic(0)\nfn main() { loop { add(n, 1) } }"
        self.expect_refusal(counter, "--max-st", options="--max-steps 999 --max-states 999")

    def test_a_loop_that_computes_much_between_its_steps(self) -> None:
        counter = "fn main() { n = 0; loop { for i in 0..10000 { n = n + 1 }; yield() } }"
        self.expect_refusal(counter, "--max-", options="--max-work 999999 --max-states 999")

    def test_memory(self) -> None:
        self.expect_refusal("fn main() { loop { mutex() } }", "--max-memory", options="--max-memory 1000000")

    def test_output(self) -> None:
        self.expect_refusal("fn main() { for i in 0..100 { print(i) } }", "--max-output", options="--max-output 50")

    def test_a_raised_limit_holds_in_the_command_that_repeats_a_failure(self) -> None:
        self.write("a.twin", 'fn f(n) { if n == 0 { panic("deep") }; f(n - 1) }\nfn main() { f(1500) }')
        self.assertIn("Reproduced: panic", self.paste(1, self.out(1, "explore", "a.twin", "--max-depth", "2000")))
