"""A user's C++ project still builds against the installed tree, and its seeds and tokens mean what they did."""

import os
import re

from support import RUNTIMES, ReleaseTest, execute, prefix


def notes_in(output: str) -> list[str]:
    return re.findall(r"^note: (.*)$", output, re.MULTILINE)


class Headers(ReleaseTest):
    def test_every_header_is_installed(self) -> None:
        include = prefix() / "include"
        installed = [str(path.relative_to(include)) for path in include.rglob("*")]
        for release, listing in self.stored("headers.txt"):
            with self.subTest(release.name):
                self.assert_kept(listing.read_text().splitlines(), installed)


class Project(ReleaseTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        options = (f"-DCMAKE_PREFIX_PATH={prefix()}", "-DCMAKE_CXX_FLAGS=-O0 -Wall -Wextra -Werror")
        for release in cls.copies:
            for words in (("-S", "project", "-B", "build", "-G", "Ninja", *options), ("--build", "build", "-j", "1")):
                done = execute(release, os.environ.get("CMAKE_COMMAND", "cmake"), *words)
                if done.returncode != 0:
                    raise AssertionError(f"the project of {release.name} does not build\n{done.stdout}\n{done.stderr}")

    def test_the_tests_that_it_adds_to_ctest_pass(self) -> None:
        for release in self.copies:
            for name in ("version", "shop.scenarios", "shop.program"):
                with self.subTest(release.name, test=name):
                    ctest = (os.environ.get("CTEST_COMMAND", "ctest"), "--output-on-failure", "--no-tests=error")
                    label = () if name == "version" else ("-L", "^twinrun$")
                    self.output(0, release / "build", *ctest, "-R", f"^{name}$", *label)
            self.assertTrue((release / "build/twinrun-out/shop/report.json").is_file())

    def test_a_seed_gives_the_same_output(self) -> None:
        for release, stored in self.stored("seeds/*.txt"):
            for runtime in RUNTIMES:
                with self.subTest(release.name, seed=stored.stem, runtime=runtime):
                    output = self.output(0, release, "build/program", TWINRUN_SEED=stored.stem, TWINRUN_RUNTIME=runtime)
                    self.assertEqual(output, stored.read_bytes().decode())

    def test_its_passing_tests_pass(self) -> None:
        for release in self.copies:
            with self.subTest(release.name):
                self.assertIn("[       OK ]", self.output(0, release, "build/hunts", "--gtest_filter=Passing.*"))

    def assert_same_failure(self, output: str, stored: dict) -> None:
        # A search in place of the replay might find the same failure, but would leave the notes of more runs. A replay
        # takes a second run to show a livelock.
        self.assertIn(notes_in(output), (stored["notes"], stored["notes"] * 2), output)
        report = re.sub(r"\btr\d+\.\S+", "", output)  # A token spells its verdict.
        self.assertRegex(report, rf"\b{stored['verdict']}\b")
        self.assertNotIn("inconclusive", report)
        self.assertIn(stored["message"], report)

    def test_a_token_in_the_environment_repeats_its_failure(self) -> None:
        for release, stored in self.entries("tokens.json"):
            for runtime in RUNTIMES:
                with self.subTest(release.name, test=stored["test"], runtime=runtime):
                    words = ("build/hunts", f"--gtest_filter={stored['test']}")
                    output = self.output(1, release, *words, TWINRUN_REPLAY=stored["token"], TWINRUN_RUNTIME=runtime)
                    self.assert_same_failure(output, stored)

    def test_a_token_given_to_replay_repeats_its_failure(self) -> None:
        for release, stored in self.entries("tokens.json"):
            if stored.get("needs_gtest"):
                continue
            for runtime in RUNTIMES:
                with self.subTest(release.name, test=stored["test"], runtime=runtime):
                    variables = {"BODY": stored["test"], "TOKEN": stored["token"], "TWINRUN_RUNTIME": runtime}
                    output = self.output(0, release, "build/hunts", "--gtest_filter=Library.Replay", **variables)
                    self.assertIn(f"verdict: {stored['verdict']}\n", output)
                    self.assert_same_failure(output, stored)
