import json
import subprocess
from collections import Counter

import pytest
from mutants.build import HERE, derive_all
from mutants.derive import Deriver, Mutant
from mutants.score import Ledger, read_set_aside, sample_of, summarise
from mutants.source import Source
from mutants.trial import Result, try_mutant

# Each mutant prints something else, or in the case of an order passes another one to `load`.
PROGRAM = b"""
struct Lock { void lock() { std::putchar('['); } void unlock() { std::putchar(']'); } } lock;
struct Word { int load(std::memory_order order = std::memory_order_seq_cst) { return '0' + int(order); } } word;
//HERE
void work(bool yes) {
  {
    const std::lock_guard held(lock);
    std::putchar('a');  // a comment
    std::putchar(word.load());
  }
  if (yes && !yes) return;
  return void(std::putchar('z'));
}
"""


def test_each_rule_changes_the_program_behind_its_switch_alone(tmp_path):
    fixed, mutated = PROGRAM.split(b"//HERE")
    source = Source("work.cpp", mutated)
    mutants = Deriver(source, first_number=1).mutants
    assert source.edited().count(b"\n") == mutated.count(b"\n")
    (tmp_path / "work.cpp").write_bytes(
        b"#include <cstdio>\n" + fixed + source.edited() + b"int main() { work(true); }"
    )
    compile_it = ["g++", "-std=c++23", "-include", HERE / "mutation_switch.hpp", "work.cpp"]
    subprocess.run(compile_it, cwd=tmp_path, check=True)

    def output(number):
        return subprocess.check_output([tmp_path / "a.out"], env={"TWINRUN_MUTATION": str(number)}, text=True)

    assert output(0) == "[a5]z"
    assert {mutant.change.removeprefix("work: "): output(mutant.number) for mutant in mutants} == {
        "swap `const std::lock_guard held(lock)` and `std::putchar('a')`": "a[5]z",
        "swap `std::putchar('a')` and `std::putchar(word.load())`": "[5a]z",
        "move `std::putchar(word.load())` past the unlock": "[a]5z",
        "do not lock `lock`": "a5z",
        "drop `std::putchar('a')`": "[5]z",
        "drop `std::putchar(word.load())`": "[a]z",
        "make `word.load()` relaxed": "[a0]z",
        "drop `if (yes && !yes) return`": "[a5]z",
        "negate `yes && !yes`": "[a5]",
        "take `yes && !yes` for true": "[a5]",
        "take `yes` for true": "[a5]z",
        "take `!yes` for true": "[a5]",
        "drop `return void(std::putchar('z'))`": "[a5]",
    }


def test_code_that_cannot_be_parsed_is_not_passed_over():
    with pytest.raises(SyntaxError, match=r"odd\.cpp:2"):
        Source("odd.cpp", b"void work() {\n  if if (\n}\n")


def test_every_label_is_of_a_mutant_that_exists():
    names = Counter(mutant.name for mutant in derive_all()[0])
    assert len(names) == names.total() > 3000
    assert [name for name in read_set_aside(HERE / "set_aside.toml") if name not in names] == []


def test_a_sample_depends_on_its_seed_and_not_on_other_mutants():
    mutants = [Mutant(number, "a.cpp", 1, str(number)) for number in range(100)]
    sample = sample_of(mutants, "a", 10)
    assert sample != sample_of(mutants, "b", 10)
    assert sample_of([*sample[::-1], *[each for each in mutants[:50] if each not in sample]], "a", 10) == sample


@pytest.mark.parametrize(
    ("report", "last_words", "fate"),
    [
        ({}, "exit 0", "survived"),
        ({"mutants": [{"failure": {"check": "legal", "verdict": "illegal"}}]}, "exit 0", "survived"),
        (
            {"internals": [{"failures": [{"check": "internals", "verdict": "hang", "scenario": "s"}]}]},
            "exec sleep 600",
            "caught",
        ),
        (
            {"scenarios": [{"failures": [{"check": "watchdog", "verdict": "crash", "scenario": "s"}]}]},
            "exit 1",
            "caught",
        ),
        (
            {"scenarios": [{"failures": [{"check": "watchdog", "verdict": "hang", "scenario": "s"}]}]},
            "exit 1",
            "undecided",
        ),
        ({}, "exit 3", "undecided"),
    ],
)
def test_only_a_failure_that_is_shown_is_a_catch(tmp_path, report, last_words, fate):
    gate = tmp_path / "gate"
    gate.write_text(f"#!/bin/sh\necho '{json.dumps(report)}' >$5/draft && mv $5/draft $5/report.json\n{last_words}\n")
    gate.chmod(0o755)
    assert try_mutant(gate, 1, stages=("internals",)).fate == fate


def test_results_outlast_an_interruption_and_survivors_are_listed_by_line(tmp_path):
    sample = [Mutant(line, "a.cpp", line, f"f: change {line}") for line in (30, 20, 10, 40)]
    for mutant, fate in zip(sample, ("survived", "caught", "undecided"), strict=False):
        Ledger(tmp_path / "results.json").add(mutant.name, Result(fate))
    text, reached_target = summarise(sample, Ledger(tmp_path / "results.json").results, {sample[3].name: "speed"})
    assert text.splitlines()[:2] == ["undecided    a.cpp:10: f: change 10", "survived     a.cpp:30: f: change 30"]
    assert "caught 1 of 3 " in text
    assert "1 as changing speed alone" in text
    assert not reached_target
