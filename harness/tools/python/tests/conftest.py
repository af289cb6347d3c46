import json
import os
import subprocess
import sys
from pathlib import Path

import hypothesis
import pytest

import twinrun

hypothesis.settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[hypothesis.HealthCheck.too_slow]
)
hypothesis.settings.load_profile("seeded")

# The tests change folder, and start other interpreters.
os.environ["PYTHONPATH"] = str(Path(twinrun.__file__).absolute().parents[1])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command():
    """Runs the command with --json."""

    def run(*words):
        words = [sys.executable, "-m", "twinrun", *map(str, words), "--json"]
        return json.loads(subprocess.run(words, stdout=subprocess.PIPE, check=False).stdout)

    return run


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    import dask.config
    from dask.distributed import LocalCluster

    with (
        dask.config.set({"temporary-directory": str(tmp_path_factory.mktemp("dask"))}),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            memory_limit=0,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as started,
    ):
        yield started
