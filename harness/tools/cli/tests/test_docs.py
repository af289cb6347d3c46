"""docs/commands.md against the command."""

import re
from pathlib import Path

from support import TWINRUN, CommandTest

PAGE = (Path(__file__).parents[4] / "docs/commands.md").read_text(encoding="utf-8")


def block(language: str) -> str:
    return PAGE.split(f"```{language}\n")[1].split("```")[0]


class CommandsPage(CommandTest):
    def test_the_failure_is_real(self) -> None:
        self.write("bank.twin", block("twin"))
        lines = self.out(1, "explore", "bank.twin").replace(str(TWINRUN.resolve()), "twinrun").splitlines()
        shown = block("text").splitlines()
        # Which of two mirrored schedules is found, and how soon, is up to the strategies.
        steady = [line for line in shown if not re.match(r" +\d+  |Found after|  twinrun replay", line)]
        self.assertEqual([line for line in lines if line in steady], steady)
        self.assertEqual(len(lines), len(shown))

    def test_every_command_and_flag_exists(self) -> None:
        synopses = dict(re.findall(r"^\| `([a-z]+) ([^`]+)` \| [A-Z]", PAGE, re.MULTILINE))
        compilers = re.findall(r"`([a-z+]+) ARGS\.\.\.`", PAGE)
        listed = re.findall(r"^  ([a-z+]+)  ", self.out(0, "--help"), re.MULTILINE)
        self.assertCountEqual([*synopses, *compilers], listed)
        for command, synopsis in synopses.items():
            offered = self.out(0, command, "--help")
            for flag in re.findall(r"--[a-z]+", synopsis):
                self.assertIn(flag + " ", offered)

    def test_the_limits_are_the_real_ones(self) -> None:
        for flag, what, value in re.findall(r"(--max-\S+) N +The most (.*) \((\d+)\)", self.out(0, "run", "--help")):
            self.assertIn(f"| `{flag}` | {int(value):,} | {what} |", PAGE)
