"""The HTML report, as headless Chromium lays it out."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

from support import DEADLOCK, RACE, CommandTest

HOSTILE = "<img src=x onerror=alert(1)> & 'it' <b>"

PROBE = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent);
const box = (element) => element.getBoundingClientRect();
const hovered = all(".step.stuck").find((step) => step.textContent.includes("lock(b)"));
hovered?.dispatchEvent(new MouseEvent("mouseenter"));
const facts = {
  headline: texts("h1")[0],
  colour: getComputedStyle(all("header")[0]).backgroundColor.match(/\\d+/g).map(Number),
  rows: all("#scenarios + div tr").slice(1).map((row) => [...row.cells].slice(0, 2).map((cell) => cell.textContent)),
  titles: texts("h3"),
  lanes: texts("#failure-2 .head title"),
  cycle: all(".edge.cycle").length,
  lit: texts(".lit"),
  commands: texts(".command code"),
  beside: all("article").map((one) => box(one.querySelector(".lanes")).right < box(one.querySelector(".source")).left),
  spills: all(".step:not(.head)").filter((step) => box(step.children[2]).right > box(step.children[1]).right).length,
  broken_links: all("a").filter((link) => !document.querySelector(link.hash)).length,
  foreign: all("[src], link").length + performance.getEntriesByType("resource").length,
  scrolls_sideways: document.documentElement.scrollWidth > innerWidth,
};
document.body.textContent = "FACTS" + JSON.stringify(facts) + "FACTS";
</script>"""


class Page(CommandTest):
    def facts(self, width: int = 1280) -> Any:
        browser = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
        assert browser, "this test needs chromium on the PATH, or its path in CHROMIUM"
        page = self.write("probed.html", (self.folder / "twinrun-out/index.html").read_text(encoding="utf-8") + PROBE)
        flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
        flags += f" disable-sync dump-dom window-size={width},900" + (" no-sandbox" if os.geteuid() == 0 else "")
        words: list[str | Path] = [browser, *(f"--{flag}" for flag in flags.split())]
        words += [f"--user-data-dir={self.folder / 'profile'}", page.as_uri()]
        shown = subprocess.run(words, capture_output=True, encoding="utf-8", check=True).stdout
        found = re.search(r"FACTS(\{.*\})FACTS", shown)
        assert found, shown
        facts = json.loads(html.unescape(found[1]))
        for flaw in ("spills", "broken_links", "foreign", "scrolls_sideways"):
            self.assertFalse(facts[flaw], flaw)
        return facts

    def test_green(self) -> None:
        self.write("race.twin", RACE)
        self.out(0, "gate", ".", "--seeds", "5")
        facts = self.facts(width=500)
        self.assertEqual((facts["headline"], facts["rows"]), ("✓ Gate passed", [["race", "proved"]]))
        self.assertEqual(max(facts["colour"]), facts["colour"][1])

    def test_red(self) -> None:
        self.write("bank.twin", DEADLOCK)
        self.write(f"{HOSTILE}.twin", f'fn main() {{ print("</script>"); panic("{HOSTILE}") }}')
        failures = [one["failures"][0] for one in self.json(1, "gate", ".", "--seeds", "5")["scenarios"]]
        facts = self.facts()
        self.assertEqual(
            (facts["headline"], facts["rows"]), ("✗ Gate failed", [[HOSTILE, "failed"], ["bank", "failed"]])
        )
        self.assertEqual(max(facts["colour"]), facts["colour"][0])
        self.assertIn(HOSTILE, facts["titles"][0])
        self.assertCountEqual(facts["lanes"], ["main", "pay", "refund"])
        self.assertEqual((facts["cycle"], facts["beside"]), (4, [True, True]))
        self.assertEqual(facts["lit"], [DEADLOCK.splitlines()[2]])
        self.assertEqual(facts["commands"], [failure["command_line"] for failure in failures])
