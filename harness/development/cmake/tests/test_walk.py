"""Follows "Your own C++ tests" of docs/ci.md, in a folder of its own, with the twinrun that is installed in PREFIX."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

PAGE = (Path(__file__).parents[4] / "docs/ci.md").read_text(encoding="utf-8")
SECTION = PAGE.split("\n## Your own C++ tests\n")[1].split("\n## ")[0]
PREFIX = Path(os.environ["PREFIX"])


def blocks(language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```$", SECTION, re.MULTILINE | re.DOTALL)


def replaced(text: str, old: str, new: str) -> str:
    assert old in text, old
    return text.replace(old, new)


def fixed(source: str) -> str:
    lines = blocks("diff")[0].splitlines(keepends=True)
    return replaced(source, *("".join(line[1:] for line in lines if line[0] == sign) for sign in "-+"))


class Walk(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="twinrun walk ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        (self.folder / "CMakeLists.txt").write_text(blocks("cmake")[0], encoding="utf-8")

    def edit(self, source: str) -> None:
        (self.folder / "shop_test.cpp").write_text(source, encoding="utf-8")

    def shell(self, status: int, script: str) -> str:
        variables = {"PATH": f"{PREFIX / 'bin'}:{os.environ['PATH']}", "CMAKE_PREFIX_PATH": str(PREFIX)}
        done = subprocess.run(
            ["sh", "-ec", script],
            cwd=self.folder,
            env=os.environ | variables,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, status, script + done.stdout + done.stderr)
        return done.stdout

    def report(self) -> Any:
        return json.loads((self.folder / "twinrun-out/report.json").read_text(encoding="utf-8"))

    def test_from_a_red_gate_to_a_green_one(self) -> None:
        first_gate, replay, keep, second_gate = blocks("sh")
        self.edit(blocks("cpp")[0])
        self.assertIn("1 test failed", self.shell(1, first_gate))
        self.assertRegex(self.shell(1, replay), r"(?s)tickets\.load\(\) > 0.*Reproduced: panic")
        self.shell(0, keep)
        self.edit(fixed(blocks("cpp")[0]))
        self.shell(0, second_gate)
        self.assertEqual([len(self.report()[stage]) for stage in ("regressions", "tests")], [1, 1])
        self.assertIn("shop.tests", self.shell(0, "ctest --test-dir build --no-tests=error"))

    def test_a_kept_failure_catches_its_fault_again_in_changed_code(self) -> None:
        first_gate, _, keep, second_gate = blocks("sh")
        # A uniform search seldom lets one buyer wait that long for the other.
        rare = replaced(
            blocks("cpp")[0], "SellsOneTicketOnce)", 'SellsOneTicketOnce, .runs = 50\'000, .strategy = "random")'
        )
        rare = replaced(rare, "page < 3", "page < 14")
        self.edit(rare)
        self.shell(1, first_gate)
        self.assertGreater(self.report()["executions"], 200)
        self.shell(0, keep)
        self.edit(fixed(rare))
        self.shell(0, second_gate)

        opening = "  twinrun::scope([&](twinrun::Scope& buyers) {\n"
        unrelated = "  twinrun::Atomic<int> visits;\n  visits.store(1);\n\n"
        rare = replaced(rare, opening, unrelated + opening + "    buyers.spawn([&] { visits.fetch_add(1); });\n")
        self.edit("// A new first line.\n" + replaced(rare, "page < 14", "page < 16"))
        self.shell(1, second_gate)
        for result in self.report()["regressions"] + self.report()["tests"]:
            self.assertLessEqual(result["failures"][0]["searched"]["runs"], 10)
        self.assertRegex(self.shell(1, "build/shop_test"), r"Found after (\d|10) run")
        self.shell(0, "rm -r regressions; twinrun gate build/shop_test --seeds 100")
