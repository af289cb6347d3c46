"""What `run`, `outcomes`, `explore` and `replay` give."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

from ._failure import Failure, render
from ._records import PYTHON_ONLY
from ._replay import Replay
from ._scenario import Scenario
from ._trace import Event, Execution, Outcome, Verdict
from .errors import Failed


class Result:
    """`str` gives what the command prints, and a notebook shows each failure with its swim lanes."""

    _kind: ClassVar[str]

    if TYPE_CHECKING:  # Each kind of result has these, as a field or as a property.

        @property
        def ok(self) -> bool:
            """Whether the command would exit with 0."""

        @property
        def failures(self) -> list[Failure]: ...

    def assert_ok(self) -> None:
        """Raises `Failed`, with the report as its text, unless the result is `ok`."""
        __tracebackhide__ = True
        if not self.ok:
            raise Failed(str(self).rstrip())

    def __str__(self) -> str:
        return render(self._kind, "text", self)

    def _repr_html_(self) -> str | None:
        return "".join(failure._repr_html_() for failure in self.failures) or None


class _OfOneExecution(Result):
    verdict: Verdict
    failure: Failure | None

    def __bool__(self) -> bool:
        # `assert explore(...)` wants one answer and `if found := explore(...)` the other.
        raise TypeError("true could mean passed or found; use .ok, .verdict or .assert_ok()")

    if TYPE_CHECKING:

        @property
        def execution(self) -> Execution: ...

    @property
    def ok(self) -> bool:
        return self.verdict == "pass" and self.failure is None

    @property
    def failures(self) -> list[Failure]:
        return [self.failure] if self.failure else []

    @property
    def output(self) -> list[str]:
        return self.execution.output

    @property
    def events(self) -> list[Event]:
        return self.execution.events

    @property
    def trace(self) -> str:
        return self.execution.trace

    @property
    def message(self) -> str:
        """What went wrong, in words."""
        return (self.failure.message if self.failure else "") or self.execution.message


@dataclass(frozen=True)
class RunResult(_OfOneExecution):
    verdict: Verdict
    execution: Execution = field()
    failure: Failure | None = None
    replay: Replay | None = None
    """Nothing if there are no events."""

    def __str__(self) -> str:
        return str(self.failure) if self.failure else "".join(f"{line}\n" for line in self.output)


@dataclass(frozen=True)
class ExploreResult(_OfOneExecution):
    _kind = "explore"

    verdict: Verdict
    runs: int
    exhausted: bool
    """Every schedule was tried."""
    failure: Failure | None
    smaller: Scenario | None = field(default=None, metadata=PYTHON_ONLY)
    """A scenario with less in it and the same failure."""
    save_error: str = ""
    """Why a file of the failure could not be written to `out`."""
    caveats: tuple[str, ...] = ()
    """What a search that found nothing has left out, a sentence each."""

    def __str__(self) -> str:
        return super().__str__() + (f"{self.save_error}\n" if self.save_error else "")

    @property
    def execution(self) -> Execution:
        """The failing one, shrunk. It is empty if there is none."""
        return self.failure.execution if self.failure else Execution()

    @property
    def replay(self) -> Replay | None:
        return self.failure.replay if self.failure else None


@dataclass(frozen=True)
class ReplayResult(_OfOneExecution):
    _kind = "replay"

    verdict: Verdict
    recorded: Verdict
    reproduced: bool
    note: str
    """At which step it no longer fits, if so."""
    execution: Execution = field()
    failure: Failure | None = None
    replay: Replay | None = field(default=None, metadata=PYTHON_ONLY)


@dataclass(frozen=True)
class OutcomesResult(Result):
    """Iterates over the outcomes."""

    _kind = "outcomes"

    complete: bool
    outcomes: list[Outcome]
    note: str
    """Which limit cut the list short."""

    @property
    def ok(self) -> bool:
        return self.complete

    @property
    def failures(self) -> list[Failure]:
        return []

    @property
    def verdicts(self) -> set[Verdict]:
        return {outcome.verdict for outcome in self.outcomes}

    def __iter__(self) -> Iterator[Outcome]:
        return iter(self.outcomes)

    def __len__(self) -> int:
        return len(self.outcomes)
