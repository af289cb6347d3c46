"""`fuzz` and `gate`, here or over an executor."""

import contextlib
import json
import os
import time as clock
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Unpack, get_args

from . import _command, _core, _native, _options, _records, _shards
from ._options import Limits, Options, PathLike, Profile
from ._progress import Meter, ProgressOption
from ._reports import FuzzResult, GateResult
from ._shards import Executor, Job
from ._workspace import Inputs, Workspace
from .errors import InputError

_DEFAULT_SHARDS = 16


def _common(mutant: str | None, jobs: int | None, hang_after: float, executor: object) -> dict[str, object]:
    return {
        "mutant": None if mutant is None else _options.text("mutant", mutant),
        # An executor has its own idea of how much runs at once.
        "jobs": _options.processes("jobs", jobs) or (None if executor is None else 1),
        "hang_after": _options.seconds("hang_after", hang_after),
    }


def _split(shard: object, shards: int | None, executor: object) -> tuple[str | None, int]:
    """The one shard to run here, and the number for an executor."""
    if executor is None and shards is not None:
        raise InputError("shards needs an executor; to run one part here, write shard=(M, N)")
    if executor is not None and shard is not None:
        raise InputError("an executor runs every shard; say how many with shards=N")
    count = _DEFAULT_SHARDS if shards is None else _options.integer("shards", shards, most=_options.MOST_SHARDS)
    return None if shard is None else "{}/{}".format(*_options.shard(shard)), count


def _unpack(files: dict[str, bytes], folder: Path) -> None:
    for name, contents in files.items():
        _native.call(_core.write_file, bytes(folder / name), contents)


def fuzz(
    *,
    seed: int = 0,
    cases: int | None = None,
    time: float | None = None,
    shard: tuple[int, int] | str | None = None,
    mutant: str | None = None,
    out: PathLike | None = None,
    jobs: int | None = None,
    hang_after: float = 30,
    executor: Executor | None = None,
    shards: int | None = None,
    progress: ProgressOption = True,
    **limits: Unpack[Limits],
) -> FuzzResult:
    """Generates scenarios, checks them, and shrinks what fails: 1,000 of them, unless `cases` or `time` is given."""
    part, count = _split(shard, shards, executor)
    seconds = None if time is None else _options.seconds("time", time)
    options = _common(mutant, jobs, hang_after, executor) | _options.limits(limits)
    options |= {"seed": _options.seed(seed), "cases": None if cases is None else _options.count("cases", cases)}
    with Workspace(out) as workspace, Meter(progress, "fuzzing") as meter:
        if executor is None:
            words = _command.flags(options | {"time": seconds, "shard": part, "out": workspace.out})
            return workspace.decode(FuzzResult, _command.call("fuzz", words, meter.update))
        job = Job("fuzz", options, workspace.out, deadline=None if seconds is None else clock.time() + seconds)
        parts = _shards.spread(job, executor, count, meter)
        for done in parts:
            _unpack(done.files, workspace.out)
        total = _native.call(_core.add_fuzzing, [json.dumps(done.data) for done in parts])
        return workspace.decode(FuzzResult, json.loads(total))


def gate(
    *inputs: Inputs,
    wave: str = "default",
    profile: Profile = "quick",
    seeds: int | None = None,
    stage: str | Sequence[str] = (),
    shard: tuple[int, int] | str | None = None,
    baseline: GateResult | PathLike | None = None,
    mutant: str | None = None,
    out: PathLike | None = None,
    jobs: int | None = None,
    hang_after: float = 30,
    executor: Executor | None = None,
    shards: int | None = None,
    progress: ProgressOption = True,
    **keywords: Unpack[Options],
) -> GateResult:
    """Every check, with one verdict. With no inputs: the built-in corpus, fuzzing, internals mode and the mutants."""
    with Workspace(out) as workspace, _claimed(workspace.out) as folder, Meter(progress, "gating") as meter:
        part, count = _split(shard, shards, executor)
        limits, programs = _options.split(keywords)
        options = _common(mutant, jobs, hang_after, executor) | {
            "wave": _options.text("wave", wave),
            "profile": _options.one_of("profile", profile, get_args(Profile)),
            "seeds": None if seeds is None else _options.count("seeds", seeds),
            "stage": [_options.text("stage", name) for name in ([stage] if isinstance(stage, str) else stage)],
        }
        ending = {"baseline": _baseline_file(baseline, workspace), "out": workspace.out}
        given, all_limits = workspace.files_of(inputs, limits) if inputs else ([], _options.limits(limits))
        # A link to a file keeps its own name, since seeds derive from names.
        paths = [path.resolve() if path.is_dir() else path.parent.resolve() / path.name for path in given]
        files = workspace.read_inputs(paths, all_limits) if paths else []
        options |= programs | all_limits
        if executor is None:
            words = _command.flags(options | ending | {"shard": part}) + list(map(str, paths))
            folder.release()
            return workspace.decode(GateResult, _command.call("gate", words, meter.update))
        files += [value for value in programs.values() if isinstance(value, Path)]
        carried = {path: None for path in paths if path.is_dir()} | {file: file.read_bytes() for file in files}
        job = Job("gate", options, workspace.out, tuple(path for path in paths if path in carried), carried)
        words = _command.flags(ending) + _shard_folders(_shards.spread(job, executor, count, meter), workspace)
        folder.release()
        return workspace.decode(GateResult, _command.call("merge", words, lambda _share, _text: None))


@contextlib.contextmanager
def _claimed(out: Path) -> Iterator[_core.ReportFolder]:
    """Withdraws the folder's reports, and keeps other gates out until it is released for the command to claim."""
    folder = _core.ReportFolder()
    try:
        _native.call(folder.claim, bytes(out))
        yield folder
    finally:
        folder.release()


def _baseline_file(baseline: GateResult | PathLike | None, workspace: Workspace) -> Path | None:
    """A copy, since the gate may be about to replace the original."""
    if baseline is None:
        return None
    if isinstance(baseline, GateResult):
        report = _records.encode(baseline)
    else:
        Path(baseline).stat()
        report = _native.call(_core.load_baseline, os.fsencode(baseline))
    return _write_report(report, workspace.scratch / "baseline")


def _write_report(report: str, folder: Path) -> Path:
    _unpack({"report.json": _native.call(_core.render, "gate", "json", report).encode()}, folder)
    return folder


def _shard_folders(parts: list[_shards.Done], workspace: Workspace) -> list[str]:
    folders = [workspace.scratch / f"shard-{index}" for index in range(len(parts))]
    for done, folder in zip(parts, folders, strict=True):
        _unpack(done.files, _write_report(json.dumps(done.data), folder))
    return list(map(str, folders))
