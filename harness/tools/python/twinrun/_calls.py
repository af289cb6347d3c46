"""`run`, `outcomes`, `check`, `explore` and `replay`."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from . import _command, _core, _engine, _native, _options, _records
from ._engine import Context
from ._failure import Failure
from ._options import Limits, Options, PathLike, Runtime
from ._progress import Meter, ProgressOption
from ._property import Property, judge_of
from ._replay import Replay, load_replay
from ._reports import CheckResult
from ._results import ExploreResult, OutcomesResult, ReplayResult, RunResult
from ._scenario import Scenario, scenario_of
from ._trace import Execution
from ._workspace import Inputs, Workspace
from .errors import InputError, LimitExceeded


def _context(
    limits: dict[str, int],
    hang_after: float,
    out: Path = Path(),
    jobs: int | None = None,
    programs: dict[str, object] | None = None,
) -> Context:
    patience = _options.seconds("hang_after", hang_after)
    return Context(limits, patience, out, _options.processes("jobs", jobs), programs or {})


def _as_program(
    given: Scenario | PathLike, arguments: Sequence[PathLike], test: str | None, programs: dict[str, object]
) -> tuple[bytes, list[bytes], str] | None:
    """Its path, its arguments and the one test to run. Nothing for a scenario, which must have no such options."""
    if isinstance(given, str | os.PathLike) and _native.call(_core.is_executable, os.fsencode(given)):
        if isinstance(arguments, str):
            raise TypeError("arguments must be a list of words, not one string")
        only = "" if test is None else _options.text("test", test)
        return os.fsencode(given), list(map(os.fsencode, arguments)), only
    if test is not None or arguments:
        raise InputError("test and arguments are for a program, not a scenario")
    if programs:
        raise InputError(f"{min(programs)} is for a program, not a scenario")
    return None


def run(
    scenario: Scenario | PathLike,
    *,
    runtime: Runtime = "p2",
    workers: int | None = None,
    seed: int | None = None,
    trace: PathLike | None = None,
    hang_after: float = 30,
    progress: ProgressOption = True,
    **limits: Unpack[Limits],
) -> RunResult:
    """One execution. With a seed it is traced and repeatable; without one it is free, and its durations are real.

    A free run that fails, or is given a `trace` file, gets the events by which the oracle explains it.
    """
    scenario = scenario_of(scenario, limits)
    seed = None if seed is None else _options.seed(seed)
    context = _context(scenario._limits_with(limits), hang_after)
    how = (_options.runtime(runtime), _options.processes("workers", workers), seed, trace is not None)
    with Meter(progress, "running") as meter:
        data = _engine.call(context, meter, "run", scenario.source, os.fsencode(scenario.file), *how)
    if "check" in data:  # The watchdog's finding, and no execution.
        failure = _records.decode(Failure, data)
        execution, again = Execution(failure.verdict), None
    else:
        execution = _records.decode(Execution, data)
        if trace is not None and seed is None and not execution.events:
            raise LimitExceeded("the oracle found no trace for this free run; a run with a seed always has one")
        _save_trace(execution, trace)
        again = _replay_of(scenario, data) if execution.events else None
        if execution.verdict == "pass":
            return RunResult("pass", execution, None, again)
        failure = Failure(execution.verdict, execution=execution, seed=seed, runtime=runtime, workers=workers or 0)

    command = []
    if seed is not None and scenario._is_on_disk():
        options = _command.flags({"seed": seed, "runtime": runtime, "workers": workers} | context.limits)
        command = [str(_native.COMMAND), "run", str(Path(scenario.file).absolute()), *options]
    failure = replace(failure, scenario=scenario.name, source=scenario.source, command=command, replay=again)
    return RunResult(failure.verdict, execution, failure, again)


def _replay_of(scenario: Scenario, execution: object) -> Replay:
    return Replay(_native.call(_core.make_replay, scenario.source, os.fsencode(scenario.file), json.dumps(execution)))


def _save_trace(execution: Execution, path: PathLike | None) -> None:
    if path is not None:
        for_perfetto = Path(path).suffix.lower() == ".json"
        text = Failure(execution.verdict, execution=execution).perfetto() if for_perfetto else execution.trace
        _native.call(_core.write_file, os.fsencode(path), text)


def outcomes(
    scenario: Scenario | PathLike,
    *,
    runs: int | None = None,
    seed: int | None = None,
    test: str | None = None,
    arguments: Sequence[PathLike] = (),
    hang_after: float = 30,
    progress: ProgressOption = True,
    **options: Unpack[Options],
) -> OutcomesResult:
    """Every outcome that the oracle allows. For a program, those of at most `runs` schedules, by default 100,000."""
    limits, programs = _options.split(options)
    if program := _as_program(scenario, arguments, test, programs):
        how = (_options.count("runs", 100_000 if runs is None else runs), _options.seed(seed or 0))
        context = _context(_options.limits(limits), hang_after, programs=programs)
        with Meter(progress, "listing outcomes") as meter:
            return _records.decode(OutcomesResult, _engine.call(context, meter, "outcomes_of_program", *program, *how))
    if runs is not None or seed is not None:
        raise InputError("runs and seed are for a program, not a scenario")
    scenario = scenario_of(scenario, limits)
    context = Context(scenario._limits_with(limits))
    with Meter(progress, "listing outcomes") as meter:
        data = _engine.call(context, meter, "outcomes", scenario.source, os.fsencode(scenario.file))
    return _records.decode(OutcomesResult, data)


def check(
    *inputs: Inputs,
    seeds: int = 200,
    seed: int = 0,
    expectations: bool = True,
    out: PathLike | None = None,
    jobs: int | None = None,
    hang_after: float = 30,
    progress: ProgressOption = True,
    **options: Unpack[Options],
) -> CheckResult:
    """The four checks and the `expect` lines, for scenarios, files, folders and lists of them.

    With `expectations=False`, any outcome that the rules allow is fine. An instrumented program is searched for
    `seeds` runs.
    """
    limits, programs = _options.split(options)
    how = (_options.seed(seed), _options.count("seeds", seeds), bool(expectations))
    with Workspace(out) as workspace, Meter(progress, "checking") as meter:
        paths, all_limits = workspace.files_of(inputs, limits)
        workspace.read_inputs(paths, all_limits)
        context = _context(all_limits, hang_after, workspace.out, jobs, programs)
        return workspace.decode(CheckResult, _engine.call(context, meter, "check", list(map(bytes, paths)), *how))


def explore(
    scenario: Scenario | PathLike,
    *,
    runs: int = 10_000,
    seed: int = 0,
    strategy: str = "auto",
    property: Property | None = None,
    test: str | None = None,
    arguments: Sequence[PathLike] = (),
    out: PathLike | None = None,
    jobs: int | None = None,
    hang_after: float = 30,
    progress: ProgressOption = True,
    **options: Unpack[Options],
) -> ExploreResult:
    """Hunts for a failing schedule, whatever the scenario expects, and shrinks it.

    `property` sees each execution that passed. One for which it does not hold is a `panic`.

    It also takes the path of an instrumented program, or of one with `TWINRUN_TEST`s. It hunts in each of those, or
    only in `test`, until one fails.

    `jobs` worker processes share the hunt, unless there is a `property`. The result does not depend on how many.
    """
    how = (_options.text("strategy", strategy), _options.count("runs", runs), _options.seed(seed))
    limits, programs = _options.split(options)
    if program := _as_program(scenario, arguments, test, programs):
        if property is not None:
            raise InputError("a property is for a scenario, not a test program")
        with Workspace(out) as workspace, Meter(progress, "hunting") as meter:
            context = _context(_options.limits(limits), hang_after, workspace.out, jobs, programs)
            return workspace.decode(ExploreResult, _engine.call(context, meter, "explore_program", *program, *how))
    scenario = scenario_of(scenario, limits)
    subject = (scenario.source, os.fsencode(scenario.file), os.fsencode(scenario.name))
    with Workspace(out) as workspace, Meter(progress, "hunting") as meter:
        context = _context(scenario._limits_with(limits), hang_after, workspace.out, jobs)
        data = _engine.call(context, meter, "explore", *subject, *how, ..., judge=judge_of(property))
        if data["save_error"] and not data["failure"]["replay_file"] and property is None:
            data["failure"]["replay"] = _replay_of(scenario, data["failure"]["execution"])
        smaller = Path(data["failure"]["searched"]["smaller_file"] if data["failure"] else "")
        if smaller.is_file():
            data["smaller"] = Scenario(smaller.read_bytes(), smaller.name, **scenario._limits)
        return workspace.decode(ExploreResult, data)


def replay(
    replay: Replay | PathLike | None,
    *,
    runtime: Runtime | None = None,
    program: PathLike | None = None,
    suppressions: PathLike | None = None,
    property: Property | None = None,
    trace: PathLike | None = None,
    hang_after: float = 30,
    progress: ProgressOption = True,
    **limits: Unpack[Limits],
) -> ReplayResult:
    """Takes a replay's steps again, on both runtimes unless one is named.

    `program` says where a test's program is now, if not where the replay was made.

    `None` is an `InputError`. It is accepted by the type so that `replay(found.replay)` needs no cast.
    """
    if replay is None:
        raise InputError("there is no replay: nothing failed, or the run was free")
    if not isinstance(replay, Replay | str | os.PathLike):
        raise TypeError(f"expected a path or a Replay, such as a result's .replay, not {type(replay).__name__}")
    saved = replay if isinstance(replay, Replay) else load_replay(replay)
    on = "" if runtime is None else _options.runtime(runtime)
    _, programs = _options.split({"suppressions": suppressions})
    context = _context(_options.limits(limits), hang_after, programs=programs)
    with Workspace(None) as workspace, Meter(progress, "replaying") as meter:
        files = (bytes(workspace.file_of(saved)), os.fsencode(program or ""))
        data = _engine.call(context, meter, "replay", *files, on, ..., judge=judge_of(property))
        result = workspace.decode(ReplayResult, data | {"replay": saved})
    _save_trace(result.execution, trace)
    return result
