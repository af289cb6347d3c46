import re

from hypothesis import Phase, find, given, settings

import twinrun
from twinrun.strategies import scenarios


def test_drawn_scenarios_are_varied_and_pass_the_checks():
    drawn = []

    @settings(max_examples=120)
    @given(scenarios())
    def draw(scenario):
        drawn.append(scenario)

    draw()
    words = set(re.findall(r"\w+", "".join(map(str, drawn))))
    assert words >= {"recv", "select", "with", "wait", "acquire", "timeout", "cancel", "assert", "deadlock", "panic"}
    twinrun.check(drawn[::4], seeds=5).assert_ok()


def test_a_drawn_scenario_shrinks():
    smallest = find(
        scenarios(features=["mutex", "atomic"]),
        lambda scenario: "expect panic" in scenario.source,
        settings=settings(phases=[Phase.generate, Phase.shrink], max_examples=500),
    )
    assert twinrun.explore(smallest).verdict == "panic"
    assert smallest.source.count("spawn") == 1
    assert smallest.source.count("with(") == 2
