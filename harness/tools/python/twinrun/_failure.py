"""One thing that went wrong."""

from dataclasses import dataclass, field
from typing import Literal

from . import _core, _native, _records
from ._replay import Replay
from ._trace import Execution, Place, Verdict

Check = Literal[
    "identical", "legal", "allowed", "complete", "expect", "explore", "replay", "internals", "program", "watchdog"
]


def render(kind: str, form: str, record: object) -> str:
    """The command line's own rendering of a result."""
    return _native.call(_core.render, kind, form, _records.encode(record))


@dataclass(frozen=True)
class Difference:
    """Where two traces that should be the same first part."""

    left_name: str
    right_name: str
    line: int
    before: list[str]
    left: list[str]
    right: list[str]


@dataclass(frozen=True)
class Searched:
    runs: int = 0
    strategy: str = ""
    steps_before_shrinking: int = 0
    statements_before_shrinking: int = 0
    smaller_file: str = ""


@dataclass(frozen=True, repr=False)
class Failure:
    """`str` gives the report that the command prints, and a notebook shows it with its swim lanes."""

    verdict: Verdict
    check: Check = "explore"
    rule: str = ""
    message: str = ""
    """If empty, see the execution's."""
    place: Place = field(default_factory=Place)
    scenario: str = ""
    source: str = ""
    execution: Execution = field(default_factory=Execution)
    dropped_events: int = 0
    rejected_event: int | None = None
    difference: Difference | None = None
    history: list[str] = field(default_factory=list)
    searched: Searched = Searched()
    seed: int | None = None
    runtime: str = ""
    workers: int = 0
    replay_token: str = ""
    replay_file: str = ""
    command: list[str] = field(default_factory=list)
    """Repeats it. Empty if it would need a file and none was kept."""
    replay: Replay | None = field(default=None, metadata=_records.PYTHON_ONLY)

    def svg(self) -> str:
        """The swim lanes."""
        return render("failure", "svg", self)

    def perfetto(self) -> str:
        """The trace as a file that Perfetto opens."""
        return render("failure", "perfetto", self)

    def _repr_html_(self) -> str:
        return render("failure", "html", self)

    def __str__(self) -> str:
        return render("failure", "text", self)

    def __repr__(self) -> str:
        return f"<Failure {self.verdict} in {self.scenario!r}: {self.message or self.execution.message!r}>"
