import pytest
from samples import BANK, COUNTER, HELLO

import twinrun


@pytest.fixture
def run_pytest(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makeini("[pytest]")
    return lambda *words: pytester.runpytest("-p", "twinrun.pytest_plugin", *words)


def test_scenarios_and_replays_are_tests_and_a_failure_is_only_its_report(run_pytest, pytester):
    HELLO.save("hello.twin")
    BANK.save("deep/bank.twin")
    twinrun.explore(BANK).replay.save("bank.replay.json")
    twinrun.explore(twinrun.parse(f"{BANK}expect deadlock")).replay.save("known.replay.json")
    pytester.makefile(".twin", typo="fn main() { prnt(1) }", endless="fn main() { loop { } }")
    pytester.makefile(".replay.json", cut='{"format": "twinrun replay", ')
    for _ in range(2):  # The second run must not collect what the first one saved.
        result = run_pytest()
        result.assert_outcomes(passed=2, failed=5)
    shown = result.stdout.str()
    for words in ("refund", "replay", "twinrun-out/deep/bank.replay.json", "did you mean 'print'", "cut off", "idle"):
        assert words in shown
    assert ".py" not in shown
    assert "Traceback" not in shown


def test_the_options_reach_the_checks_and_the_fixtures(run_pytest, pytester):
    COUNTER.save("counter.twin")
    pytester.makepyfile("def test(twinrun_seed, twinrun_seeds): assert (twinrun_seed, twinrun_seeds) == (7, 3)")
    pytester.makeconftest("""
        import pytest, twinrun.pytest_plugin as plugin

        @pytest.hookimpl(wrapper=True)
        def pytest_runtest_call():
            with pytest.MonkeyPatch.context() as patch:
                check = plugin.check
                def noted(*inputs, **options):
                    result = check(*inputs, **options)
                    print("digest", result.results[0].digest)
                    return result
                patch.setattr(plugin, "check", noted)
                return (yield)
    """)
    result = run_pytest("--twinrun-seed=7", "--twinrun-seeds", "3", "-s")
    result.assert_outcomes(passed=2)
    assert f"digest {twinrun.check(COUNTER, seed=7, seeds=3).results[0].digest}" in result.stdout.str()
    run_pytest("-m", "twinrun").assert_outcomes(passed=1, deselected=1)


def test_a_bad_option_is_a_usage_error(run_pytest):
    result = run_pytest("--twinrun-seeds=0")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert "seeds must be from 1" in result.stderr.str()
