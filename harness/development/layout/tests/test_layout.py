"""The rules of docs/architecture.md that no compiler checks."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[4]
LIBRARY = ("shared", "p1_blocking", "p2_coroutine", "harness/launch", "harness/search", "harness/testing")
INCLUDE = re.compile(r'^#include ([<"])(.*)[>"]', re.MULTILINE)
SYSTEM = re.compile(
    r"^#include <(?!gtest/)(\S+\.h|csignal|boost/context/\S+)>|\basm\b|__x86_64__|__aarch64__|\"/proc/|\"/sys/",
    re.MULTILINE,
)


def sources_in(*folders):
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*.[ch]pp"))
    return [path for path in paths if not {"tests", "examples"} & set(path.relative_to(ROOT).parts)]


def text_of(path):
    return path.read_text(encoding="utf-8")


def includes_cstdint(path, headers, seen):
    if path in seen:
        return False
    seen.add(path)
    for bracket, name in INCLUDE.findall(text_of(path)):
        own = headers.get(name) if bracket == "<" else (path.parent / name).resolve()
        if name == "cstdint" or (own and own.exists() and includes_cstdint(own, headers, seen)):
            return True
    return False


class Layout(unittest.TestCase):
    def test_only_platform_knows_the_system(self):
        portable = [
            path for path in sources_in(*LIBRARY) if not {"platform", "web"} & set(path.relative_to(ROOT).parts)
        ]
        self.assertGreater(len(portable), 100)
        self.assertEqual([(str(path), found[0]) for path in portable if (found := SYSTEM.search(text_of(path)))], [])

    def test_no_file_counts_on_another_standard_header_for_cstdint(self):
        """From g++ 13 on few of them include it, which an older compiler cannot show."""
        sources = sources_in("shared", "p1_blocking", "p2_coroutine", "oracle", "reports", "harness", "corpus")
        headers = {str(path).partition("/include/")[2]: path for path in sources}
        users = [path for path in sources if re.search(r"std::u?int(\d+|ptr)_t", text_of(path))]
        self.assertGreater(len(users), 100)
        self.assertEqual([str(path) for path in users if not includes_cstdint(path, headers, set())], [])
