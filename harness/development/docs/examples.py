"""Turns the whole programs in Markdown pages into one GoogleTest source.

Usage: examples.py OUTPUT PAGE...

A `cpp` block that has a `main` and uses twinrun is compiled. If a `text` block comes next, the program must print that
on both runtimes.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^#include .*$", re.MULTILINE)


def examples_in(page: Path) -> Iterator[str]:
    text = page.read_text(encoding="utf-8")
    blocks = list(BLOCK.finditer(text))
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        language, code = block.groups()
        if language != "cpp" or "int main()" not in code or "twinrun" not in code:
            continue
        line = text.count("\n", 0, block.start(2)) + 1
        name = f"{page.stem.lower()}_{line}"
        yield from INCLUDE.findall(code)
        yield f"namespace {name} {{\n#line {line} {json.dumps(str(page))}"
        yield INCLUDE.sub("", code).replace("int main()", "void main()") + "}"
        if following and following[1] == "text":
            yield f"TEST(Docs, {name}) {{ expect_output({name}::main, {json.dumps(following[2])}); }}"


def main() -> None:
    output, *pages = map(Path, sys.argv[1:])
    parts = [part for page in pages for part in examples_in(page)]
    output.write_text("\n".join(['#include "expect_output.hpp"', *parts, ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
