"""Each faulty program is found soon, for the right reason, and replays on both runtimes. Its mended form passes."""

import os
import statistics

from faulty_programs import FaultyTest, message_of, programs_in

# Set this to measure over ten seeds, and to run each mended form 10,000 times. It takes some minutes.
THOROUGH = bool(os.environ.get("TWINRUN_THOROUGH_TESTS"))
SEEDS = range(0, 10_000, 1_000) if THOROUGH else [0]
MENDED_RUNS = 10_000 if THOROUGH else 500

RACE = ("race", "a data race on")
DEADLOCK = ("deadlock", "")
LIVELOCK = ("livelock", "")
ASSERTION = ("panic", "assertion failed")
NULL_POINTER = ("panic", "SIGSEGV, through a null pointer")
OLDER_VALUE = ("panic", "read the older value")


class Faulty(FaultyTest):
    def check(self, source: str, expected: dict[str, tuple[str, str]], *flags: str) -> None:
        flags += ("--step-limit", "10000")  # A livelock runs to the limit.
        for program, (verdict, words) in expected.items():
            with self.subTest(program):
                hunts = [self.explore(1, source, program, "--seed", str(seed), *flags) for seed in SEEDS]
                for hunt in hunts:
                    self.assertEqual(hunt["verdict"], verdict, message_of(hunt))
                    self.assertIn(words, message_of(hunt))
                self.assertLessEqual(statistics.mean(hunt["runs"] for hunt in hunts), 100)
                self.assertTrue(self.json(1, "replay", hunts[-1]["replay"])["reproduced"])
                self.explore(0, source, f"{program} mended", "--runs", str(MENDED_RUNS), *flags)

    def check_all(self, source: str, expected: dict[str, tuple[str, str]]) -> None:
        self.assertEqual(list(expected), programs_in(source))
        self.check(source, expected)

    def test_posix_threads_in_c(self) -> None:
        expected = {
            "overdraft": ASSERTION,
            "lock_order": DEADLOCK,
            "stolen_job": ASSERTION,
            "lost_signal": DEADLOCK,
            "write_under_read_lock": RACE,
            "check_before_once": RACE,
            "key_destructor": RACE,
            "semaphore_under_lock": DEADLOCK,
            "failed_trylock": RACE,
            "one_barrier_a_round": RACE,
            "ignored_timeout": ASSERTION,
            "address_of_loop_index": RACE,
            "stopped_device": ("panic", "exited with status 3"),
            "half_an_update": ASSERTION,
            "c11_tickets": ("panic", "tickets[0] != tickets[1]"),
        }
        self.check_all("posix.c", expected)

    def test_the_standard_library(self) -> None:
        expected = {
            "stop_wakes_nobody": DEADLOCK,
            "promise_set_twice": ("panic", "Promise already satisfied"),
            "broken_promise": ("panic", "Broken promise"),
            "result_read_before_get": RACE,
            "permit_not_taken": ASSERTION,
            "release_before_write": RACE,
            "latch_counts_too_few": ASSERTION,
            "barrier_left_early": DEADLOCK,
            "notify_before_store": DEADLOCK,
            "once_under_lock": DEADLOCK,
            "static_under_lock": DEADLOCK,
            "flushed_at_thread_exit": ASSERTION,
            "no_check_after_upgrade": ASSERTION,
            "expired_lease": ASSERTION,
            "spurious_wake_up": ASSERTION,
            "notify_picks_another": DEADLOCK,
            "spin_misses_a_value": LIVELOCK,
            "both_flags_raised": LIVELOCK,
            "pointer_loaded_twice": NULL_POINTER,
        }
        self.check_all("standard.cpp", expected)

    def test_races_and_weak_memory(self) -> None:
        expected = {
            "flag_before_data": RACE,
            "shared_vector": RACE,
            "counter_on_the_stack": RACE,
            "relaxed_reference_count": RACE,
            "use_after_free": RACE,
            "copy_while_written": RACE,
            "double_checked_lock": RACE,
            "same_slot_twice": RACE,
            "cleared_after_check": RACE,
            "relaxed_message": OLDER_VALUE,
            "weak_fence_before_sleep": OLDER_VALUE,
            "sequence_lock_without_fence": OLDER_VALUE,
            "broken_release_sequence": RACE,
            "readers_disagree": OLDER_VALUE,
            "ring_slot_reused": RACE,
            "item_stolen_and_taken": OLDER_VALUE,
            "head_returns": ASSERTION,
        }
        self.check_all("memory.cpp", expected)

    def test_the_consequences_of_races(self) -> None:
        expected = {
            "flag_before_data": ASSERTION,
            "counter_on_the_stack": ASSERTION,
            "use_after_free": ("panic", "a use after free"),
            "same_slot_twice": ASSERTION,
            "cleared_after_check": NULL_POINTER,
        }
        self.check("memory.cpp", expected, "--no-races")

    def test_sequential_consistency_hides_the_faults_of_weak_memory(self) -> None:
        for program in ("relaxed_message", "weak_fence_before_sleep", "readers_disagree", "item_stolen_and_taken"):
            with self.subTest(program):
                self.explore(0, "memory.cpp", program, "--memory-model", "sc", "--runs", str(MENDED_RUNS))
