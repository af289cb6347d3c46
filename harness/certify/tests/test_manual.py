"""Builds the runtime of docs/runtimes.md against an installed twinrun, uses it and certifies it."""

import os
import re
import subprocess
from pathlib import Path

from support import CommandTest

PAGE = (Path(__file__).resolve().parents[3] / "docs/runtimes.md").read_text(encoding="utf-8")

MAIN = """
#include <twinrun/twinrun.hpp>
int main(int count, char** words) try {
  twinrun::Config config{.domains = 2};
  if (count > 1) config = {.runtime = twinrun::runtime_named(words[1])};
  twinrun::run(config, [] { twinrun::print("ran"); });
} catch (const std::invalid_argument& refusal) {
  std::puts(refusal.what());
}
"""


def block_in(language):
    return re.search(rf"^```{language}\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)[1]


class Manual(CommandTest):
    def test_the_example_builds_outside_the_checkout_and_is_certified(self):
        self.write("solo.cpp", block_in("cpp"))
        self.write("CMakeLists.txt", block_in("cmake"))
        self.write("main.cpp", MAIN)
        prefix = self.folder / "prefix"
        for words in (
            ["--install", os.environ["BUILD"], "--prefix", prefix],
            ["-S", ".", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}"],
            ["--build", "build"],
        ):
            self.finish(self.start(*words, program=Path("cmake")), 0)

        program = self.folder / "build/my_program"
        self.assertEqual(subprocess.check_output([program, "solo"], text=True), "ran\n")
        chosen = subprocess.check_output([program], text=True, env=os.environ | {"TWINRUN_RUNTIME": "solo"})
        self.assertIn("solo does not offer domains", chosen)

        self.command = prefix / "bin/twinrun"
        lines = self.out(0, "certify", "build/solo.runtime").splitlines()
        self.assertEqual([line for line in block_in("text").splitlines() if line not in [*lines, "..."]], [])
        self.assertEqual(sum(bool(re.match(r"\d+ [a-z-]+ +(held|not offered)$", line)) for line in lines), 25)
