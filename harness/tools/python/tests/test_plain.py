"""Programs with an ordinary main. The one here is harness/plain/tests/programs/counter.cpp."""

import concurrent.futures
import platform
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

import twinrun
from twinrun import _native

SOURCE = Path(__file__).parents[3] / "plain/tests/programs/counter.cpp"
pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="instrumented code runs only on x86-64")


def build(folder, locked):
    program = folder / "counter"
    subprocess.run([_native.COMMAND, "c++", f"-DLOCKED={locked}", SOURCE, "-o", program], check=True)
    return program


@pytest.fixture(scope="module")
def racy(tmp_path_factory):
    return build(tmp_path_factory.mktemp("racy"), 0)


def test_explore_finds_a_race_that_replays_alike_on_both_runtimes(racy):
    found = twinrun.explore(racy)
    assert found.verdict == found.replay.verdict == "race"
    assert "a data race on `hits`" in found.message
    on_p1, on_p2 = (twinrun.replay(found.replay, runtime=runtime) for runtime in ("p1", "p2"))
    assert (on_p1.verdict, on_p1.trace) == ("race", on_p2.trace)
    assert twinrun.explore(racy, arguments=["locked"], runs=50).ok


def test_outcomes_and_the_options(racy):
    locked = twinrun.outcomes(racy, arguments=["locked"], memory_model="sc", racing_timers=True)
    assert (locked.complete, [(one.verdict, one.output) for one in locked]) == (True, [("pass", ["2"])])
    assert twinrun.outcomes(racy).verdicts == {"race"}
    assert twinrun.explore(racy, no_races=True, runs=50).ok
    assert twinrun.explore(racy, arguments=["locked"], step_limit=3).verdict == "livelock"
    with pytest.raises(twinrun.InputError, match="memory_model must be one of"):
        twinrun.explore(racy, memory_model="tso")
    with pytest.raises(twinrun.InputError, match="no_races is for a program"):
        twinrun.explore(twinrun.parse("fn main() { }"), no_races=True)


def test_check_and_gate(racy):
    assert [failure.verdict for failure in twinrun.check(racy).failures] == ["race"]
    assert twinrun.check(racy, no_races=True, seeds=20).ok
    assert twinrun.gate(racy, no_races=True, seeds=20).ok
    Path("known.txt").write_text("race:hits\n")
    with concurrent.futures.ThreadPoolExecutor(1) as executor:
        assert twinrun.gate(racy, suppressions="known.txt", seeds=20, executor=executor, shards=2).ok


def test_the_gate_reports_a_race_and_keeps_it(racy, tmp_path_factory, monkeypatch):
    red = twinrun.gate(racy, out="reports")
    assert [(test.name, test.status, test.note) for test in red.tests] == [("counter", "failed", "race")]
    assert ElementTree.parse("reports/junit.xml").find(".//failure").get("type") == "race"
    assert "a data race on" in Path("reports/index.html").read_text()
    red.failures[0].replay.save("kept/counter.replay.json")
    assert [one.failures[0].verdict for one in twinrun.gate(racy, "kept").regressions] == ["race"]
    monkeypatch.setenv("TWINRUN_REGRESSIONS", "kept")
    green = twinrun.gate(build(tmp_path_factory.mktemp("mended"), 1), seeds=20)
    assert (green.ok, len(green.regressions)) == (True, 1)
