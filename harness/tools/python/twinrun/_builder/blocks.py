"""The builder's functions, names, control flow and blocks."""

import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar, Unpack

from .. import _options
from .._options import Limits
from .._scenario import Scenario
from ..errors import LimitExceeded, ScenarioError
from .outline import Action, Block, Kind, Outline, Statement
from .site import Site, mistake
from .values import Operand, Parts, Value, Variable, call_of, checked_name, quoted, value_of

AnyAction = TypeVar("AnyAction", bound=Action)
Given = TypeVar("Given")


@dataclass(frozen=True, eq=False)
class Function:
    """Calling it adds a call to the scenario."""

    name: str
    parameters: tuple[Variable, ...]
    _builder: "Blocks"

    def __call__(self, *arguments: Operand) -> Action:
        return self._builder.call(self, *arguments)


class _Entered(AbstractContextManager[Given, None], Generic[Given]):
    """A block that has no result, and gives something else to `as`."""

    def __init__(self, outline: Outline, statement: Statement, given: Given) -> None:
        self._outline = outline
        self._statement = outline.add(statement, has_block=True)
        self._given = given

    def __enter__(self) -> Given:
        self._outline.enter(self._statement)
        return self._given

    def __exit__(self, *_exception: object) -> None:
        self._outline.leave()


class Blocks:
    ok = Value(("ok",))
    closed = Value(("closed",))
    cancelled = Value(("cancelled",))
    timed_out = Value(("timed_out",))
    panicked = Value(("panicked",))
    empty = Value(("empty",))
    full = Value(("full",))

    def __init__(self, name: str = "scenario") -> None:
        self._file = name if _options.text("name", name).lower().endswith(".twin") else f"{name}.twin"
        self._outline = Outline()
        self._expectations: list[tuple[str, Site]] = []
        self._functions: set[str] = set()
        self._operations: dict[str, Site] = {}

    def build(self, **limits: Unpack[Limits]) -> Scenario:
        """The scenario so far, in the standard layout. Raises `BuilderError` or `LimitExceeded`."""
        lines = self._outline.lines() + self._expectations
        if "main" not in self._functions:
            raise mistake("there is no function 'main'")
        for name in sorted(self._functions & self._operations.keys()):
            raise self._operations[name].error(f"the function '{name}' has taken this operation's place")
        try:
            drafted = Scenario("\n".join(line for line, _ in lines), "draft", **limits)
        except ScenarioError as error:
            raise lines[error.line - 1][1].error(error.message) from None
        except LimitExceeded as error:
            line, text = str(error).split(": ", maxsplit=1)
            site = lines[int(line.split(":")[1]) - 1][1] if ":" in line else Site.of_caller()
            raise LimitExceeded(f"{site.file}:{site.line}: {text}") from None
        return Scenario(drafted.formatted(), self._file, **limits)

    def __str__(self) -> str:
        return self.build().source

    def expect(self, verdict: Literal["pass", "panic", "deadlock", "livelock"], /, *more: str) -> None:
        self._expectations.append((f"expect {', '.join(map(checked_name, (verdict, *more)))}", Site.of_caller()))

    def expect_output(self, *lines: str) -> None:
        """One of the outputs that the passing executions may give."""
        self._expectations.append((f"expect output {', '.join(map(quoted, lines))}", Site.of_caller()))

    # Functions.

    def fn(self, name: str, *parameters: str) -> AbstractContextManager[Function, None]:
        """`with b.fn("worker", "id") as worker:`. The function can call itself."""
        if len(self._outline.open) > 1:
            raise mistake("a function cannot stand in another block")
        statement = Statement("fn")
        variables = tuple(self._outline.variable(checked_name(each), owner=statement) for each in parameters)
        statement.parts = (f"fn {checked_name(name)}({', '.join(parameters)})",)
        self._functions.add(name)
        return _Entered(self._outline, statement, Function(name, variables, self))

    def function(self, body: Callable[..., "Operand | None"]) -> Function:
        """As a decorator: runs `body` once, now, with a Value for each parameter. What it returns is returned."""
        parameters = inspect.signature(body).parameters.values()
        if any(each.kind > each.POSITIONAL_OR_KEYWORD or each.default is not each.empty for each in parameters):
            raise mistake("a scenario's function takes only plain parameters, with no defaults")
        if inspect.isgeneratorfunction(body) or inspect.iscoroutinefunction(body):
            raise mistake("write this with a plain 'def', and b.yield_() for 'yield'")
        with self.fn(body.__name__, *(each.name for each in parameters)) as function:
            if (result := body(*function.parameters)) is not None:
                self.return_(result)
        return function

    def call(self, function: Function | str, /, *arguments: Operand) -> Action:
        """By name, a function can be called before it is written."""
        return Action(self._outline, "result", call_of(self._name_of(function), arguments))

    def spawn(self, function: Function | str, /, *arguments: Operand) -> Action:
        return Action(self._outline, "task", call_of(f"spawn {self._name_of(function)}", arguments))

    def _name_of(self, function: object) -> str:
        if isinstance(function, Function):
            if function._builder is not self:
                raise mistake("this function belongs to another Builder")
            return function.name
        if not isinstance(function, str):
            raise mistake("expected a function from b.fn or @b.function, or its name; its arguments come after it")
        return checked_name(function)

    # Names.

    def let(self, name: str, value: Operand) -> Variable:
        """A constant, which all tasks see."""
        if len(self._outline.open) > 1:
            raise mistake("a constant stands outside any function; for a variable, write b.assign")
        return self._set(self._outline.variable(checked_name(name)), value)

    def assign(self, variable: Variable | str, value: Operand) -> Variable:
        """Sets a variable of this function, making it if need be."""
        if len(self._outline.open) == 1:
            raise mistake("a variable stands in a function; for a constant, write b.let")
        target = self.name(variable) if isinstance(variable, str) else variable
        if not isinstance(target, Variable):
            raise mistake("only a variable can be assigned to")
        self._outline.require_visible(target)
        if target._owner is self._outline.file:
            raise mistake("a constant cannot be assigned to")
        target._uses += 1
        return self._set(target, value)

    def name(self, name: str) -> Variable:
        """The variable or constant of this name, which may be made further down."""
        return self._outline.variable(checked_name(name))

    def _set(self, target: Variable, value: Operand) -> Variable:
        self._outline.add(Statement("assign", value_of(value)._parts, target))
        return target

    # Control flow.

    def if_(self, condition: Operand) -> AbstractContextManager[None, None]:
        return self._block("if", ("if ", *value_of(condition)._parts))

    def elif_(self, condition: Operand) -> AbstractContextManager[None, None]:
        self._require_after_if()
        return self._block("if", ("else if ", *value_of(condition)._parts))

    def else_(self) -> AbstractContextManager[None, None]:
        self._require_after_if()
        return self._block("else", ("else",))

    def _require_after_if(self) -> None:
        last = self._outline.last
        if last is None or last.kind != "if":
            raise mistake("this must come right after an if_ or an elif_, with no operation between them")

    def for_(self, start: Operand, stop: Operand, name: str | None = None) -> AbstractContextManager[Variable, None]:
        """`with b.for_(0, n) as i:` loops when the scenario runs, whereas Python's `for` repeats the statements."""
        counter = self._outline.variable(name, "i")
        parts = ("for ", counter, " in ", *value_of(start)._parts, "..", *value_of(stop)._parts)
        return _Entered(self._outline, Statement("other", parts), counter)

    def loop(self) -> AbstractContextManager[None, None]:
        return self._block("other", ("loop",))

    def break_(self) -> None:
        self._outline.add(Statement("other", ("break",)))

    def continue_(self) -> None:
        self._outline.add(Statement("other", ("continue",)))

    def return_(self, value: "Operand | None" = None) -> None:
        self._outline.add(Statement("other", ("return ", *(() if value is None else value_of(value)._parts))))

    def _block(self, kind: Kind, parts: Parts) -> AbstractContextManager[None, None]:
        return _Entered(self._outline, Statement(kind, parts), None)

    # Blocks that are actions.

    def catch(self, action: AnyAction) -> AnyAction:
        """`b.catch(b.recv(c))`, or `with b.catch(b.scope()) as result:`."""
        if not isinstance(action, Action) or action._statement is not self._outline.last:
            raise mistake("catch takes the operation, call or block that was made last")
        if len(self._outline.open) == 1:
            raise mistake("catch must stand in a function")
        action._statement.catches = True
        return action

    def scope(self) -> Block:
        return Block(self._outline, "ending", ("scope",))

    def shield(self) -> Block:
        return Block(self._outline, "ending", ("shield",))

    def timeout(self, ms: Operand) -> Block:
        return Block(self._outline, "ending", call_of("timeout", (ms,)))

    def with_(self, lock: Operand) -> Block:
        return Block(self._outline, "ending", call_of("with", (lock,)))

    def handle(self, effect: str, handler: Function | str) -> Block:
        return self._handling("handle", effect, handler)

    def serve(self, effect: str, handler: Function | str) -> Block:
        return self._handling("serve", effect, handler)

    def _handling(self, word: str, effect: str, handler: Function | str) -> Block:
        self._operations.setdefault(word, Site.of_caller())
        return Block(self._outline, "ending", (f"{word}({quoted(effect)}, {self._name_of(handler)})",))

    # Select.

    def select(self) -> Block:
        """Holds arms: `on_recv`, `on_send`, `after` and `default`."""
        return Block(self._outline, "ending", ("select",), "select")

    def on_recv(self, channel: Operand, name: str | None = None) -> AbstractContextManager[Variable, None]:
        return self._arm(call_of("recv", (channel,)), name)

    def on_send(
        self, channel: Operand, value: Operand, name: str | None = None
    ) -> AbstractContextManager[Variable, None]:
        return self._arm(call_of("send", (channel, value)), name)

    def after(self, ms: Operand) -> AbstractContextManager[None, None]:
        return self._block("arm", call_of("after", (ms,)))

    def default(self) -> AbstractContextManager[None, None]:
        return self._block("arm", ("default",))

    def _arm(self, parts: Parts, name: str | None) -> AbstractContextManager[Variable, None]:
        result = self._outline.variable(name, "value")
        return _Entered(self._outline, Statement("arm", parts, result), result)
