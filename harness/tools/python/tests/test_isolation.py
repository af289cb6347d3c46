"""No scenario can crash or hang the interpreter, and no call outlives its caller."""

import io
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import psutil
import pytest
from samples import BANK, COUNTER, HELLO, SLEEPER

import twinrun

CROWD = twinrun.parse("""
let cell = atomic(0)
fn work(n) { for i in 0..9 { seen = load(cell); store(cell, seen * 31 + n) } }
fn main() { scope { for n in 0..9 { spawn work(n) } } }
""")
FOR_EVER = 10**12


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("fn main() { main() }", "max_depth"),
        ("fn main() { loop { } }", "max_idle_steps"),
        ("fn main() { for j in 0..999 { for i in 0..99999 { }; yield() } }", "max_work"),
        ('fn main() { for i in 0..999 { print("%s") } }' % ("x" * 5000), "max_output"),
        ("fn main() { scope { loop { spawn main() } } }", "max_tasks"),
    ],
    ids=lambda value: value[:20],
)
@pytest.mark.parametrize("seed", [None, 1])
def test_a_runaway_scenario_meets_a_limit(text, limit, seed):
    with pytest.raises(twinrun.LimitExceeded) as caught:
        twinrun.run(twinrun.parse(text), seed=seed, max_tasks=100)
    assert caught.value.limit == limit


def test_a_deadlock_and_a_hang_are_verdicts():
    assert twinrun.run(twinrun.parse("fn main() { c = channel(0); recv(c) }"), runtime="p1").verdict == "deadlock"
    assert twinrun.run(SLEEPER, hang_after=0.2).verdict == "hang"


def helpers(parent=None):
    """The engines and commands below a process, each with its workers."""
    found = {}
    for child in psutil.Process(parent).children():
        try:
            if any(word.endswith(("_engine_main.py", "bin/twinrun")) for word in child.cmdline()):
                found[child] = child.children()
        except psutil.NoSuchProcess:
            continue
    return found


def wait_until_gone(processes):
    for process in processes:
        try:
            while process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.01)
        except psutil.NoSuchProcess:
            continue


def test_a_crash_is_a_verdict():
    def crash_the_worker(_progress):
        for worker in (worker for workers in helpers().values() for worker in workers):
            worker.rlimit(psutil.RLIMIT_CORE, (0, 0))
            worker.send_signal(signal.SIGABRT)

    result = twinrun.run(SLEEPER, progress=crash_the_worker)
    assert result.verdict == "crash"
    assert "signal 6" in str(result)


def test_a_killed_engine_is_an_error_and_the_next_call_works():
    def kill_the_engine(_progress):
        for engine in helpers():
            engine.kill()

    with pytest.raises(twinrun.HarnessError, match="signal 9"):
        twinrun.run(SLEEPER, progress=kill_the_engine)
    assert twinrun.run(HELLO).ok


LONG_CALLS = {
    "run": lambda **more: twinrun.run(SLEEPER, hang_after=1e9, **more),
    "outcomes": lambda **more: twinrun.outcomes(CROWD, max_states=FOR_EVER, **more),
    "explore": lambda **more: twinrun.explore(CROWD, runs=FOR_EVER, **more),
    "check": lambda **more: twinrun.check(CROWD, seeds=FOR_EVER, **more),
    "fuzz": lambda **more: twinrun.fuzz(cases=FOR_EVER, **more),
    "gate": lambda **more: twinrun.gate(CROWD, seeds=FOR_EVER, **more),
}


@pytest.fixture
def ctrl_c():
    """A progress function. Once it has been called, another thread, which needs the GIL, sends SIGINT."""
    began = threading.Event()
    former = signal.signal(signal.SIGINT, signal.default_int_handler)
    sender = threading.Thread(target=lambda: began.wait() and os.kill(os.getpid(), signal.SIGINT), daemon=True)
    sender.start()
    yield lambda _progress: began.set()
    signal.signal(signal.SIGINT, former)


@pytest.mark.parametrize("name", LONG_CALLS)
def test_a_long_call_shows_progress_frees_the_gil_and_answers_ctrl_c(name, ctrl_c):
    with pytest.raises(KeyboardInterrupt):
        LONG_CALLS[name](progress=ctrl_c)
    assert not any(helpers().values())
    assert twinrun.run(HELLO).ok


def test_ctrl_c_stops_the_shards_on_threads(ctrl_c):
    with ThreadPoolExecutor(2) as pool, pytest.raises(KeyboardInterrupt):
        LONG_CALLS["gate"](progress=ctrl_c, executor=pool)
    assert not any(helpers().values())


def test_progress_is_drawn_on_a_terminal_and_then_erased(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

        def flush(self):
            if self.getvalue().endswith("hunting"):
                raise TimeoutError

    monkeypatch.setattr(sys, "stderr", Terminal())
    with pytest.raises(TimeoutError):
        LONG_CALLS["explore"]()
    assert "hunting" in sys.stderr.getvalue()


@pytest.mark.parametrize("call", ["run(scenario, hang_after=1e9", "fuzz(cases=10**12"])
def test_the_work_dies_with_an_interpreter_that_is_killed(call):
    script = (
        f"import twinrun; scenario = twinrun.parse({SLEEPER.source!r})\n"
        f"twinrun.{call}, progress=lambda progress: print(flush=True))"
    )
    environment = os.environ | {"TMPDIR": "."}
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, env=environment) as python:
        python.stdout.readline()
        working = helpers(python.pid)
        python.kill()
    assert working
    wait_until_gone([process for helper, workers in working.items() for process in (helper, *workers)])


def trace_of(seed):
    return twinrun.run(COUNTER, seed=seed).trace


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning", "ignore::ResourceWarning")
def test_threads_and_forks_each_get_their_own_answers():
    expected = list(map(trace_of, range(24)))
    assert len(set(expected)) > 5
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as forks:
        assert list(forks.map(trace_of, range(24))) == expected
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(trace_of, range(24))) == expected
    assert twinrun.explore(BANK).verdict == "deadlock"


def test_threads_can_save_into_one_folder_at_once():
    scenarios = [twinrun.parse(f"fn main() {{ print({number}) }}") for number in range(200)]
    with ThreadPoolExecutor(4) as threads:
        paths = list(threads.map(lambda number: scenarios[number].save(f"{number}.twin"), range(200)))
    assert [path.read_text() for path in paths] == [scenario.source for scenario in scenarios]
