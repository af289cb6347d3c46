"""The files of one call. The C++ reads and saves files, yet a call with no `out` must leave none behind."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self, TypeVar

from . import _core, _native, _options, _records
from ._options import Limits, PathLike
from ._replay import Replay, load_replay
from ._scenario import Scenario, refuse_text
from ._scratch import scratch_folder
from .errors import InputError

Record = TypeVar("Record")
Input = Scenario | PathLike
Inputs = Input | Iterable[Input]


def _flattened(inputs: Iterable[Inputs]) -> Iterator[Input]:
    for given in inputs:
        if isinstance(given, Scenario | str | os.PathLike):
            yield given
        elif isinstance(given, Iterable) and not isinstance(given, bytes):
            yield from _flattened(given)
        else:
            raise TypeError(f"expected a Scenario or a path, not {type(given).__name__}")


class Workspace:
    def __init__(self, out: PathLike | None) -> None:
        if out is not None and (not os.fspath(out) or Path(out).is_file()):
            raise InputError(f"out must name a folder, not {os.fspath(out)!r}")
        self._temporary = contextlib.ExitStack()
        self.scratch = self._temporary.enter_context(scratch_folder())
        self.out = self.scratch / "out" if out is None else Path(out).resolve()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self._temporary.close()

    def files_of(self, inputs: Iterable[Inputs], limits: Limits) -> tuple[list[Path], dict[str, int]]:
        """A path for each input, and limits under which all can be read. A scenario with no file is given one."""
        paths: dict[Path, None] = {}
        inherited: dict[str, int] = {}
        for given in _flattened(inputs):
            if not isinstance(given, Scenario):
                refuse_text(given)
                Path(given).stat()
                paths[Path(given)] = None
                continue
            for name, value in _options.limits(given._limits).items():
                inherited[name] = max(value, inherited.get(name, 0))
            if given._is_on_disk():
                paths[Path(given.file)] = None
                continue
            path = self.out / "scenarios" / f"{given.name}.twin"
            if path in paths:
                path = path.with_stem(f"{given.name}-{len(paths) + 1}")
            paths[given.save(path)] = None
        if not paths:
            raise InputError("there is nothing to run: no scenario or path was given")
        return list(paths), inherited | _options.limits(limits)

    def read_inputs(self, paths: list[Path], limits: dict[str, int]) -> list[Path]:
        """The files that the command would find. Raises for the first that has a mistake."""
        found = _native.call(_core.find_inputs, list(map(bytes, paths)), bytes(self.out), limits)
        return [Path(os.fsdecode(file)) for file in found]

    def file_of(self, replay: Replay) -> Path:
        path = Path(replay.file)
        if path.is_file() and path.read_bytes().decode("utf-8-sig", errors="replace") == replay.text:
            return path
        name = "test" if replay.test is not None else Path(replay._field("file")).stem or "scenario"
        return replay.save(self.scratch / f"{name}.replay.json")

    def decode(self, kind: type[Record], data: Any) -> Record:
        """A result that holds its replays, and mentions no file that is about to go."""
        for failure in _records.objects_with("replay_file", data):
            self._take_in(failure)
        return _records.decode(kind, _records.rewrite(data, self._tidy))

    def _take_in(self, failure: dict[str, Any]) -> None:
        path = failure["replay_file"]
        if path.lower().endswith(".json") and Path(path).is_file():
            replay = load_replay(path)
            failure["replay"] = Replay(self._tidy(replay.text)) if self._is_scratch(path) else replay
        if any(map(self._is_scratch, failure["command"])):
            failure["command"] = []
        for record, key in ((failure, "replay_file"), (failure["searched"], "smaller_file")):
            if self._is_scratch(record[key]):
                record[key] = ""

    def _is_scratch(self, path: str) -> bool:
        return Path(path).resolve().is_relative_to(self.scratch)

    def _tidy(self, text: str) -> str:
        return text.replace(f"{self.scratch}/out/scenarios/", "").replace(f"{self.scratch}/", "")
