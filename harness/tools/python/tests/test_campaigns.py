import json
import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from dask.distributed import Client
from samples import BANK, COUNTER, HELLO, MIXED

import twinrun


@pytest.fixture
def suite():
    """With names that clash, since seeds derive from names."""
    for scenario in (BANK, COUNTER, HELLO, MIXED):
        scenario.save(f"suite/{scenario.file}")
    twinrun.explore(BANK).replay.save("suite/bank.replay.json")
    COUNTER.save("suite/deep/counter.twin")
    MIXED.save("other/counter.twin")
    return ["suite", "other", "suite/../suite/hello.twin"]


def seeded(gated):
    results = gated.regressions + gated.scenarios
    return gated.verdict, gated.plan, [(each.name, each.path, each.status, each.digest) for each in results]


def test_gate_agrees_with_the_command(command, suite):
    ours = twinrun.gate(suite, wave="-spring", seeds=20, out="ours")
    theirs = command("gate", *suite, "--wave=-spring", "--seeds", 20)
    assert [each.digest for each in ours.scenarios] == [each["digest"] for each in theirs["scenarios"]]
    assert (ours.verdict, ours.plan, ours.wave) == ("fail", theirs["plan"], "-spring")
    assert ours.html() == Path("ours/index.html").read_text()


def test_shards_need_no_shared_folder_and_send_their_replays_home(suite):
    alone = twinrun.gate(suite, seeds=20)

    class Elsewhere(ThreadPoolExecutor):
        def submit(self, *call):
            if Path("suite").exists():
                Path("suite").rename("out of reach")
            return super().submit(*call)

    with Elsewhere(2) as pool:
        spread = twinrun.gate(suite, seeds=20, executor=pool, shards=9, out="reports", baseline=alone)
    assert seeded(spread) == seeded(alone)
    assert len(spread.scenarios) == 6
    assert spread.changes.new_failures == spread.changes.vanished == []
    assert json.loads(Path("reports/report.json").read_text())["finished"] == 7
    assert "mirror" not in Path("reports/index.html").read_text()
    failure = spread.failures[-1]
    assert Path(failure.replay_file).parent == Path("reports/failures").resolve()
    assert subprocess.run(failure.command, capture_output=True, check=False).returncode == 1


@pytest.mark.parametrize(
    "mistake", [{"baseline": "absent"}, {"baseline": __file__}, {"profile": "slow"}, {"shards": 2}, {"stage": "none"}]
)
def test_a_gate_that_cannot_start_leaves_no_green_report_and_keeps_the_baseline(mistake):
    assert twinrun.gate(HELLO, wave="green", seeds=1, out="reports")
    with pytest.raises((FileNotFoundError, twinrun.InputError)):
        twinrun.gate(HELLO, out="reports", **mistake)
    assert not json.loads(Path("reports/report.json").read_text())["ok"]
    with pytest.raises(FileNotFoundError):
        twinrun.gate("absent", out="reports", baseline="reports")
    assert twinrun.gate(HELLO, seeds=1, out="reports", baseline="reports").changes.baseline_wave == "green"


def test_a_gate_holds_its_folder_while_its_shards_are_away():
    class Rival(ThreadPoolExecutor):
        def submit(self, *call):
            with pytest.raises(twinrun.InputError, match="another gate"):
                twinrun.gate(HELLO, out="reports")
            return super().submit(*call)

    with Rival(1) as pool:
        assert twinrun.gate(BANK, seeds=1, out="reports", executor=pool, shards=1).verdict == "fail"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_call_that_is_told_to_end_leaves_no_temporary_folder(ending, folder):
    script = "import twinrun; twinrun.fuzz(time=1000, jobs=1, progress=lambda _: print(flush=True))"
    environment = os.environ | {"TMPDIR": str(folder)}
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, env=environment) as process:
        process.stdout.readline()
        assert list(folder.iterdir()) != []
        process.send_signal(ending)
        process.communicate()
    assert (process.returncode, list(folder.iterdir())) == (-ending, [])


def test_the_baseline_may_be_the_report_that_is_replaced():
    twinrun.gate(twinrun.parse(HELLO.source, "bank.twin"), seeds=1, out="reports")
    assert len(twinrun.gate(BANK, seeds=1, out="reports", baseline="reports").changes.new_failures) == 1


def test_fuzzing_on_processes_gives_the_same_seeded_results():
    alone = twinrun.fuzz(seed=3, cases=10)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        spread = twinrun.fuzz(seed=3, cases=10, executor=pool, shards=3)
    assert (spread.cases, spread.digest, spread.operations) == (10, alone.digest, alone.operations)
    assert twinrun.fuzz(seed=4, cases=10).digest != alone.digest


def test_a_deadline_ends_every_shard():
    with ThreadPoolExecutor(1) as pool:
        assert twinrun.fuzz(time=0.2, executor=pool, shards=3)


def test_dask_loses_a_worker_midway_and_gives_the_same_seeded_results(cluster, suite, folder):
    class LosingOne(Executor):
        """The worker that first takes the third shard dies with it."""

        def submit(self, function, job, index, *rest):
            def shard():
                last_words = folder / f"{job.command}.pid"
                if index == 3 and not last_words.exists():
                    last_words.write_text(str(os.getpid()))
                    os.kill(os.getpid(), signal.SIGKILL)
                return function(job, index, *rest)

            return client.get_executor(pure=False).submit(shard)

    with Client(cluster) as client:
        pids = set(client.run(os.getpid).values())
        assert len(pids - {os.getpid()}) == 2
        sockets = [each for pid in (*pids, None) for each in psutil.Process(pid).net_connections()]
        assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}

        gated = twinrun.gate(suite, seeds=20, executor=LosingOne(), shards=7)
        assert int((folder / "gate.pid").read_text()) in pids
        fuzzed = twinrun.fuzz(seed=3, cases=10, executor=client, shards=4)

    assert seeded(gated) == seeded(twinrun.gate(suite, seeds=20))
    assert twinrun.replay(gated.failures[-1].replay).verdict == "deadlock"
    assert (fuzzed.cases, fuzzed.digest) == (10, twinrun.fuzz(seed=3, cases=10).digest)
