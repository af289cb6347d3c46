"""GoogleTest programs. The one here is harness/testing/examples/bank_test.cpp."""

import concurrent.futures
import sys
from pathlib import Path

import pytest

import twinrun

BANK = Path(twinrun.__file__).absolute().parents[2] / "tests/bank_test"
pytestmark = pytest.mark.skipif(not BANK.exists(), reason="only a build tree has the test programs")


def test_explore_and_replay_take_a_program(folder):
    found = twinrun.explore(BANK, test="Bank.NeverOverdrawn")
    assert (found.verdict, found.replay.test) == ("panic", "Bank.NeverOverdrawn")
    assert "now -= amount" in str(found)
    assert twinrun.replay(found.replay).reproduced
    assert twinrun.replay(found.replay, runtime="p1", program=BANK).reproduced
    assert list(folder.iterdir()) == []
    assert not twinrun.check(found.replay.save("kept.replay.json"))


def test_gate_takes_a_program_also_over_an_executor():
    here = twinrun.gate(BANK)
    with concurrent.futures.ThreadPoolExecutor(1) as executor:
        spread = twinrun.gate(BANK, executor=executor, shards=2, out="reports")
    for result in (here, spread):
        assert [(test.name, test.status) for test in result.tests] == [("bank_test.Bank.NeverOverdrawn", "failed")]
        assert twinrun.replay(result.failures[0].replay).reproduced
    assert twinrun.gate(BANK, baseline=here).changes.new_failures == []


@pytest.mark.parametrize("call", [twinrun.gate, twinrun.explore])
def test_another_kind_of_program_is_refused(call):
    with pytest.raises(twinrun.InputError, match="is not a GoogleTest program"):
        call(sys.executable)
