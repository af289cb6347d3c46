"""Scenarios for Hypothesis, which must be installed. It shrinks them, since each is drawn statement by statement."""

from collections.abc import Callable, Collection, Sequence
from typing import Literal, TypeVar, get_args

from hypothesis import assume
from hypothesis import strategies as st

from . import _options
from ._builder import Block, Builder, Operand, Value
from ._calls import outcomes
from ._scenario import Scenario

__all__ = ["Feature", "scenarios"]

Feature = Literal[
    "atomic", "channel", "mutex", "rwlock", "semaphore", "condvar", "select", "timeout", "cancel", "panic"
]
Item = TypeVar("Item")

_DEEPEST = 2
_MOST_STATES = 20_000


class _Draft:
    """Every operation gets values of the right kind, and there is no endless loop."""

    def __init__(self, draw: st.DrawFn, features: Sequence[str]) -> None:
        self.b = Builder("drawn")
        self._draw = draw
        self._features = features
        self._objects: dict[str, list[Value]] = {}
        self._results: list[Value] = []
        self._depth = 0
        self._budget = 0

    def _number(self, most: int = 2) -> int:
        return self._draw(st.integers(0, most))

    def _pick(self, items: Sequence[Item]) -> Item:
        return items[self._number(len(items) - 1)]

    def make_objects(self) -> None:
        makers: dict[str, Callable[[], Value]] = {
            "atomic": lambda: self.b.atomic(0),
            "channel": lambda: self.b.channel(self._number()),
            "mutex": self.b.mutex,
            "rwlock": self.b.rwlock,
            "semaphore": lambda: self.b.semaphore(self._number()),
            "condvar": self.b.condvar,
        }
        implied = {"select": "channel", "condvar": "mutex"}
        for kind, make in makers.items():
            if any(kind in (feature, implied.get(feature)) for feature in self._features):
                self._objects[kind] = [make() for _ in range(2 if kind in ("channel", "mutex") else 1)]

    def _object(self, kind: str) -> Value:
        return self._pick(self._objects[kind])

    def _keep(self, result: Value) -> None:
        self._results.append(result)

    def _operand(self) -> Operand:
        operands: list[Operand] = [1, 2, *self._results]
        return self._pick(operands)

    def body(self, statements: int) -> None:
        """Prints what the task saw, so that schedules show in the output."""
        self._budget = statements
        self._results = []
        self._statements()
        if self._results:
            self.b.print(*self._results)

    def _statements(self) -> None:
        while self._budget and self._number(3):
            self._budget -= 1
            getattr(self, f"_{self._pick([*self._features, 'flow'])}")()

    def _inner(self) -> None:
        """A block may be left early, so what it sets is not used after it."""
        known = len(self._results)
        self._depth += 1
        if self._depth <= _DEEPEST:
            self._statements()
        self._depth -= 1
        del self._results[known:]

    def _within(self, block: Block) -> None:
        with block:
            self._inner()

    def _flow(self) -> None:
        match self._number(3):
            case 0:
                self.b.yield_()
            case 1:
                self._keep(self.b.choose(2))
            case 2:
                with self.b.if_(self._operand() == self._pick(self._results) if self._results else 1):
                    self._inner()
            case _:
                with self.b.for_(0, 2):
                    self._inner()

    def _atomic(self) -> None:
        cell = self._object("atomic")
        match self._number(4):
            case 0:
                self._keep(self.b.load(cell))
            case 1:
                self.b.store(cell, self.b.load(cell) + 1)
            case 2:
                self._keep(self.b.add(cell, 1))
            case 3:
                self._keep(self.b.exchange(cell, self._number()))
            case _:
                self._keep(self.b.cas(cell, self._number(), self._number()))

    def _channel(self) -> None:
        channel = self._object("channel")
        match self._number(4):
            case 0 | 1 as blocking:
                self._keep((self.b.send if blocking else self.b.try_send)(channel, self._operand()))
            case 2 | 3 as blocking:
                self._keep((self.b.recv if blocking == 3 else self.b.try_recv)(channel))
            case _:
                self.b.close(channel)

    def _mutex(self) -> None:
        self._within(self.b.with_(self._object("mutex")))

    def _rwlock(self) -> None:
        lock = self._object("rwlock")
        if self._number(1):
            self._within(self.b.with_(lock))
        else:
            self.b.read_lock(lock)
            self._inner()
            self.b.read_unlock(lock)

    def _semaphore(self) -> None:
        self._pick([self.b.release, self.b.acquire])(self._object("semaphore"), self._pick([None, 2, 3]))

    def _condvar(self) -> None:
        condvar = self._object("condvar")
        if self._number(2) < 2:
            mutex = self._object("mutex")
            with self.b.with_(mutex):
                self.b.wait(condvar, mutex)
        else:
            self._pick([self.b.notify_one, self.b.notify_all])(condvar)

    def _select(self) -> None:
        with self.b.select():
            for _ in range(1 + self._number(1)):
                channel = self._object("channel")
                with self.b.on_send(channel, self._operand()) if self._number(1) else self.b.on_recv(channel) as got:
                    self.b.print(got)
            if ending := self._number():
                with self.b.default() if ending == 1 else self.b.after(1):
                    self._inner()

    def _timeout(self) -> None:
        if self._number(1):
            timeout = self.b.timeout(1)
            self._within(timeout)
            self._keep(timeout)
        else:
            self.b.sleep(1)

    def _cancel(self) -> None:
        if self._number(1):
            self._within(self.b.shield())
        else:
            with self.b.scope():
                self.b.cancel()
                self._inner()

    def _panic(self) -> None:
        with self.b.catch(self.b.scope()) if self._number(1) else self.b.shield():
            self.b.assert_(self._pick(self._results) != self._number() if self._results else self._number(1))

    def tasks(self, count: int, statements: int) -> None:
        for index in range(count):
            with self.b.fn(f"worker{index + 1}"):
                self.body(statements)
        with self.b.fn("main"), self.b.scope():
            for task in [self.b.spawn(f"worker{index + 1}") for index in range(count)]:
                if "cancel" in self._features and self._number(3) == 3:
                    self.b.cancel(task)


@st.composite
def _scenarios(draw: st.DrawFn, features: list[str], tasks: int, statements: int, expect: bool) -> Scenario:
    # A few features at a time, so that the tasks meet on the same objects.
    chosen = draw(st.lists(st.sampled_from(features), min_size=1, max_size=3, unique=True)) if features else []
    draft = _Draft(draw, chosen)
    draft.make_objects()
    draft.tasks(draw(st.integers(1, tasks)), statements)
    if expect:
        allowed = outcomes(draft.b.build(), max_states=_MOST_STATES, progress=False)
        assume(allowed.complete)
        if allowed.verdicts != {"pass"}:
            draft.b.expect(*sorted(allowed.verdicts))  # type: ignore[arg-type]
    return draft.b.build()


def scenarios(
    *,
    features: Collection[Feature] = get_args(Feature),
    max_tasks: int = 3,
    max_statements: int = 4,
    expect: bool = True,
) -> st.SearchStrategy[Scenario]:
    """Small scenarios with finitely many schedules, in which `main` spawns up to `max_tasks` tasks.

    Any of them may deadlock or panic. With `expect`, each has the `expect` line that the oracle finds to be true.
    """
    return _scenarios(
        sorted({_options.one_of("a feature", name, get_args(Feature)) for name in features}),
        _options.integer("max_tasks", max_tasks),
        _options.integer("max_statements", max_statements),
        expect,
    )
