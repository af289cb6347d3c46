"""Finds the stored releases, and runs programs in a scratch copy of one."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Iterable
from pathlib import Path
from typing import Any

RELEASES = sorted(
    folder for folder in (Path(__file__).resolve().parent.parent / "releases").iterdir() if folder.is_dir()
)
RUNTIMES = ("p1", "p2")


def prefix() -> Path:
    return Path(os.environ["INSTALLED_PREFIX"])


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def execute(folder: Path, *words: str | Path, **variables: str) -> "subprocess.CompletedProcess[str]":
    """The caller's own TWINRUN_ and GTEST_ variables would change what runs, so they are left out."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("TWINRUN_", "GTEST_"))}
    done = subprocess.run(words, cwd=folder, env=kept | variables, capture_output=True, check=False)
    # Text mode would translate line ends.
    return subprocess.CompletedProcess(words, done.returncode, done.stdout.decode(), done.stderr.decode())


class ReleaseTest(unittest.TestCase):
    """`copies` has a copy of each release's folder."""

    maxDiff = None
    copies: list[Path]

    @classmethod
    def setUpClass(cls) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="twinrun compatibility ")
        cls.addClassCleanup(scratch.cleanup)
        cls.copies = [shutil.copytree(release, Path(scratch.name, release.name)) for release in RELEASES]

    def stored(self, pattern: str) -> list[tuple[Path, Path]]:
        """Each match, after its release's folder. Every release must have one, or a test would pass on nothing."""
        found = {release: sorted(release.glob(pattern)) for release in self.copies}
        self.assertTrue(found and all(found.values()), f"a release has no {pattern}")
        return [(release, path) for release, paths in found.items() for path in paths]

    def entries(self, name: str) -> list[tuple[Path, Any]]:
        """Each item of each release's JSON list, after the release's folder."""
        return [(release, entry) for release, path in self.stored(name) for entry in read_json(path)]

    def output(self, status: int | list[int], folder: Path, *words: str | Path, **variables: str) -> str:
        done = execute(folder, *words, **variables)
        allowed = status if isinstance(status, list) else [status]
        self.assertIn(done.returncode, allowed, f"{words}\n{done.stdout}\n{done.stderr}")
        return done.stdout

    def twinrun(self, status: int | list[int], folder: Path, *words: str | Path, **variables: str) -> str:
        return self.output(status, folder, prefix() / "bin/twinrun", *words, **variables)

    def assert_kept(self, stored: Iterable[str], present: Iterable[str]) -> None:
        self.assertEqual(sorted(set(stored) - set(present)), [], "these are gone")
