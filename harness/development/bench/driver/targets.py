"""What twinrun must reach, and what it aims for."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from .figures import Figure, Figures, geometric_mean, highest, lowest
from .plan import GROWERS, GROWTH, TITLES, WORKERS, WORKLOADS, Family

AIMS_AGAINST_GO = {"yield": 4, "spawn": 3, "pingpong": 4, "mpmc": 2, "mutex": 1, "skynet": 3, "primes": 1}
CORE = ("yield", "spawn", "pingpong", "mpmc", "mutex", "skynet")


@dataclass(frozen=True)
class Target:
    what: str
    figure: Figure
    must: float | None = None
    aim: float | None = None
    at_most: bool = False
    unit: str = "×"

    def reaches(self, bound: float) -> bool:
        """What was not measured is missed."""
        return bool(self.figure) and (self.figure.median <= bound if self.at_most else self.figure.median >= bound)


def workers_text(count: int) -> str:
    return f"{count} worker{'' if count == 1 else 's'}"


def core_targets(figures: Figures) -> Iterator[Target]:
    for peer in ("go", "fiber", "tokio"):
        for workers in WORKERS:
            leads = [figures.lead(workload, peer, workers) for workload in CORE]
            against = f"yield to skynet against {TITLES[peer]}, {workers_text(workers)}"
            yield Target(f"{against}: geometric mean", geometric_mean(leads), must=2 if peer == "go" else 1)
            must, aim = (0.9, None) if peer == "go" else (None, 1)
            yield Target(f"{against}: the worst", lowest(leads), must, aim)


def targets(figures: Figures, chosen: Collection[str]) -> Iterator[Target]:
    """Those that the chosen workloads bear on."""
    if all(name in chosen for name in CORE):
        yield from core_targets(figures)
    for name in chosen:
        family = WORKLOADS[name].family
        if name in AIMS_AGAINST_GO:
            yield Target(f"{name} against Go, 1 worker", figures.lead(name, "go"), aim=AIMS_AGAINST_GO[name])
        if name == "echo":
            for workers in WORKERS:
                yield Target(f"echo against Go, {workers_text(workers)}", figures.lead(name, "go", workers), 1, 1.2)
        if name in ("primes", "reduce"):
            yield Target(f"{name}, 2 workers against 1", figures.speed_up(name, "p2"), 1.8, 1.95)
        if family is Family.MEMORY:
            yield Target("memory for each blocked task", figures.bytes_each(name, "p2"), 5120, 4608, True, " B")
        if family is Family.SEARCH:
            yield Target(f"{name} against Shuttle", figures.lead(name, "shuttle"), 2, 5)
        if name == "plain-short":
            yield Target("executions a second against ThreadSanitizer", figures.lead(name, "tsan"), 100, 500)
        if name == "plain-long":
            for what, each in (("time", figures.nanoseconds_each), ("memory", figures.bytes_each)):
                ratio = each(name, "plain") / each(name, "tsan")
                yield Target(f"{what} of one long execution over ThreadSanitizer's", ratio, 3, 1, at_most=True)
        if family is Family.PLAIN_GROWTH:
            what = f"cost of a plain access at {GROWTH} times the {name.removeprefix('plain-')}"
            yield Target(what, figures.growth(name, "plain"), must=2, at_most=True)
        if family is Family.GROWTH:
            worst = highest([figures.growth(name, contender) for contender in GROWERS])
            yield Target(f"cost at {GROWTH} times the {name}: the worst", worst, must=2, at_most=True)
