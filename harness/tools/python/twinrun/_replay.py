"""The contents of a replay file."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from . import _core, _native
from ._options import PathLike
from ._scenario import Scenario
from ._trace import Verdict
from .errors import ReplayError


@dataclass(frozen=True)
class Replay:
    """One schedule of a scenario or of a test. It needs no file, so it can be pickled and sent anywhere."""

    text: str
    """The JSON of a `.replay.json` file."""
    file: str = field(default="", compare=False)
    """Where it was read from or saved to, if anywhere."""

    def __post_init__(self) -> None:
        _native.call(_core.check_replay, self.text, os.fsencode(self.file or "<replay>"))

    def _field(self, name: str) -> Any:
        return json.loads(self.text)[name]

    @property
    def verdict(self) -> Verdict:
        """What it gave when it was made."""
        return cast(Verdict, self._field("verdict"))

    @property
    def steps(self) -> list[str]:
        return list(self._field("steps"))

    @property
    def test(self) -> str | None:
        """The name of its test. Nothing if it is a scenario's."""
        return cast(str | None, json.loads(self.text).get("test"))

    @property
    def scenario(self) -> Scenario:
        if self.test is not None:
            raise ReplayError(f"this is a replay of the test {self.test}, and holds no scenario")
        return Scenario(self._field("scenario"), self._field("file"))

    def save(self, path: PathLike) -> Path:
        """Writes it, whole or not at all. The command and pytest find it if the name ends in `.replay.json`."""
        _native.call(_core.write_file, os.fsencode(path), self.text)
        return Path(path)

    def __repr__(self) -> str:
        return f"<Replay of a {self.verdict} in {len(self.steps)} steps>"


def load_replay(path: PathLike) -> Replay:
    """Reads a `.replay.json` file. Raises `OSError` or `ReplayError`."""
    Path(path).stat()
    _native.call(_core.check_replay_file, os.fsencode(path))
    return Replay(Path(path).read_bytes().decode("utf-8-sig"), os.fspath(path))
