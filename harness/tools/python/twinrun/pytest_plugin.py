"""Makes a test of each `.twin` and `.replay.json` file. pytest loads it through an entry point."""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from . import _options
from ._calls import check
from .errors import Error, InputError


def _number(checked: Callable[[int], int]) -> Callable[[str], int]:
    def number(text: str) -> int:
        try:
            return checked(int(text))
        except InputError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return number


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("twinrun")
    seeds = _number(lambda value: _options.count("seeds", value))
    group.addoption("--twinrun-seed", type=_number(_options.seed), default=0, metavar="N", help="The first seed (0)")
    group.addoption("--twinrun-seeds", type=seeds, default=200, metavar="N", help="Seeds for each scenario (200)")
    group.addoption("--twinrun-out", metavar="DIR", help="Where to save a failure's replay (ROOTDIR/twinrun-out)")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "twinrun: a .twin or .replay.json file")


def _output_folder(config: pytest.Config) -> Path:
    given = config.getoption("--twinrun-out")
    return (config.invocation_params.dir / given if given else config.rootpath / "twinrun-out").resolve()


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    """One run's saved failures are not the next one's tests."""
    return collection_path.name == "twinrun-out" or collection_path.resolve() == _output_folder(config) or None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.name.lower().endswith((".twin", ".replay.json")) and not file_path.name.startswith("."):
        return TwinFile.from_parent(parent, path=file_path)
    return None


@pytest.fixture
def twinrun_seed(pytestconfig: pytest.Config) -> int:
    """The value of --twinrun-seed."""
    return int(pytestconfig.getoption("--twinrun-seed"))


@pytest.fixture
def twinrun_seeds(pytestconfig: pytest.Config) -> int:
    """The value of --twinrun-seeds."""
    return int(pytestconfig.getoption("--twinrun-seeds"))


class TwinFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        item = TwinItem.from_parent(self, name="check" if self.path.suffix.lower() == ".twin" else "replay")
        item.add_marker("twinrun")
        yield item


class TwinItem(pytest.Item):
    def runtest(self) -> None:
        root = self.config.rootpath
        folder = self.path.parent.relative_to(root if self.path.is_relative_to(root) else self.path.anchor)
        result = check(
            self.path.relative_to(Path.cwd()) if self.path.is_relative_to(Path.cwd()) else self.path,
            seed=self.config.getoption("--twinrun-seed"),
            seeds=self.config.getoption("--twinrun-seeds"),
            out=_output_folder(self.config) / folder,  # Files in two folders may have one name.
            progress=False,
        )
        self.user_properties.append(("twinrun_executions", result.executions))
        result.assert_ok()

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, Error | OSError):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name
