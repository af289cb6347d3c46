import time

import pytest
from samples import COUNTER, HELLO

import twinrun


def counts_to_two(execution):
    return execution.output[0] == "2"


def test_a_failure_is_shrunk_and_replayed():
    found = twinrun.explore(COUNTER, property=counts_to_two, seed=4)
    assert (found.verdict, found.output) == ("panic", ["1"])
    assert "counts_to_two" in str(found)
    assert "yield" not in found.smaller.source
    assert twinrun.explore(found.smaller, property=counts_to_two).verdict == "panic"
    for runtime in ("p1", "p2"):
        again = twinrun.replay(found.replay, runtime=runtime, property=counts_to_two)
        assert (again.reproduced, again.trace) == (True, found.trace)


def test_a_replay_is_judged_by_the_property_that_it_is_given(command):
    saved = twinrun.explore(COUNTER, property=counts_to_two).replay
    assert twinrun.replay(saved, property=lambda execution: True).verdict == "pass"
    assert twinrun.replay(saved).verdict == "panic"
    assert command("replay", saved.save("lost.replay.json"))["reproduced"]


def test_an_assert_gives_its_message():
    def loads_see_stores(execution):
        assert [event.value for event in execution.events if event.op == "load"].count("0") == 1, "a stale load"

    assert "a stale load" in twinrun.explore(COUNTER, property=loads_see_stores).message


def test_a_property_that_holds_sees_every_run_and_may_call_twinrun():
    seen = []

    def note(execution):
        seen.append((execution.output[0], twinrun.run(HELLO).verdict))

    found = twinrun.explore(COUNTER, property=note, runs=30, strategy="random")
    assert found.ok
    assert len(seen) == found.runs == 30
    assert set(seen) == {("1", "pass"), ("2", "pass")}


def test_a_fault_in_the_property_reaches_the_caller():
    with pytest.raises(EOFError):
        twinrun.explore(COUNTER, property=lambda execution: (_ for _ in ()).throw(EOFError))
    with pytest.raises(TypeError, match="not list"):
        twinrun.explore(COUNTER, property=lambda execution: execution.output)
    assert twinrun.run(HELLO).ok


def test_a_slow_property_is_no_hang():
    assert twinrun.explore(HELLO, property=lambda execution: time.sleep(1), runs=1, hang_after=0.5).ok
