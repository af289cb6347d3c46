import html
import json
import pickle
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from samples import BANK, COUNTER, HELLO, MIXED

import twinrun


@pytest.mark.parametrize("runtime", ["p1", "p2"])
@pytest.mark.parametrize("seed", [0, 5, 2**64 - 1])
def test_python_and_the_command_give_the_same_trace_bytes(command, runtime, seed):
    shown = command("run", MIXED.save("mixed.twin"), "--seed", seed, "--runtime", runtime, "--trace", "theirs.txt")
    result = twinrun.run(MIXED, seed=seed, runtime=runtime, trace="ours.txt")
    assert "choose[" in result.trace
    assert result.trace.encode() == Path("theirs.txt").read_bytes() == Path("ours.txt").read_bytes()
    assert (result.verdict, result.output) == (shown["verdict"], shown["output"])


def test_the_defaults_are_those_of_the_command(command):
    theirs = command("check", COUNTER.save("counter.twin"))["results"][0]
    assert twinrun.check("counter.twin").results[0].digest == theirs["digest"]
    assert twinrun.explore("counter.twin").runs == command("explore", "counter.twin")["runs"]
    theirs = command("explore", BANK.save("bank.twin"))
    assert twinrun.explore("bank.twin").replay.text == Path(theirs["replay"]).read_text()


def test_a_free_run_has_output_and_no_trace():
    result = twinrun.run(HELLO, workers=2)
    assert (result.ok, result.output, result.events, result.replay) == (True, ["héllo 3"], [], None)
    assert twinrun.run(HELLO, trace="hello.json").trace == twinrun.run(HELLO, seed=0).trace
    assert json.loads(Path("hello.json").read_text())["traceEvents"]


@pytest.mark.parametrize("seed", [None, 1])
def test_a_failing_run_is_a_result_that_replays(seed):
    result = twinrun.run(twinrun.parse('fn main() {\n  print(1)\n  panic("no")\n}'), seed=seed)
    assert (result.verdict, result.message, result.execution.place.line) == ("panic", "no", 3)
    assert 'panic("no")' in str(result)
    assert twinrun.replay(result.replay).trace == result.trace
    with pytest.raises(AssertionError, match="no"):
        result.assert_ok()


def test_a_seeded_run_of_a_file_has_a_command_that_repeats_it(command):
    path = twinrun.parse("fn main() { n = choose(1000); panic(n) }").save("lottery.twin")
    result = twinrun.run(path, seed=9, max_steps=50)
    assert command(*result.failure.command[1:])["message"] == result.message


def test_outcomes_are_listed_or_said_to_be_cut_short():
    assert set(twinrun.outcomes(COUNTER)) == {twinrun.Outcome("pass", ["1"]), twinrun.Outcome("pass", ["2"])}
    cut = twinrun.outcomes(COUNTER, max_states=1)
    assert not cut.complete
    assert "max-states" in cut.note


def test_a_failure_is_found_and_replayed_with_no_file_left_behind(folder):
    found = pickle.loads(pickle.dumps(twinrun.explore(BANK, seed=1)))
    assert found.verdict == found.replay.verdict == "deadlock"
    assert {found.execution.labels[name] for each in found.execution.waiting for name in each.objects} >= {"a", "b"}
    assert "print" not in found.smaller.source
    for runtime in ("p1", "p2", None):
        again = twinrun.replay(found.replay, runtime=runtime)
        assert (again.verdict, again.reproduced, again.events) == ("deadlock", True, found.events)
        assert "twinrun-" not in str(again) + str(found)
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("call", [twinrun.explore, twinrun.check, twinrun.gate])
def test_with_an_output_folder_a_failure_has_a_command_that_repeats_it(call):
    (failure,) = call(BANK, out="-saved here").failures
    assert twinrun.load_replay(failure.replay_file) == failure.replay
    repeated = subprocess.run(failure.command, capture_output=True, text=True, check=False)
    assert repeated.returncode == 1
    assert "deadlock" in repeated.stdout.lower()


def test_a_finding_that_cannot_be_saved_is_returned_with_the_cause(folder):
    (folder / "file").touch()
    found = twinrun.explore(BANK, out="file/out")
    assert "cannot write" in found.save_error
    assert twinrun.replay(found.replay).verdict == "deadlock"
    checked = twinrun.check(BANK.save("bank.twin"), out="file/out")
    assert checked.failures[0].verdict == "deadlock"
    assert "cannot write" in str(checked)


@pytest.mark.parametrize("call", [twinrun.check, twinrun.gate])
def test_without_one_a_failure_still_has_its_replay(call, folder):
    result = call(BANK, [HELLO, HELLO], seeds=20)
    (failure,) = result.failures
    assert not result
    assert (failure.command, failure.replay.scenario.file) == ([], "bank.twin")
    assert twinrun.replay(failure.replay).verdict == "deadlock"
    assert b"twinrun-" not in pickle.dumps(result)
    assert list(folder.iterdir()) == []


def test_check_takes_folders_and_scenarios_of_one_name():
    HELLO.save("suite/deep/hello.twin")
    result = twinrun.check("suite", COUNTER, twinrun.parse(MIXED.source, "counter.twin"), seeds=5)
    assert result
    assert [each.name for each in result.results] == ["counter", "counter-3", "deep/hello"]


def test_a_loaded_scenario_is_checked_as_it_was_read():
    scenario = twinrun.load(BANK.save("changing.twin"))
    HELLO.save("changing.twin")
    assert twinrun.check(scenario).failures[0].verdict == "deadlock"


def test_every_result_pickles_and_prints():
    found = twinrun.explore(BANK)
    results = {
        "héllo 3": twinrun.run(HELLO, seed=1),
        "<b>paid</b>": twinrun.outcomes(BANK),
        "bank": twinrun.check(BANK, seeds=5),
        "refund": found,
        "with(a)": twinrun.replay(found.replay),
        "2": twinrun.fuzz(cases=2),
        "quick": twinrun.gate(BANK, seeds=5),
    }
    for words, result in results.items():
        copy = pickle.loads(pickle.dumps(result))
        assert copy == result
        assert words in str(copy)


def test_a_notebook_shows_swim_lanes_in_which_text_stays_text():
    found = twinrun.explore(BANK)
    page = found._repr_html_()
    assert "<svg" in page
    assert "refund" in page
    assert "<script>" not in page
    assert "<script>" in html.unescape(page)
    assert ElementTree.fromstring(found.failure.svg()).tag.endswith("svg")
    assert json.loads(found.failure.perfetto())["traceEvents"]
    assert twinrun.explore(HELLO)._repr_html_() is None


BAD_CALLS = [
    (twinrun.InputError, "runtime", lambda: twinrun.run(HELLO, runtime="p3")),
    (twinrun.InputError, "seed", lambda: twinrun.run(HELLO, seed=-1)),
    (twinrun.InputError, "seed", lambda: twinrun.explore(HELLO, seed=2**64)),
    (twinrun.InputError, "workers", lambda: twinrun.run(HELLO, workers=0)),
    (twinrun.InputError, "auto", lambda: twinrun.explore(HELLO, strategy="luck")),
    (twinrun.InputError, "seeds", lambda: twinrun.check(HELLO, seeds=0)),
    (twinrun.InputError, "nothing to run", lambda: twinrun.check(".")),
    (twinrun.InputError, "nothing to run", lambda: twinrun.gate([])),
    (twinrun.InputError, "no replay", lambda: twinrun.replay(twinrun.explore(HELLO).replay)),
    (twinrun.InputError, "profile", lambda: twinrun.gate(HELLO, profile="slow")),
    (twinrun.InputError, "stage", lambda: twinrun.gate(stage="lunch")),
    (twinrun.InputError, "shard", lambda: twinrun.gate(HELLO, shard="3/2")),
    (twinrun.InputError, "report", lambda: twinrun.gate(HELLO, baseline=HELLO.save("report.json"))),
    (twinrun.InputError, "executor", lambda: twinrun.fuzz(shards=2)),
    (twinrun.InputError, "time", lambda: twinrun.fuzz(time=float("nan"))),
    (twinrun.InputError, "folder", lambda: twinrun.check(HELLO, out=HELLO.save("file"))),
    (twinrun.ReplayError, "not a replay", lambda: twinrun.replay(HELLO.save("hello.replay.json"))),
    (twinrun.ReplayError, "cut off", lambda: twinrun.Replay(twinrun.explore(BANK).replay.text[:200])),
    (twinrun.ScenarioError, "main", lambda: Path("empty.twin").touch() or twinrun.gate(".")),
    (FileNotFoundError, "absent", lambda: twinrun.run("absent.twin")),
    (FileNotFoundError, "absent", lambda: twinrun.check("absent")),
    (FileNotFoundError, "absent", lambda: twinrun.replay("absent.replay.json")),
    (TypeError, "twinrun.parse", lambda: twinrun.run(HELLO.source)),
    (TypeError, "twinrun.parse", lambda: twinrun.explore("fn main() { }")),
    (TypeError, "twinrun.parse", lambda: twinrun.check(HELLO.source)),
    (TypeError, "a result's .replay", lambda: twinrun.replay(twinrun.explore(BANK))),
    (TypeError, "use .ok", lambda: bool(twinrun.explore(BANK))),
    (TypeError, "seed", lambda: twinrun.run(HELLO, seed="1")),
    (TypeError, "sede", lambda: twinrun.run(HELLO, sede=1)),
    (TypeError, "Scenario", lambda: twinrun.check(7)),
    (TypeError, "Executor", lambda: twinrun.fuzz(executor="cluster")),
]


@pytest.mark.parametrize(("kind", "words", "call"), BAD_CALLS)
def test_bad_input_raises_a_specific_exception(kind, words, call):
    with pytest.raises(kind, match=words):
        call()


def test_explore_finds_the_same_with_any_number_of_jobs():
    rare = twinrun.parse("fn main() { n = choose(100000); assert(n != 7) }")
    one, three = (twinrun.explore(rare, runs=10**6, seed=1, strategy="random", jobs=jobs) for jobs in (1, 3))
    assert one.runs > 1_000
    assert (one.runs, one.trace) == (three.runs, three.trace)
