"""What `check`, `fuzz` and `gate` give. Each is true only if it is `ok`, so a bare `assert` can fail."""

from dataclasses import dataclass, field
from typing import Literal

from ._failure import Check, Failure, render
from ._results import Result
from ._trace import Outcome

Status = Literal["not_applicable", "passed", "inconclusive", "failed"]


class _Judgement(Result):
    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True)
class CheckStatus:
    check: Check
    status: Status
    executions: int
    note: str


@dataclass(frozen=True)
class ScenarioResult:
    """One scenario against the four checks and its `expect` lines, or one replay."""

    name: str
    path: str
    status: Status
    proved: bool
    """Searched exhaustively. Otherwise it was sampled."""
    checks: list[CheckStatus] = field(repr=False)
    outcomes_seen: int
    outcomes_allowed: int | None
    not_reached: list[Outcome] = field(repr=False)
    digest: int
    """Of the seeded traces: the same seeds give the same digest on any machine."""
    failures: list[Failure]
    seconds: float = field(compare=False, repr=False)


@dataclass(frozen=True)
class CheckResult(_Judgement):
    _kind = "check"

    ok: bool = field()
    scenarios: int = field()
    executions: int = field()
    complete: bool = field()
    results: list[ScenarioResult] = field()
    errors: list[str] = field(default_factory=list)
    """Why a failure's replay could not be written to `out`."""

    def __str__(self) -> str:
        return super().__str__() + "".join(f"{error}\n" for error in self.errors)

    @property
    def failures(self) -> list[Failure]:
        return [failure for result in self.results for failure in result.failures]


@dataclass(frozen=True)
class FuzzResult(_Judgement):
    _kind = "fuzz"

    cases: int
    proved: int
    inconclusive: int
    executions: int
    internals_runs: int
    digest: int
    """Of the seeded traces of all cases, in any order."""
    operations: dict[str, int] = field(repr=False)
    verdicts: dict[str, int]
    failures: list[Failure] = field()
    short_of_resources: int = 0
    """Those of `inconclusive` for which the system refused a thread or memory."""

    @property
    def ok(self) -> bool:
        return not self.failures and self.short_of_resources == 0 and not 0 < self.cases == self.inconclusive


@dataclass(frozen=True)
class Transition:
    """An edge of P2's task state machine, and how often it was taken."""

    from_: str
    to: str
    count: int


@dataclass(frozen=True)
class ProgramResult:
    name: str
    status: Status
    executions: int
    failures: list[Failure]
    seconds: float = field(compare=False, repr=False)
    note: str = ""
    """Why it is inconclusive, or what a test's search came to."""


@dataclass(frozen=True)
class InternalsResult:
    name: str
    status: Status
    runs: int
    exhausted: bool
    transitions: list[Transition] = field(repr=False)
    failures: list[Failure]
    seconds: float = field(compare=False, repr=False)


@dataclass(frozen=True)
class MutantResult:
    name: str
    killed: bool
    by: str
    runs: int
    description: str
    failure: Failure | None
    """What caught it. That does not count against the gate."""
    seconds: float = field(compare=False, repr=False)
    undecided: str = ""
    """Why the hunt gave no answer. The mutant is then neither caught nor a survivor."""


@dataclass(frozen=True)
class UnreachedLines:
    file: str
    lines: list[int]


@dataclass(frozen=True)
class Reach:
    """How much of the runtimes' code has run under the search."""

    lines: int = 0
    """Those that have code, or 0 if it was not measured."""
    unreached: list[UnreachedLines] = field(default_factory=list)


@dataclass(frozen=True)
class Shard:
    index: int
    count: int


@dataclass(frozen=True)
class Changes:
    """Since a baseline report."""

    baseline_wave: str
    new_failures: list[str]
    fixed: list[str]
    vanished: list[str]
    lost_coverage: list[str]
    vanished_failures: list[str] = field(default_factory=list)
    """Those of `vanished` that were failing in the baseline."""


@dataclass(frozen=True, repr=False)
class GateResult(_Judgement):
    """The contents of `report.json`."""

    _kind = "gate"

    verdict: Literal["pass", "fail", "inconclusive", "incomplete"]
    reasons: list[str]
    complete: bool
    executions: int
    release: str
    wave: str
    profile: str
    seed: int
    shard: Shard
    plan: int
    planned: int
    finished: int
    incomplete: str
    errors: list[str]
    seconds: float = field(compare=False)
    changes: Changes | None
    regressions: list[ScenarioResult]
    scenarios: list[ScenarioResult]
    programs: list[ProgramResult]
    fuzz: FuzzResult
    internals: list[InternalsResult]
    mutants: list[MutantResult]
    unmutated_failures: list[Failure]
    transitions: list[Transition]
    started: str = field(default="", compare=False)
    """When it began, in UTC and ISO 8601."""
    mutant: str = ""
    tests: list[ProgramResult] = field(default_factory=list)
    """One for each `TWINRUN_TEST` of the programs that were named."""
    reach: Reach = field(default_factory=Reach)

    @property
    def ok(self) -> bool:
        return self.verdict == "pass"

    @property
    def failures(self) -> list[Failure]:
        parts: list[ScenarioResult | ProgramResult | FuzzResult | InternalsResult]
        parts = [*self.regressions, *self.scenarios, *self.tests, *self.programs, self.fuzz, *self.internals]
        return [failure for part in parts for failure in part.failures] + self.unmutated_failures

    def html(self) -> str:
        """The page that the command writes as `index.html`."""
        return render(self._kind, "html", self)

    def __repr__(self) -> str:
        return f"<GateResult {self.verdict}: {', '.join([*self.reasons, f'{self.executions} executions'])}>"
