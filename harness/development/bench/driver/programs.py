"""Builds each contender's program."""

import shutil
import subprocess
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

from .plan import PEERS, TITLES

SOURCES = Path(__file__).resolve().parents[1] / "peers"
OURS = {
    "p2": ("bench_runtime", "p2"),
    "p1": ("bench_runtime", "p1"),
    "seeded-p2": ("bench_runtime", "seeded-p2"),
    "seeded-p1": ("bench_runtime", "seeded-p1"),
    "explore": ("bench_search",),
    "checker": ("bench_oracle", "checker"),
    "oracle": ("bench_oracle", "oracle"),
}


class BuildError(Exception):
    pass


@dataclass
class Peers:
    commands: dict[str, list[str]] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)  # Each peer that is missing, and why.


def call(*command: str | Path, folder: Path | None = None) -> str:
    try:
        done = subprocess.run(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
        )
    except FileNotFoundError:
        raise BuildError(f"`{command[0]}` is not installed") from None
    if done.returncode != 0:
        raise BuildError(f"`{' '.join(map(str, command[:2]))}` failed\n{done.stdout}")
    return done.stdout.strip()


def cached(build: Path, key: str) -> str:
    """A value from a build folder's CMake cache."""
    lines = (build / "CMakeCache.txt").read_text().splitlines()
    return next((line.partition("=")[2] for line in lines if line.startswith(f"{key}:")), "")


def build_go(name: str, out: Path) -> tuple[Path, str]:
    call("go", "build", "-buildvcs=false", "-o", out / "bench_go", folder=SOURCES / name)
    return out / "bench_go", call("go", "env", "GOVERSION").removeprefix("go")


def build_fiber(name: str, out: Path) -> tuple[Path, str]:
    call("cmake", "-S", SOURCES / name, "-B", out, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release")
    call("cmake", "--build", out)
    return out / "bench_fiber", (out / "version.txt").read_text()


def build_crate(name: str, out: Path) -> tuple[Path, str]:
    # In a copy, since Cargo writes its lock file beside the manifest.
    shutil.copytree(SOURCES / name, out, dirs_exist_ok=True)
    call("cargo", "build", "--release", "--target-dir", "target", folder=out)
    return out / "target/release" / f"bench_{name}", call("cargo", "pkgid", name, folder=out).rpartition("@")[2]


BUILDERS: dict[str, Callable[[str, Path], tuple[Path, str]]] = {
    "go": build_go,
    "fiber": build_fiber,
    "tokio": build_crate,
    "shuttle": build_crate,
}


def build_peers(contenders: Collection[str], out: Path, say: Callable[[str], None]) -> Peers:
    """A peer that cannot be built is skipped."""
    peers = Peers()
    for name in (peer for peer in PEERS if peer in contenders):
        say(f"building the program for {TITLES[name]}")
        try:
            program, peers.versions[name] = BUILDERS[name](name, out / name)
            peers.commands[name] = [str(program)]
        except BuildError as error:
            say(f"skipping {TITLES[name]}: {error}")
            peers.skipped[name] = str(error).splitlines()[0]
    return peers


def build_ours(contenders: Collection[str], build: Path, say: Callable[[str], None]) -> dict[str, list[str]]:
    wanted = {name: words for name, words in OURS.items() if name in contenders}
    targets = sorted({words[0] for words in wanted.values()})
    say(f"building {', '.join(targets)}")
    call("cmake", "--build", build, "--target", *targets)
    return {name: [str(build / "bin" / words[0]), *words[1:]] for name, words in wanted.items()}
