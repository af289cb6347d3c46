"""The installed command still takes each flag, gives each status and JSON key, and repeats seeds and replays."""

import json
import shlex
from typing import Any

from support import RUNTIMES, ReleaseTest, read_json

#: Objects whose keys are data.
TALLIES = ("operations", "verdicts", "labels")
KINDS = {bool: "boolean", int: "number", float: "number", str: "string"}


def keys_of(value: Any, path: str = "") -> set[str]:
    """Paths such as `.results[].name`. One that leads to neither an object nor null is also given with its type."""
    found = {path}
    if isinstance(value, dict):
        for key, inner in value.items():
            found |= keys_of(inner, f"{path}.{'*' if path.endswith(TALLIES) else key}")
    elif isinstance(value, list):
        found.add(f"{path} list")
        for inner in value:
            found |= keys_of(inner, f"{path}[]")
    elif value is not None:
        found.add(f"{path} {KINDS[type(value)]}")
    return found


class Command(ReleaseTest):
    def test_each_command_line_gives_its_status_keys_and_files(self) -> None:
        for release, stored in self.entries("commands.json"):
            with self.subTest(release.name, line=stored["line"]):
                words = shlex.split(stored["line"])
                output = self.twinrun(stored["status"], release, *words)
                if "shape" in stored:
                    self.assert_kept(keys_of(stored["shape"]), keys_of(json.loads(output)))
                for name, shape in stored.get("files", {}).items():
                    self.assertTrue((release / name).is_file(), f"{name} was not written")
                    if shape:
                        self.assert_kept(keys_of(shape), keys_of(read_json(release / name)))

    def test_the_command_lines_use_every_flag_that_help_listed(self) -> None:
        for release, listing in self.stored("flags.json"):
            lines = [shlex.split(stored["line"]) for stored in read_json(release / "commands.json")]
            for command, flags in read_json(listing).items():
                with self.subTest(release.name, command=command):
                    self.twinrun(0, release, command, "-h")
                    self.twinrun(0, release, command, "--help")
                    used = [word for words in lines if words[0] == command for word in words]
                    self.assert_kept(flags, ["-h", "--help", *used])

    def test_a_seed_gives_the_same_output_and_trace(self) -> None:
        for release, trace in self.stored("runs/*.trace"):
            name, seed = trace.stem.split(".")
            for runtime in RUNTIMES:
                with self.subTest(release.name, scenario=name, seed=seed, runtime=runtime):
                    written = release / f"{trace.stem}.{runtime}.trace"
                    words = ("run", f"scenarios/{name}.twin", "--seed", seed, "--runtime", runtime, "--trace", written)
                    output = self.twinrun(read_json(release / "runs/statuses.json")[trace.stem], release, *words)
                    self.assertEqual(output, trace.with_suffix(".txt").read_bytes().decode())
                    self.assertEqual(written.read_bytes().decode(), trace.read_bytes().decode())

    def test_a_replay_gives_the_same_verdict(self) -> None:
        for release, path in self.stored("replays/*.replay.json") + self.stored("reports/*/failures/*.replay.json"):
            stored = read_json(path)
            for runtime in RUNTIMES:
                with self.subTest(release.name, replay=path.name, runtime=runtime):
                    result = json.loads(self.twinrun(1, release, "replay", path, "--runtime", runtime, "--json"))
                    self.assertEqual((result["verdict"], result["reproduced"]), (stored["verdict"], True))
                    if stored["verdict"] == "panic":
                        self.assertEqual(result["execution"]["message"], stored["message"])
