"""Holds the memory model and the race detector to the oracle's axiomatic reading, and plants faults in them.

LITMUS_SEEDS=FIRST:COUNT compares other generated programs than the usual ones.
"""

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any
from unittest import mock

from plain_support import PROGRAMS, build
from support import CommandTest

ROOT = Path(__file__).parents[3]
BUILT = Path(os.environ["TEST_PROGRAMS"])
MOST_RUNS = "2000000"

# The named programs use one plain variable, in two threads at most.
DETECTOR_PROGRAMS = [
    "write a 1 | write b 1",
    "read a; store x 1 relaxed | load x relaxed; if 1 write a 1",
    "read a; store x 1 relaxed | load x relaxed; if 1 read a; store y 1 release | load y acquire; if 1 write a 1",
    "read a; fetch_add x 1 release | read a; fetch_add x 1 release | read a; fetch_add x 1 relaxed | "
    "load x acquire; if 3 write a 1",
]
FREE = "free_after_read"  # A shape of weak_orders.cpp, as a litmus program frees nothing.

# For each fault of faults.hpp, in its order, one of the usual programs that shows it.
CAUGHT_BY = {
    "reads_are_forgotten": DETECTOR_PROGRAMS[1],
    "one_reader_is_kept": DETECTOR_PROGRAMS[2],
    "bytes_are_not_told_apart": DETECTOR_PROGRAMS[0],
    "free_is_no_write": FREE,
    "relaxed_load_acquires": "store x 1 relaxed; store y 1 release | load y relaxed; load x relaxed",
    "update_ends_release_sequence": "write a 1; store x 1 release | fetch_add x 10 relaxed | "
    "load x acquire; if 11 write a 2",
    "acquire_fence_does_nothing": "store x 1 relaxed; store y 1 release | "
    "load y relaxed; fence acquire; load x relaxed",
    "reads_are_not_coherent": "store x 1 relaxed | load x relaxed; load x relaxed",
    "stores_always_come_last": "store x 1 relaxed; store y 2 relaxed | store y 1 relaxed; store x 2 relaxed",
    "updates_are_not_atomic": "fetch_add x 1 relaxed | fetch_add x 1 relaxed",
    "sequential_order_is_not_checked": "store x 1 relaxed; fence seq_cst; load y relaxed | "
    "store y 1 relaxed; fence seq_cst; load x relaxed",
    "sequential_order_is_that_of_execution": "store x 1 seq_cst; store y 1 release | "
    "fetch_add y 1 seq_cst; load y relaxed | store y 3 seq_cst; load x seq_cst",
}


def line_of(comment: str) -> int:
    return (PROGRAMS / "weak_orders.cpp").read_text().partition(f"// {comment}")[0].count("\n") + 1


def reference(*words: str) -> str:
    return subprocess.run([BUILT / "litmus_reference", *words], capture_output=True, text=True, check=True).stdout


def interpreter() -> Path:
    return build("litmus.cpp", "-std=c++23", f"-I{ROOT}/oracle/include", os.environ["ORACLE_LIBRARY"])


def usual_programs() -> list[str]:
    return DETECTOR_PROGRAMS + reference("named").splitlines()


def in_oracles_terms(listing: Any) -> dict[str, Any]:
    verdicts = {outcome["verdict"] for outcome in listing["outcomes"]}
    assert verdicts <= {"pass", "race"}, listing
    passed = [outcome["output"][0] for outcome in listing["outcomes"] if outcome["verdict"] == "pass"]
    return {"without_race": sorted(passed), "race": "race" in verdicts}


class LitmusTest(CommandTest):
    def reached(self, text: str, model: str) -> dict[str, Any]:
        options = ["--memory-model", model, "--runs", MOST_RUNS]
        result = self.json(0, "outcomes", *options, "--", interpreter(), text)
        self.assertTrue(result["complete"])
        return in_oracles_terms(result)


class Conformance(LitmusTest):
    def compare(self, programs: list[str]) -> None:
        self.assertTrue(programs)
        for text in programs:
            with self.subTest(text):
                judged = json.loads(reference("judge", text))
                for model in ("weak", "sc"):
                    self.assertEqual(self.reached(text, model), judged[model], model)
                if not judged["weak"]["race"]:
                    free = self.finish(self.start(text, program=interpreter()), 0)[0].removesuffix("\n")
                    self.assertLessEqual({free, *judged["real"]}, set(judged["weak"]["without_race"]))

    def test_named_programs(self) -> None:
        self.compare(usual_programs())

    def test_generated_programs(self) -> None:
        self.compare(reference("numbered", *os.environ.get("LITMUS_SEEDS", "0:40").split(":")).splitlines())

    def test_a_long_run_has_no_forbidden_outcome_and_is_not_called_complete(self) -> None:
        """The model changes its ways at the 64th access: within the program, or before it."""
        for text in usual_programs():
            if "seq_cst" not in text:
                continue
            allowed = json.loads(reference("judge", text))["weak"]
            for earlier in ("62", "64"):
                with self.subTest(text, earlier=earlier):
                    result = self.json(3, "outcomes", "--runs", "1000", "--", interpreter(), text, earlier)
                    reached = in_oracles_terms(result)
                    self.assertLessEqual(set(reached["without_race"]), set(allowed["without_race"]))
                    self.assertLessEqual(reached["race"], allowed["race"])


class Mutants(LitmusTest):
    def planting(self, number: int) -> Any:
        return mock.patch.dict(os.environ, LD_LIBRARY_PATH=str(BUILT / "model_faults"), TWINRUN_MODEL_FAULT=str(number))

    def is_right_about(self, text: str) -> bool:
        if text == FREE:
            return bool(self.verdicts_of_free() == {"pass", "race"})
        return bool(self.reached(text, "weak") == json.loads(reference("judge", text))["weak"])

    def verdicts_of_free(self) -> set[str]:
        result = self.json(0, "outcomes", "--", build("weak_orders.cpp"), FREE)
        return {outcome["verdict"] for outcome in result["outcomes"]}

    def test_each_fault_is_caught(self) -> None:
        faults = re.findall(r"^  (\w+),$", (ROOT / "harness/plain/src/order/faults.hpp").read_text(), re.MULTILINE)
        self.assertEqual(faults, ["none", *CAUGHT_BY])
        for fault, text in CAUGHT_BY.items():
            with self.subTest(fault):
                self.assertIn(text, [FREE, *usual_programs()])
                with self.planting(faults.index("none")):
                    self.assertTrue(self.is_right_about(text))
                with self.planting(faults.index(fault)):
                    self.assertFalse(self.is_right_about(text))

    def test_the_shipped_library_has_no_switch(self) -> None:
        with mock.patch.dict(os.environ, TWINRUN_MODEL_FAULT="1"):
            self.assertTrue(self.is_right_about(CAUGHT_BY["reads_are_forgotten"]))


class Advice(CommandTest):
    """Each shape fails with relaxed orders, and must pass in every schedule once it has the orders that were named."""

    def advice_for(self, shape: str) -> list[str]:
        """As arguments of the program."""
        report = self.out(1, "explore", "--", build("weak_orders.cpp"), shape)
        advice = re.search(r"memory_order_.* would have prevented that", report)
        assert advice, report
        changes = []
        order = ""
        for named, line in re.findall(
            r"(?:memory_order_(\w+) )?(?:fence just before the \w+ )?at line (\d+)", advice[0]
        ):
            order = named or order
            changes.append(f"{line}={order}")
        return changes

    def assert_passes(self, *words: str) -> None:
        result = self.json(0, "outcomes", "--runs", MOST_RUNS, "--", build("weak_orders.cpp"), *words)
        self.assertEqual([outcome["verdict"] for outcome in result["outcomes"]], ["pass"])

    def test_following_it_mends_the_program(self) -> None:
        pair = ["release", "acquire"]
        for shape, orders in {
            "message": pair,
            "message_passed_on": pair * 2,
            "message_through_update": pair,
            "message_to_failed_swap": pair,
            "message_about_a_read": pair,
            "mutual_exclusion": ["seq_cst"] * 2,
            "lost_wake_up": ["seq_cst"] * 2,
            "independent_reads": ["seq_cst"] * 4,
            "crossed_writes": ["seq_cst"] * 2,
            "half_fenced_message": ["acquire"],
            "half_fenced_exclusion": ["seq_cst"],
        }.items():
            with self.subTest(shape):
                changes = self.advice_for(shape)
                self.assertEqual([change.partition("=")[2] for change in changes], orders)
                self.assert_passes(shape, *changes)

    def test_a_stale_read_is_told_shrunk_and_replayed(self) -> None:
        line = line_of("the older store")
        found = self.json(1, "explore", "--", build("weak_orders.cpp"), "message")
        execution = found["failure"]["execution"]
        self.assertIn(f"read the older value 0, from line {line}", execution["message"])
        self.assertEqual(len(execution["notes"]), 1)
        for runtime in ("p1", "p2"):
            with self.subTest(runtime):
                replayed = self.out(1, "replay", "--runtime", runtime, found["replay"])
                self.assertIn(f"read the older value 0, from line {line}", replayed)
                self.assertIn("would have prevented that", replayed)

    def test_no_order_is_named_where_only_a_sleep_orders_the_threads(self) -> None:
        report = self.out(1, "explore", "--", build("weak_orders.cpp"), "sleep_then_read")
        self.assertIn("no memory order would have prevented that", report)

    def test_a_sequential_load_after_a_sleep_sees_a_sequential_store(self) -> None:
        self.assert_passes("sleep_then_read", *(f"{line_of(text)}=seq_cst" for text in ("before the", "after the")))
