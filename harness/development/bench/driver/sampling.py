"""Runs the jobs in interleaved rounds, and compares their checksums."""

import os
import re
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from .plan import TAKEN_ONCE, TITLES, Job, Workload

PATIENCE_SECONDS = 1200  # `park-compact` takes five to eight minutes.


@dataclass(frozen=True)
class Sample:
    operations: int
    nanoseconds: int
    checksum: int
    peak_bytes: int
    readings: Mapping[str, int] = field(default_factory=dict)  # What else the program measured.


@dataclass
class Results:
    samples: dict[Job, list[Sample]] = field(default_factory=dict)  # One for each round.
    faults: list[str] = field(default_factory=list)


class RunError(Exception):
    pass


@contextmanager
def confined_to(count: int | None) -> Iterator[None]:
    """A process that starts meanwhile keeps to that many CPUs."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def run_program(command: Sequence[str], job: Job) -> Sample:
    words = [*command, job.workload, str(job.workers), str(job.size)]
    # TWINRUN_SEED would make a free run a seeded one.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TWINRUN_")}
    with confined_to(job.workers if job.contender == "p1" else None):  # P1 has no workers of its own.
        child = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=environment)
    started = time.monotonic()
    watchdog = threading.Timer(PATIENCE_SECONDS, child.kill)
    watchdog.daemon = True
    watchdog.start()
    with child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    watchdog.cancel()
    if time.monotonic() - started >= PATIENCE_SECONDS:
        raise RunError(f"`{' '.join(words)}` was stopped after {PATIENCE_SECONDS} s")

    said = " ".join(output.split())
    if child.returncode != 0 or not re.fullmatch(r"[1-9]\d* [1-9]\d* \d+( \w+=\d+)*", said):
        raise RunError(f"`{' '.join(words)}` ended with status {child.returncode} and said `{said[:300]}`")
    operations, nanoseconds, checksum = map(int, said.split()[:3])
    readings = {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", said)}
    return Sample(operations, nanoseconds, checksum, usage.ru_maxrss * 1024, readings)


def disagreements(samples: Mapping[Job, Sequence[Sample]]) -> dict[str, str]:
    """The workloads for which one size gave more than one checksum, each with who gave what."""
    givers: dict[tuple[str, int], dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for job, rounds in samples.items():
        for sample in rounds:
            givers[job.workload, job.size][sample.checksum].add(TITLES[job.contender])
    return {
        workload: "; ".join(f"{checksum} from {', '.join(sorted(names))}" for checksum, names in checksums.items())
        for (workload, _), checksums in givers.items()
        if len(checksums) > 1
    }


def collect(
    workloads: Sequence[Workload],
    absent: Collection[str],
    rounds: int,
    run: Callable[[Job], Sample],
    say: Callable[[str], None],
) -> Results:
    """A job that fails, and a workload whose checksums differ, leave a fault and no samples."""
    results = Results({job: [] for workload in workloads for job in workload.jobs(absent)})
    for number in range(rounds):
        for workload in workloads:
            if number > 0 and workload.family in TAKEN_ONCE:
                continue
            say(f"round {number + 1} of {rounds}: {workload.name}")
            jobs = [job for job in workload.jobs(absent) if job in results.samples]
            # Every other round runs backwards, so that a steady drift of the machine favours nobody.
            for job in reversed(jobs) if number % 2 else jobs:
                try:
                    results.samples[job].append(run(job))
                except RunError as error:
                    results.faults.append(str(error))
                    del results.samples[job]

    differing = disagreements(results.samples)
    results.faults += [f"The checksums of {workload} differ: {who}" for workload, who in differing.items()]
    results.samples = {job: samples for job, samples in results.samples.items() if job.workload not in differing}
    return results
