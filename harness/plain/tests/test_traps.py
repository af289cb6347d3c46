"""What the C and C++ libraries do out of sight must cause no false alarm, and no silent pass."""

import os
import shutil
from pathlib import Path
from unittest import mock

from faulty_programs import FaultyTest, executable, message_of, place_of, programs_in
from plain_support import build

TRAPS = "traps.cpp"
CALLS = "library_calls.c"
COMPILERS = ["cc", *filter(shutil.which, ["clang-19"])]


def named(source: str, prefix: str) -> list[str]:
    return [name for name in programs_in(source) if name.startswith(prefix)]


def compiled_by(compiler: str) -> Path:
    if compiler == "cc":
        return executable(CALLS)
    with mock.patch.dict(os.environ, TWINRUN_CC=compiler):
        return build(f"faulty/{CALLS}", "-O2", "-w")


class Traps(FaultyTest):
    def outputs(self, program: str) -> list[list[str]]:
        listed = self.json(0, "outcomes", "--runs", "5000", "--", executable(TRAPS), program)
        return [outcome["output"] for outcome in listed["outcomes"]]

    def test_correct_programs_pass(self) -> None:
        correct = [(TRAPS, name) for name in programs_in(TRAPS) if not name.startswith("calls_")]
        for source, program in [*correct, (CALLS, "ordered_by_a_socket"), (CALLS, "cleanup_handlers")]:
            with self.subTest(program):
                self.explore(0, source, program, "--runs", "300")

    def test_a_locked_stream_keeps_other_threads_out(self) -> None:
        self.assertEqual(self.outputs("locked_stream"), [["one line"] * 3])

    def test_every_execution_has_the_same_addresses_and_draws(self) -> None:
        (output,) = self.outputs("fresh_state")
        self.assertRegex(output[0], "^255 0x")
        self.assertEqual(self.outputs("fresh_state"), [output])

    def test_threads_have_the_same_addresses_in_a_replay(self) -> None:
        found = self.explore(1, TRAPS, "barrier_of_five fails")
        for runtime in ("p1", "p2"):
            again = self.json(1, "replay", found["replay"], "--runtime", runtime)
            self.assertEqual(again["execution"]["events"], found["failure"]["execution"]["events"])

    def test_the_c_librarys_accesses_are_seen(self) -> None:
        for program in named(CALLS, "races_"):
            with self.subTest(program):
                message = message_of(self.explore(1, CALLS, program))
                self.assertIn("a data race on `text`", message)
                self.assertIn(place_of(CALLS, f"RACING({program.removeprefix('races_')},"), message)

    def test_an_object_cannot_be_used_between_its_end_and_a_new_start(self) -> None:
        for program in named(CALLS, "destroyed_"):
            with self.subTest(program):
                self.assertIn("was used after it was destroyed", message_of(self.explore(1, CALLS, program)))
                self.explore(0, CALLS, f"{program} mended", "--runs", "1")
        self.assertIn("while a thread held it", message_of(self.explore(1, CALLS, "destroys_a_held_lock")))

    def test_a_join_may_have_a_limit(self) -> None:
        self.explore(0, CALLS, "joins_with_a_limit", "--runs", "300")

    def test_a_pass_names_the_flag_that_finds_an_early_timeout(self) -> None:
        program = "times_out_after_a_long_spin"
        self.assertIn("--racing-timers", self.out(0, "explore", "--runs", "200", "--", executable(CALLS), program))
        self.assertIn(
            "result + permits", message_of(self.explore(1, CALLS, program, "--racing-timers", "--runs", "200"))
        )
        self.assertEqual(self.explore(0, CALLS, "cleanup_handlers", "--runs", "10")["caveats"], [])

    def test_endless_recursion_overflows_the_stack(self) -> None:
        self.assertIn("its stack overflowed", message_of(self.explore(1, CALLS, "recurses")))

    def test_a_thread_can_come_between_the_halves_of_an_increment(self) -> None:
        for compiler in COMPILERS:
            with self.subTest(compiler):
                listed = self.json(0, "outcomes", "--no-races", "--", compiled_by(compiler), "loses_an_update")
                self.assertCountEqual([outcome["output"] for outcome in listed["outcomes"]], [["1"], ["2"]])

    def test_a_weak_swap_fails_spuriously_or_the_list_says_that_it_could_not(self) -> None:
        listed = self.json(0, "outcomes", "--", compiled_by("cc"), "swaps_weakly")
        self.assertCountEqual([outcome["output"] for outcome in listed["outcomes"]], [["0"], ["1"]])
        for clang in COMPILERS[1:]:
            listed = self.json(3, "outcomes", "--runs", "100", "--", compiled_by(clang), "swaps_weakly")
            self.assertIn("No weak compare-and-swap failed spuriously", listed["note"])


class Reports(FaultyTest):
    def report(self, program: str) -> str:
        return self.out(1, "explore", "--", executable(CALLS), program)

    def test_it_stars_the_steps_that_matter_and_names_an_element_by_its_offset(self) -> None:
        self.assertRegex(self.report("joins_nobody"), r"\n\* +\d+ +thread 2 +store\(slots\+12, 1\)")

    def test_it_says_who_ended_with_a_lock(self) -> None:
        self.assertRegex(self.report("ends_with_a_lock"), r"thread \d ended while it held lock\.")

    def test_it_shows_what_a_test_framework_printed(self) -> None:
        self.assertIn("stdout: Expected: 2", self.report("fails_as_googletest_does"))


class Refusals(FaultyTest):
    def refusal(self, source: str, program: str) -> str:
        return self.err(3, "explore", "--", executable(source), program)

    def test_a_call_that_is_not_modelled_is_named(self) -> None:
        for program in named(CALLS, "calls_"):
            with self.subTest(program):
                call = program.removeprefix("calls_")
                self.assertRegex(self.refusal(CALLS, program), rf"the program calls {call} .*library_calls.c:\d+")

    def test_a_wait_that_no_thread_can_end_is_a_deadlock(self) -> None:
        for program in named(CALLS, "waits_in_"):
            with self.subTest(program):
                self.assertEqual(self.explore(1, CALLS, program)["verdict"], "deadlock")

    def test_a_random_device_is_named(self) -> None:
        self.assertIn("the program calls std::random_device", self.refusal(TRAPS, "calls_random_device"))

    def test_a_wait_inside_the_c_library_is_a_hang_with_its_name_and_line(self) -> None:
        found = self.explore(1, CALLS, "stuck_in_flock", "--hang-after", "0.5")
        self.assertEqual(found["verdict"], "hang")
        self.assertIn(place_of(CALLS, "while (flock("), found["failure"]["message"])
        self.assertIn("a call of `flock`", found["failure"]["message"])
