"""A scenario under construction: statements in blocks, each with the Python line that made it."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, Self

from .site import Site, mistake
from .values import Parts, Variable

Kind = Literal["file", "fn", "action", "assign", "select", "arm", "if", "else", "other"]


@dataclass(eq=False)
class Statement:
    kind: Kind
    parts: Parts = ()
    target: Variable | None = None
    catches: bool = False
    body: "list[Statement] | None" = None
    """A list, once its block has been entered."""
    site: Site = field(default_factory=Site.of_caller)


class Outline:
    def __init__(self) -> None:
        self.file = Statement("file", body=[])
        self.open = [self.file]
        self.names: set[str] = set()
        """Those that the user chose, which no made-up one may equal."""
        self._unentered: Statement | None = None

    @property
    def last(self) -> Statement | None:
        """Of the innermost open block."""
        body = self.open[-1].body
        return body[-1] if body else None

    @property
    def owner(self) -> Statement:
        """What a new variable belongs to: a function, a constant's block, or for a constant the file."""
        return self.open[:2][-1]

    def variable(self, name: str | None, stem: str = "", owner: Statement | None = None) -> Variable:
        variable = Variable(owner or self.owner, name, stem)
        if name is not None:
            self.names.add(name)
        return variable

    def add(self, statement: Statement, *, has_block: bool = False) -> Statement:
        self._require_entered()
        around = self.open[-1]
        if (statement.kind == "arm") != (around.kind == "select"):
            raise mistake("on_recv, on_send, after and default stand directly in a select, and nothing else does")
        if around is self.file and statement.kind not in ("fn", "action", "assign"):
            raise mistake("this must stand in a function")
        used = [part for part in statement.parts if isinstance(part, Variable)]
        for variable in used:
            self.require_visible(variable)
        for variable in used:
            variable._uses += 1
        assert around.body is not None
        around.body.append(statement)
        self._unentered = statement if has_block else None
        return statement

    def require_visible(self, variable: Variable) -> None:
        if variable._owner is self.file or variable._owner is self.owner:
            return
        is_ours = variable._owner in (self.file.body or ())
        raise mistake(
            "this value belongs to another function; pass it as an argument, or make it outside any function"
            if is_ours
            else "this value belongs to another Builder"
        )

    def enter(self, statement: Statement) -> None:
        if statement is not self._unentered:
            raise mistake("a block is entered once, by a 'with' right where it is made")
        self._unentered = None
        statement.body = []
        self.open.append(statement)

    def leave(self) -> None:
        self.open.pop()

    def _require_entered(self) -> None:
        if self._unentered:
            raise self._unentered.site.error("this makes a block, so it needs a 'with' before it")

    def lines(self) -> list[tuple[str, Site]]:
        self._require_entered()
        if len(self.open) > 1:
            raise mistake("a block is still open; build the scenario after the last 'with'")
        return list(_Writer(self.names).block(self.file))


class _Writer:
    def __init__(self, taken: set[str]) -> None:
        self._taken = taken
        self._made_up: dict[int, str] = {}
        self._counts: Counter[str] = Counter()

    def block(self, outer: Statement) -> Iterator[tuple[str, Site]]:
        # With a stack of its own, so that the parser is the one to refuse deep nesting.
        stack = [(outer, self._statements(outer))]
        while stack:
            around, statements = stack[-1]
            if (entry := next(statements, None)) is None:
                stack.pop()
                yield ("}" if stack else ""), around.site
                continue
            statement, line = entry
            yield line + ("" if statement.body is None else " {"), statement.site
            if statement.body is not None:
                stack.append((statement, self._statements(statement)))

    def _statements(self, around: Statement) -> Iterator[tuple[Statement, str]]:
        is_merged = False
        for statement, following in itertools.pairwise([*(around.body or ()), None]):
            assert statement is not None
            if is_merged:
                is_merged = False
                continue
            is_merged = _only_hands_on(statement, following)
            target = following.target if following and is_merged else statement.target
            is_constant = around.kind == "file"
            line = "catch " * statement.catches + self._text(statement.parts)
            if target is not None and (is_constant or target._uses or target._name):
                line = f"{'let ' * is_constant}{self._name(target)} = {line}"
            yield statement, line

    def _text(self, parts: Parts) -> str:
        return "".join(part if isinstance(part, str) else self._name(part) for part in parts)

    def _name(self, variable: Variable) -> str:
        while not variable._name and id(variable) not in self._made_up:
            self._counts[variable._stem] += 1
            name = f"{variable._stem}{self._counts[variable._stem]}"
            if name not in self._taken:
                self._made_up[id(variable)] = name
        return variable._name or self._made_up[id(variable)]


def _only_hands_on(action: Statement, following: Statement | None) -> bool:
    """Whether `v = recv(c); x = v` can be written `x = recv(c)`."""
    if following is None or following.kind != "assign" or action.kind not in ("action", "select"):
        return False
    result = action.target
    return result is not None and result._uses == 1 and len(following.parts) == 1 and following.parts[0] is result


class Action(Variable):
    """The result of an operation or a call, which has been added to the scenario."""

    def __init__(self, outline: Outline, stem: str, parts: Parts, kind: Kind = "action") -> None:
        super().__init__(outline.owner, None, stem)
        self._outline = outline
        self._statement = outline.add(Statement(kind, parts, self), has_block=isinstance(self, Block))

    def __enter__(self) -> Self:
        raise mistake("this makes no block; to hold a lock, write 'with b.with_(lock)'")

    def __exit__(self, *_exception: object) -> None:
        self._outline.leave()


class Block(Action):
    """An action with statements in it, for Python's `with`. After the block it is that block's result."""

    def __enter__(self) -> Self:
        self._outline.enter(self._statement)
        return self
