"""The HTML report, as headless Chromium lays it out."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from support import DEADLOCK, RACE, CommandTest

HOSTILE = "<img src=x onerror=alert(1)> & 'it' <b>"
PHONE = 390

PROBE = """<script>
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent);
const box = (element) => element.getBoundingClientRect();
const colour = (selector, property) => getComputedStyle(all(selector)[0])[property].match(/\\d+/g).map(Number);
const targets = all("a").map((link) => link.getAttribute("href"));
const hovered = all(".step.stuck").find((step) => step.textContent.includes("lock(b)"));
hovered?.dispatchEvent(new MouseEvent("mouseenter"));

// An edge joins the nodes that its two ends touch.
const arrows = (graph) => all(".edge path", graph).map((path) => [0, path.getTotalLength()].map((length) => {
  const {x, y} = path.getPointAtLength(length);
  const touches = (rect) => Math.abs(x - rect.x - rect.width / 2) <= rect.width / 2 + 1
                         && Math.abs(y - rect.y - rect.height / 2) <= rect.height / 2 + 1;
  const node = all(".node", graph).find((one) => touches(one.querySelector("rect").getBBox()));
  return all("text", node).map((line) => line.textContent).join("");
}));

const names_stay = (pane) => {
  pane.scrollTop = pane.scrollHeight;
  return pane.scrollTop > 0 && box(pane.querySelector(".names")).top === box(pane).top;
};

const facts = {
  headline: texts("h1")[0],
  colour: colour("header", "backgroundColor"),
  paper: colour(".card", "backgroundColor")[0],
  ink: colour("body", "color")[0],
  rows: all("#scenarios + div tr").slice(1).map((row) => [...row.cells].slice(0, 2).map((cell) => cell.textContent)),
  titles: texts("h3"),
  lanes: texts("#failure-2 .head title"),
  names_stay: all(".schedule").map(names_stay),
  graphs: all(".graph").map(arrows),
  cycle: all(".edge.cycle").length,
  lit: texts(".lit"),
  commands: texts(".command code"),
  files: targets.filter((target) => !target.startsWith("#")),
  beside: all(".lanes").map((one) => box(one).right < box(one.closest("article").querySelector(".source")).left),
  spills: all(".step:not(.head)").filter((step) => box(step.children[2]).right > box(step.children[1]).right).length,
  broken_links: targets.filter((target) => target.startsWith("#") && !document.querySelector(target)).length,
  foreign: all("[src], link").length + performance.getEntriesByType("resource").length,
  scrolls_sideways: document.documentElement.scrollWidth > innerWidth,
  cut_off: all("td, .graph, .listed").filter((part) => box(part).right > innerWidth).length,
  shrunk: all(".graph").filter((graph) => box(graph).width < graph.viewBox.baseVal.width).length,
};
parent.document.querySelector("p").textContent = JSON.stringify(facts);
</script>"""


def ring(size: int) -> str:
    """Each task takes its own lock, and later its neighbour's. The locks' names differ only at their end."""
    locks = [f"lock_of_the_balance_of_account_number_{at}" for at in range(size)]
    spawns = "; ".join(f"spawn transfer({locks[at - 1]}, {locks[at]})" for at in range(size))
    lets = "".join(f"let {lock} = mutex()\n" for lock in locks)
    return lets + f"fn transfer(a, b) {{ lock(a); sleep(1); lock(b) }}\nfn main() {{ scope {{ {spawns} }} }}\n"


class Page(CommandTest):
    def facts(self, width: int = 1280, *, dark: bool = False, folder: str = "twinrun-out") -> Any:
        browser = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
        assert browser, "this test needs chromium on the PATH, or its path in CHROMIUM"
        # The page is in a frame, since Chromium makes no window as narrow as a phone.
        probed = html.escape((self.folder / folder / "index.html").read_text(encoding="utf-8") + PROBE)
        frame = f'<meta charset="utf-8"><p></p><iframe width="{width}" height="500" srcdoc="{probed}"></iframe>'
        flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
        flags += f" disable-sync dump-dom hide-scrollbars blink-settings=preferredColorScheme={0 if dark else 1}"
        flags += " no-sandbox" if os.geteuid() == 0 else ""
        words: list[str | Path] = [browser, *(f"--{flag}" for flag in flags.split())]
        words += [f"--user-data-dir={self.folder / 'profile'}", self.write("probed.html", frame).as_uri()]
        shown = subprocess.run(words, capture_output=True, encoding="utf-8", check=True).stdout
        found = re.search(r"<p>(\{.*\})</p><iframe", shown)
        assert found, shown
        facts = json.loads(html.unescape(found[1]))
        for flaw in ("spills", "broken_links", "foreign", "scrolls_sideways", "cut_off", "shrunk"):
            self.assertFalse(facts[flaw], flaw)
        self.assertEqual(facts["paper"] < facts["ink"], dark)
        return facts

    def test_green(self) -> None:
        self.write("race.twin", RACE)
        self.out(0, "gate", ".", "--seeds", "5")
        facts = self.facts(PHONE, dark=True)
        self.assertEqual((facts["headline"], facts["rows"]), ("✓ Gate passed", [["race", "proved"]]))
        self.assertEqual(max(facts["colour"]), facts["colour"][1])

    def test_red_in_a_folder_that_was_moved(self) -> None:
        self.write("bank.twin", DEADLOCK)
        self.write(f"{HOSTILE}.twin", f'fn main() {{ print("</script>"); panic("{HOSTILE}") }}')
        self.out(1, "gate", ".", "--seeds", "5")
        moved = (self.folder / "twinrun-out").rename(self.folder / "moved")
        facts = self.facts(folder="moved")
        self.assertEqual(
            (facts["headline"], facts["rows"]), ("✗ Gate failed", [[HOSTILE, "failed"], ["bank", "failed"]])
        )
        self.assertEqual(max(facts["colour"]), facts["colour"][0])
        self.assertIn(HOSTILE, facts["titles"][0])
        self.assertRegex(facts["titles"][1], "^bank deadlock")
        self.assertCountEqual(facts["lanes"], ["main", "pay", "refund"])
        self.assertEqual((facts["cycle"], facts["beside"]), (4, [True, True]))
        self.assertEqual(facts["lit"], [DEADLOCK.splitlines()[2]])
        self.assertCountEqual([moved / unquote(file) for file in facts["files"]], (moved / "failures").iterdir())
        self.assertNotRegex("\n".join(facts["commands"]), r"(^|\s)'?/")
        script = f'PATH="$0:$PATH"; cd moved; {facts["commands"][-1]}'
        replayed = self.finish(self.start("-c", script, self.command.parent, program=Path("/bin/bash")), 1)[0]
        self.assertIn("deadlock", replayed)

    def test_a_long_ring_on_a_phone_has_the_edges_of_report_json(self) -> None:
        self.write("ring.twin", ring(12))
        self.out(1, "gate", ".", "--seeds", "1", "--max-states", "100")
        execution = self.report()["scenarios"][0]["failures"][0]["execution"]
        stored = []
        for wait in execution["waiting"][1:]:
            task, holder = (f"transfer[{name.removeprefix('main.')}]" for name in (wait["task"], *wait["holders"]))
            lock = execution["labels"][wait["objects"][0]]
            stored += [[task, lock], [lock, holder]]
        facts = self.facts(PHONE)
        self.assertCountEqual(facts["graphs"][0], stored)
        self.assertEqual(facts["cycle"], 24)

    def test_the_state_machine_on_a_phone_has_the_edges_of_report_json(self) -> None:
        self.out(0, "gate", "--stage", "internals", "--shard", "1/12")
        stored = [[edge["from"], edge["to"]] for edge in self.report()["transitions"]]
        self.assertIn(["dead", "idle"], stored)
        self.assertCountEqual(self.facts(PHONE)["graphs"][0], stored)

    def test_lane_names_stay_in_view(self) -> None:
        names = [f"counter_{at}" for at in range(30)]
        lets = "".join(f"let {name} = atomic(0)\n" for name in names)
        self.write("long.twin", lets + "fn main() {\n" + "".join(f"load({name})\n" for name in names) + 'panic("x") }')
        self.out(1, "gate", ".", "--seeds", "1")
        self.assertEqual(self.facts()["names_stay"], [True])
