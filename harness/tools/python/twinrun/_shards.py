"""Spreads a command over an executor. A shard carries its files with it, so the machines need share none."""

import concurrent.futures
import time
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from . import _command, _core, _native, _records
from ._progress import Meter
from ._workspace import Workspace
from .errors import HarnessError


@runtime_checkable
class Cluster(Protocol):
    """Such as Dask's `Client`."""

    def get_executor(self) -> Any: ...


Executor = concurrent.futures.Executor | Cluster

_OF_FAILURES = (".twin", ".replay.json", ".perfetto.json")

#: The campaigns that were given up. A thread cannot be cancelled, so a shard in this process looks here.
_abandoned: set[str] = set()


@dataclass(frozen=True)
class Done:
    data: Any
    files: dict[str, bytes]
    """What it saved, by path below its output folder."""


@dataclass(frozen=True)
class Job:
    """Paths are those of the machine that asks, and so are those in the result."""

    command: str
    options: dict[str, object]
    out: Path
    paths: tuple[Path, ...] = ()
    files: dict[Path, bytes | None] | None = None
    """The paths, and all below them that is to be run. None stands for a folder."""
    deadline: float | None = None
    prefix: Path = _native.PREFIX
    release: str = _core.version


def run_shard(job: Job, index: int, count: int, campaign: str) -> Done:
    if job.release != _core.version:
        raise HarnessError(f"a worker has twinrun {_core.version}, and its client has {job.release}")

    def look_up(_share: float, _text: str) -> None:
        if campaign in _abandoned:
            raise concurrent.futures.CancelledError

    look_up(0, "")
    with Workspace(None) as workspace:
        mirror = f"{workspace.scratch}/mirror"
        for path, contents in (job.files or {}).items():
            copy = Path(f"{mirror}{path}")
            (copy if contents is None else copy.parent).mkdir(parents=True, exist_ok=True)
            if contents is not None:
                copy.write_bytes(contents)
                if _native.call(_core.is_executable, bytes(copy)):
                    copy.chmod(0o700)
        mirrored = {name: f"{mirror}{value}" for name, value in job.options.items() if isinstance(value, Path)}
        options = job.options | mirrored | {"shard": f"{index}/{count}", "out": workspace.out}
        if job.deadline is not None:
            options["time"] = f"{max(job.deadline - time.time(), 0.001):.3f}"
        words = _command.flags(options) + [f"{mirror}{path}" for path in job.paths]
        # From the root, every path in a command is absolute, and so can be translated.
        data = _command.call(job.command, words, look_up, cwd="/")

        here_to_there = {mirror: "", str(workspace.out): str(job.out), str(_native.PREFIX): str(job.prefix)}

        def translate(text: str) -> str:
            for here, there in here_to_there.items():
                text = text.replace(f"{here}/", f"{there}/")
            return text

        saved = [path for path in workspace.out.rglob("*") if path.name.endswith(_OF_FAILURES)]
        return Done(
            _records.rewrite(data, translate),
            {str(path.relative_to(workspace.out)): path.read_bytes().replace(mirror.encode(), b"") for path in saved},
        )


def spread(job: Job, executor: Executor, count: int, meter: Meter) -> list[Done]:
    """A lost worker is the executor's to make up for: a shard gives the same results wherever it runs again."""
    pool = executor.get_executor() if isinstance(executor, Cluster) else executor
    if not isinstance(pool, concurrent.futures.Executor):
        raise TypeError(f"executor must be a concurrent.futures.Executor or a Dask Client, not {type(pool).__name__}")
    # It also keeps Dask from taking this campaign's shards for an earlier one's.
    campaign = uuid.uuid4().hex
    futures: list[concurrent.futures.Future[Done]] = []
    try:
        futures.extend(pool.submit(run_shard, job, index, count, campaign) for index in range(1, count + 1))
        pending = set(futures)
        while pending:
            done, pending = concurrent.futures.wait(pending, 0.1, concurrent.futures.FIRST_COMPLETED)
            for future in done:
                future.result()
            meter.update(1 - len(pending) / count, f"{count - len(pending)}/{count} shards")
    except BaseException:
        _abandoned.add(campaign)
        for future in futures:
            future.cancel()
        raise
    return [future.result() for future in futures]
