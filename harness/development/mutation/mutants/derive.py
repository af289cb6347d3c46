"""Derives the mutants of a file by rule, and writes each into it behind a switch."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from tree_sitter import Node

from .source import Source, field, nodes_under

SWITCH = "::twinrun::mutation::"
# The probes and the faults that were planted by hand are no code in the shipped library.
SCAFFOLDING = re.compile(r"^(probe|!?planted)\(|^if \(planted\([^()]*\)( &&|\))|^while \(planted\(|^if constexpr")
LOCK_GUARD = re.compile(r"const std::lock_guard (\w+)\((.*)\);")
LOCK_CALL = re.compile(r"[\w.>-]+(\.|->)(un)?lock\(\);")
# How many arguments each operation of an atomic has before its order.
OPERANDS = {"load": 0, "compare_exchange_strong": 2} | dict.fromkeys(
    ("store", "exchange", "fetch_add", "fetch_sub", "fetch_and", "fetch_or"), 1
)
MOVABLE = {"expression_statement", "if_statement", "for_statement", "for_range_loop", "while_statement"}
LONGEST_QUOTE = 72


@dataclass(frozen=True)
class Mutant:
    number: int
    """What switches it on in this build."""
    path: str
    line: int
    change: str
    """It is unique in its file, and stays the same while other functions change."""

    @property
    def name(self) -> str:
        return f"{self.path}: {self.change}"


class Deriver:
    def __init__(self, source: Source, first_number: int) -> None:
        self.source = source
        self.mutants: list[Mutant] = []
        self._first_number = first_number
        self._function = ""
        self._returns_nothing = False
        self._changes: Counter[str] = Counter()
        self._visit(source.root)

    def _quote(self, node: Node) -> str:
        text = self.source.text(node).removesuffix(";")
        return f"`{text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + '...'}`"

    def _add(self, node: Node, change: str) -> int:
        change = f"{self._function}: {change}"
        self._changes[change] += 1
        if self._changes[change] > 1:
            change += f" ({self._changes[change]})"
        number = self._first_number + len(self.mutants)
        self.mutants.append(Mutant(number, self.source.path, node.start_point.row + 1, change))
        return number

    def _switch(self, node: Node, change: str) -> str:
        return f"{SWITCH}is_on({self._add(node, change)})"

    def _is_scaffolding(self, node: Node) -> bool:
        return bool(SCAFFOLDING.match(self.source.text(node))) and node.type != "binary_expression"

    def _visit(self, node: Node) -> None:
        if node.type.startswith("preproc_") or self._is_scaffolding(node):
            return
        outer = (self._function, self._returns_nothing)
        if node.type == "function_definition":
            self._function = self.source.text(field(node, "declarator")).partition("(")[0].split("::")[-1].lstrip("*& ")
            result = node.child_by_field_name("type")
            is_plain = field(node, "declarator").type == "function_declarator"
            self._returns_nothing = is_plain and result is not None and self.source.text(result) == "void"
        elif node.type == "lambda_expression":
            self._returns_nothing = False
        if self._function:
            self._mutate(node)
        for child in node.named_children:
            self._visit(child)
        self._function, self._returns_nothing = outer

    def _mutate(self, node: Node) -> None:
        match node.type:
            case "compound_statement":
                self._reorder([child for child in node.named_children if child.type != "comment"])
            case "expression_statement" | "break_statement" | "continue_statement":
                self._drop(node)
            case "return_statement" if self._returns_nothing and node.named_children:
                self.source.wrap(node, f"{{ if ({self._switch(node, 'drop ' + self._quote(node))}) return; ", " }")
            case "declaration":
                self._drop_lock(node)
            case "if_statement":
                self._change_branch(node)
            case "while_statement" | "do_statement":
                self._negate(field(node, "condition").named_children[-1])
            case "for_statement" | "conditional_expression" if node.child_by_field_name("condition"):
                self._negate(field(node, "condition"))
            case "binary_expression":
                self._drop_operands(node)
            case "call_expression":
                self._weaken(node)

    def _drop(self, statement: Node) -> None:
        if statement.parent and statement.parent.type != "init_statement":
            self._skip(statement, self._switch(statement, "drop " + self._quote(statement)))

    def _drop_lock(self, declaration: Node) -> None:
        if guard := LOCK_GUARD.fullmatch(self.source.text(declaration)):
            number = self._add(declaration, f"do not lock `{guard[2]}`")
            self.source.replace(declaration, f"{SWITCH}Held {guard[1]}({number}, {guard[2]});")

    def _negate(self, condition: Node) -> None:
        if condition.type not in ("declaration", "true"):
            switch = self._switch(condition, "negate " + self._quote(condition))
            self.source.wrap(condition, f"({switch} != static_cast<bool>(", "))")

    def _change_branch(self, branch: Node) -> None:
        body = field(branch, "consequence")
        if body.type == "attributed_statement":
            body = body.named_children[-1]
        # Otherwise another rule drops the same.
        if body.type != "expression_statement" and not branch.child_by_field_name("alternative"):
            self._drop(branch)
        condition = field(field(branch, "condition"), "value")
        self._negate(condition)
        if condition.type != "declaration":
            self._assume(condition, holds=True)

    def _assume(self, condition: Node, *, holds: bool) -> None:
        """It is still evaluated, since it may have effects."""
        switch = self._switch(condition, f"take {self._quote(condition)} for {str(holds).lower()}")
        self.source.wrap(condition, "(static_cast<bool>(", f") || {switch})" if holds else f") && !{switch})")

    def _drop_operands(self, expression: Node) -> None:
        operator = field(expression, "operator").type
        operands = [field(expression, "left"), field(expression, "right")]
        if operator not in ("&&", "||"):
            return
        for operand in operands:
            is_chain = operand.type == "binary_expression" and field(operand, "operator").type == operator
            if not is_chain and not self._is_scaffolding(operand):
                self._assume(operand, holds=operator == "&&")

    def _atomic_operation(self, node: Node) -> str | None:
        if node.type != "call_expression" or field(node, "function").type != "field_expression":
            return None
        name = self.source.text(field(field(node, "function"), "field"))
        # A twinrun::Atomic is given its caller's place, and has no order.
        return name if name in OPERANDS and not self.source.text(node).endswith("where)") else None

    def _weaken(self, call: Node) -> None:
        operation = self._atomic_operation(call)
        if not operation:
            return

        def switched(weaker: str) -> str:
            return (
                f"{SWITCH}order({self._add(call, f'make {self._quote(call)} {weaker}')}, std::memory_order_{weaker}, "
            )

        arguments = field(call, "arguments")
        if len(arguments.named_children) > OPERANDS[operation]:
            if not self.source.text(arguments.named_children[-1]).endswith("relaxed"):
                self.source.wrap(arguments.named_children[-1], switched("relaxed"), ")")
            return
        orders = [switched(weaker) for weaker in (("relaxed", "release") if operation == "store" else ("relaxed",))]
        comma = ", " if arguments.named_children else ""
        self.source.wrap(
            arguments.children[-1], f"{comma}{''.join(orders)}std::memory_order_seq_cst{')' * len(orders)}"
        )

    def _reorder(self, statements: list[Node]) -> None:
        for first, second in pairwise(statements):
            # The auditor would notice a statement that passed a probe, whatever it did to the shipped code.
            if not self._is_scaffolding(first) and not self._is_scaffolding(second):
                self._swap(first, second)
        for statement in statements[:-2]:
            guard, last = LOCK_GUARD.fullmatch(self.source.text(statement)), statements[-1]
            if guard:
                switch = self._switch(last, f"move {self._quote(last)} past the unlock")
                self.source.wrap(last, f"if ({switch}) {guard[1]}.unlock(); ")

    def _swap(self, first: Node, second: Node) -> None:
        """Two statements that only assign are left alone: no other thread can tell their order."""
        pair = (first, second)
        crosses_lock = any(
            LOCK_GUARD.fullmatch(text) or LOCK_CALL.fullmatch(text) for text in map(self.source.text, pair)
        )
        both_call = all(any(node.type == "call_expression" for node in nodes_under(each)) for each in pair)
        has_atomic = any(self._atomic_operation(node) for each in pair for node in nodes_under(each))
        if not (crosses_lock or both_call or has_atomic):
            return
        change = f"swap {self._quote(first)} and {self._quote(second)}"
        if second.type in MOVABLE and (first.type in MOVABLE or self._is_independent(second, first)):
            switch = self._switch(first, change)
            self.source.wrap(first, f"if ({switch}) {{ {self.source.text(second)} }} ")
            self._skip(second, switch)
        elif first.type in MOVABLE and self._is_independent(first, second):
            switch = self._switch(first, change)
            self._skip(first, switch)
            self.source.wrap(second, "", f" if ({switch}) {{ {self.source.text(first)} }}")

    def _skip(self, statement: Node, switch: str) -> None:
        self.source.wrap(statement, f"{{ if (!{switch}) {{ ", " } }")

    def _is_independent(self, statement: Node, declaration: Node) -> bool:
        """Whether that is a declaration, and the statement uses none of the names that it declares."""
        if declaration.type != "declaration":
            return False
        declared: set[str] = set()
        for declarator in declaration.children_by_field_name("declarator"):
            named = declarator.child_by_field_name("declarator") or declarator
            declared |= {self.source.text(node) for node in nodes_under(named) if node.type == "identifier"}
        return declared.isdisjoint(re.findall(r"\w+", self.source.text(statement)))
