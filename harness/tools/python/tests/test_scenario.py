import pickle

import pytest
from samples import BANK, HELLO

import twinrun


def test_a_file_as_windows_saves_it_is_the_same_scenario(folder):
    (folder / "bank.twin").write_bytes(b"\xef\xbb\xbf" + BANK.source.replace("\n", "\r\n").encode())
    assert twinrun.load("bank.twin").source == BANK.source


def test_layout_and_comments_are_no_part_of_equality():
    spaced = twinrun.parse('# Greets.\nfn main() {\n\tprint("héllo", 1+2)\n}')
    assert {spaced, HELLO} == {HELLO}
    assert spaced != BANK
    assert spaced.formatted() == HELLO.source


def test_a_scenario_survives_a_file_and_a_pickle():
    assert twinrun.load(BANK.save("new/folder/bank.twin")) == BANK
    assert twinrun.run(pickle.loads(pickle.dumps(HELLO))).output == ["héllo 3"]


def test_a_mistake_has_its_place_even_after_a_pickle():
    with pytest.raises(twinrun.ScenarioError) as caught:
        twinrun.parse("fn main() {\n  prnt(1)\n}", "typo.twin")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.line, error.column) == ("typo.twin", 2, 3)
    assert "did you mean 'print'" in error.message
    assert str(error).startswith("typo.twin:2:3: ")


@pytest.mark.parametrize("text", ["", b"\xff\x00", "fn main() { print('\ud800') }", "fn main() {"])
def test_what_is_no_scenario_is_refused(text):
    with pytest.raises(twinrun.ScenarioError):
        twinrun.parse(text)


def test_a_file_with_no_end_is_refused():
    with pytest.raises(twinrun.LimitExceeded, match="max_file_size raises") as caught:
        twinrun.load("/dev/zero")
    assert pickle.loads(pickle.dumps(caught.value)).limit == "max_file_size"


def test_the_deepest_scenario_that_can_be_allowed_is_read_and_run():
    text = "fn main() {" + "if 1 {" * 999 + "print(" + "(" * 4990 + "7" + ")" * 4990 + ")" + "}" * 1000
    with pytest.raises(twinrun.LimitExceeded, match="max_nesting"):
        twinrun.parse(text)
    deep = twinrun.parse(text, max_nesting=1000, max_expression=5000, max_depth=2000)
    assert twinrun.run(deep).output == ["7"]
    with pytest.raises(twinrun.InputError, match="max_nesting"):
        twinrun.parse(text, max_nesting=1001)


def test_a_name_that_is_not_utf8_works():
    assert twinrun.explore(BANK.save("caf\udce9.twin")).replay.verdict == "deadlock"
    with pytest.raises(twinrun.ScenarioError) as caught:
        twinrun.parse("", "caf\udce9.twin")
    assert caught.value.file == "caf\udce9.twin"
