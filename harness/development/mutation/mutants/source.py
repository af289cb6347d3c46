"""A C++ file as a syntax tree, and edits to it that nest."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

# What the grammar does not know. Each is blanked out for the parser alone.
UNKNOWN_WORDS = re.compile(
    rb"TWINRUN_UNWATCHED|^template \w+ .*;$| = \{\}(?=[,)])|\[\[nodiscard\]\]|(?<=enum) : \S+|(?<=__has_include)\(.*\)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    before: str
    after: str = ""
    replaces: bool = False


def nodes_under(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        yield from nodes_under(child)


def field(node: Node, name: str) -> Node:
    found = node.child_by_field_name(name)
    assert found, f"a {node.type} has no {name}"
    return found


class Source:
    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self._content = content
        self._edits: list[Edit] = []
        readable = UNKNOWN_WORDS.sub(lambda word: b" " * len(word[0]), content)
        self.root = Parser(Language(tree_sitter_cpp.language())).parse(readable).root_node
        self._code = bytearray(content)
        for node in nodes_under(self.root):
            if node.type == "comment":
                self._code[node.start_byte : node.end_byte] = b" " * (node.end_byte - node.start_byte)
            if node.is_error or node.is_missing:
                raise SyntaxError(f"{path}:{node.start_point.row + 1}: this cannot be parsed, and so not mutated")

    def text(self, node: Node) -> str:
        """On one line, and without comments."""
        return re.sub(r"\s*\n\s*", " ", self._code[node.start_byte : node.end_byte].decode())

    def wrap(self, node: Node, before: str, after: str = "") -> None:
        """Of two edits around one node, the earlier is the outer."""
        self._edits.append(Edit(node.start_byte, node.end_byte, before, after))

    def replace(self, node: Node, text: str) -> None:
        self._edits.append(Edit(node.start_byte, node.end_byte, text, replaces=True))

    def edited(self) -> bytes:
        """Each line keeps its number."""
        pieces: list[bytes] = []
        open_edits: list[Edit] = []
        done = 0
        end_of_file = Edit(len(self._content), len(self._content), "")
        for edit in [*sorted(self._edits, key=lambda edit: (edit.start, -edit.end, edit.replaces)), end_of_file]:
            while open_edits and open_edits[-1].end <= edit.start:
                closed = open_edits.pop()
                pieces += [self._content[done : closed.end], closed.after.encode()]
                done = closed.end
            pieces += [self._content[done : edit.start], edit.before.encode()]
            done = edit.end if edit.replaces else edit.start
            open_edits.append(edit)
        return b"".join(pieces)
