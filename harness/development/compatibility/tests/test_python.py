"""The Python package still has each public name, parameter and attribute, and a user's script still runs."""

import dataclasses
import importlib
import inspect
import sys
import typing
from typing import Any
from unittest import mock

from support import ReleaseTest, read_json


def module(name: str) -> Any:
    """Hypothesis and pytest need not be installed to see what is offered to them."""
    importlib.import_module("twinrun")  # Not under the patch, which forgets what was imported during it.
    with mock.patch.dict(sys.modules, hypothesis=mock.MagicMock(), pytest=mock.MagicMock()):
        return importlib.import_module(name)


def find(name: str) -> Any:
    """From a name such as `twinrun:Builder.spawn`."""
    home, _, path = name.partition(":")
    found = module(home)
    for part in path.split("."):
        found = getattr(found, part)
    return found


def members_of(thing: Any) -> set[str]:
    """The values of a Literal, or the attributes, keys and bases of a class."""
    if typing.get_origin(thing) is typing.Literal:
        return set(typing.get_args(thing))
    if not isinstance(thing, type):
        return set()
    members = {*dir(thing), *(f"is a {base.__name__}" for base in thing.__mro__[1:])}
    if dataclasses.is_dataclass(thing):
        members |= {field.name for field in dataclasses.fields(thing)}
    if typing.is_typeddict(thing):
        members |= set(thing.__annotations__)
    return members


def calls_of(parameters: str) -> list[tuple[list[str], list[str]]]:
    """The extreme calls that a signature such as `a, b=, *more, c=` allowed: what each gives by place and by name."""
    words = parameters.split(", ") if parameters else []
    star = next((index for index, word in enumerate(words) if word.startswith("*")), len(words))
    slash = words.index("/") if "/" in words else 0
    unnamed, either = words[:slash], [word for word in words[slash:star] if word != "/"]
    named = [word for word in words[star:] if not word.startswith("*")]
    more = [word for word in words if word.startswith("*") and word[1:].isidentifier()] * 2
    required = [[word for word in group if not word.endswith("=")] for group in (unnamed + either, named)]
    calls = [required, (unnamed + either + more, named), (unnamed, either + named)]
    return [([word.rstrip("=") for word in placed], [word.rstrip("=") for word in keys]) for placed, keys in calls]


class Package(ReleaseTest):
    def listed(self, section: str) -> list[tuple[str, str, Any]]:
        listings = self.stored("python.json")
        return [(release.name, *item) for release, path in listings for item in read_json(path)[section].items()]

    def test_every_name_is_exported(self) -> None:
        for release, name, names in self.listed("exports"):
            with self.subTest(release, module=name):
                found = module(name)
                exported = getattr(found, "__all__", dir(found))
                self.assert_kept(names.split(), [one for one in exported if hasattr(found, one)])

    def test_every_class_has_its_members(self) -> None:
        for release, name, members in self.listed("members"):
            with self.subTest(release, name=name):
                self.assert_kept(members.split(", "), members_of(find(name)))

    def test_every_function_takes_the_calls_that_it_took(self) -> None:
        for release, name, parameters in self.listed("parameters"):
            with self.subTest(release, name=name):
                signature = inspect.signature(find(name))
                if "**limits" in parameters:
                    signature.bind_partial(max_steps=1)
                for placed, named in calls_of(parameters):
                    bound = signature.bind(*placed, **{key: key for key in named}).arguments
                    # Each argument is its parameter's old name. So this sees two that changed places, and one that only
                    # `**limits` still takes.
                    self.assert_kept(named, bound)
                    for key in placed:
                        self.assertEqual(bound.get(key, key), key)

    def test_pytest_has_its_options(self) -> None:
        parser = mock.MagicMock()
        module("twinrun.pytest_plugin").pytest_addoption(parser)
        added = [word for call in parser.mock_calls for word in call.args]
        for release, path in self.stored("python.json"):
            with self.subTest(release.name):
                self.assert_kept(read_json(path)["pytest_options"], added)

    def test_the_script_runs(self) -> None:
        for release, script in self.stored("script.py"):
            with self.subTest(release.name):
                self.output(0, release, sys.executable, "-B", script)
