"""A stored report still opens whole, in `merge` and as a baseline."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support import ReleaseTest, read_json

#: Written afresh each time: the file's own format, and sentences for people.
REWRITTEN = (".version", ".checksum", ".reasons", ".changes.lost_coverage")
SECTIONS = ("regressions", "scenarios", "programs", "internals", "mutants")


def values_of(value: Any, path: str = "") -> Iterator[str]:
    if path in REWRITTEN:
        return
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from values_of(inner, f"{path}.{key}")
    elif isinstance(value, list):
        yield f"{path} has {len(value)} items"
        for index, inner in enumerate(value):
            yield from values_of(inner, f"{path}[{index}]")
    elif isinstance(value, str) and "/failures/" in value:
        name = Path(value.rstrip("'")).name  # `merge` points it at its own copy, and may quote that for a shell.
        yield f"{path} names {name}"
    elif value is not None:
        yield f"{path} = {value!r}"


class Reports(ReleaseTest):
    def assert_merges_to(self, expected: Path, *words: str) -> None:
        release = expected.parents[2]
        stored = read_json(expected)
        out = release / self.id() / expected.parent.name
        self.twinrun(0 if stored["ok"] else 1, release, "merge", *words, "--out", out)
        self.assert_kept(values_of(stored), values_of(read_json(out / "report.json")))
        for replay in expected.parent.glob("failures/*.replay.json"):
            self.assertEqual((out / "failures" / replay.name).read_bytes(), replay.read_bytes())

    def test_every_value_of_a_green_report_survives_a_merge(self) -> None:
        for release, report in self.stored("reports/green/report.json"):
            with self.subTest(release.name):
                self.assert_merges_to(report, "reports/green")

    def test_every_value_of_a_red_report_survives_a_merge(self) -> None:
        for release, report in self.stored("reports/red/report.json"):
            with self.subTest(release.name):
                self.assert_merges_to(report, "reports/red", "--baseline", "reports/green/report.json")

    def test_the_shards_still_merge_to_the_red_report(self) -> None:
        for release, report in self.stored("reports/red/report.json"):
            with self.subTest(release.name):
                shards = [str(folder) for folder in release.glob("reports/shard-*")]
                self.assert_merges_to(report, *shards, "--baseline", "reports/green/report.json")

    def test_a_baseline_gives_all_of_its_entries(self) -> None:
        for release, report in self.stored("reports/*/report.json"):
            with self.subTest(release.name, report=report.parent.name):
                (release / "unrelated.twin").write_text("fn main() { }\n")
                words = ("gate", "unrelated.twin", "--seeds", "1", "--baseline", report, "--json")
                changes = json.loads(self.twinrun(0, release, *words))["changes"]
                stored = read_json(report)
                self.assertEqual(changes["baseline_wave"], stored["wave"])
                names = [entry["name"] for section in SECTIONS for entry in stored[section]]
                self.assert_kept(names, [entry.split()[-1] for entry in changes["vanished"]])
