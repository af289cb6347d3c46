"""Runs the quick gate with one mutant on, until a failure is shown."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

# Together they are the quick gate. The first that fails ends the trial, so the keenest come first.
STAGES = ("internals", "scenarios", "fuzzing", "regressions", "programs", "mutants")
SECONDS_BETWEEN_LOOKS = 0.2


@dataclass(frozen=True)
class Result:
    fate: Literal["caught", "survived", "undecided"]
    detail: str = ""


def failures_in(report: Any) -> Iterator[dict[str, Any]]:
    if isinstance(report, list):
        for item in report:
            yield from failures_in(item)
    elif isinstance(report, dict):
        if "verdict" in report and "check" in report:
            yield report
        else:
            # The failure by which a planted fault is caught is as it should be.
            yield from failures_in([value for key, value in report.items() if key != "failure"])


def is_shown(failure: dict[str, Any]) -> bool:
    """The watchdog cannot tell a hang from a slow run. A search shows one as a deadlock or an endless loop."""
    return not (failure["check"] == "watchdog" and failure["verdict"] == "hang")


def judge(report: Any, status: int | None) -> Result | None:
    """Gives nothing while a gate that has shown no failure goes on, or if it has passed."""
    failures = list(failures_in(report))
    if shown := next(filter(is_shown, failures), None):
        return Result("caught", f"{shown['scenario']}: {shown.get('rule') or shown['verdict']}")
    if not status:
        return None
    return Result("undecided", "the watchdog stopped a run" if failures else f"the gate's exit status was {status}")


def run_stage(command: Path, stage: str, number: int) -> Result | None:
    with tempfile.TemporaryDirectory(prefix="twinrun-mutate-") as out:
        report = Path(out, "report.json")
        gate = subprocess.Popen(
            [command, "gate", "--stage", stage, "--out", out],
            env=os.environ | {"TWINRUN_MUTATION": str(number), "TMPDIR": out},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            while True:
                time.sleep(SECONDS_BETWEEN_LOOKS)
                status = gate.poll()
                result = judge(json.loads(report.read_bytes()) if report.exists() else {}, status)
                if result or status is not None:
                    return result
        finally:
            gate.terminate()
            gate.wait()


def try_mutant(command: Path, number: int, stages: tuple[str, ...] = STAGES) -> Result:
    """Number 0 is no mutant at all."""
    worst = Result("survived")
    for stage in stages:
        if result := run_stage(command, stage, number):
            if result.fate == "caught":
                return result
            worst = result
    return worst
