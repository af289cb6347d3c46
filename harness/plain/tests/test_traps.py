"""What the C and C++ libraries do out of sight must cause no false alarm, and no silent pass."""

from faulty_programs import FaultyTest, executable, message_of, place_of, programs_in

TRAPS = "traps.cpp"
CALLS = "library_calls.c"


def named(source: str, prefix: str) -> list[str]:
    return [name for name in programs_in(source) if name.startswith(prefix)]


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

    def test_a_wait_inside_the_c_library_is_a_hang_with_its_line(self) -> None:
        found = self.explore(1, CALLS, "stuck_in_flock", "--hang-after", "0.5")
        self.assertEqual(found["verdict"], "hang")
        self.assertIn(place_of(CALLS, "while (flock("), found["failure"]["message"])
