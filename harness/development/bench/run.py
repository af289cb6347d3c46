#!/usr/bin/env python3
"""Measures twinrun beside its peers, and writes bench.md and bench.svg. See docs/benchmarks.md."""

import argparse
import fnmatch
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from driver import machine, programs, sampling
from driver.chart import chart
from driver.figures import Figures
from driver.markdown import report
from driver.plan import PEERS, TITLES, WORKLOADS

RIVALS = (*PEERS, "p1")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "workloads",
        nargs="*",
        metavar="WORKLOAD",
        help=f"a name or a pattern such as 'auto-*'; default: all of {', '.join(WORKLOADS)}",
    )
    parser.add_argument("--peers", default=",".join(RIVALS), metavar="LIST", help="none, or some of %(default)s")
    parser.add_argument("--rounds", type=int, default=5, metavar="N", help="default: %(default)s")
    parser.add_argument("--build", type=Path, required=True, metavar="DIR", help="a configured build of twinrun")
    parser.add_argument("--peer-build", type=Path, metavar="DIR", help="for the peers' programs; default: BUILD/peers")
    parser.add_argument("--out", type=Path, metavar="DIR", help="for the table and the chart; default: BUILD/bench")
    options = parser.parse_intermixed_args(arguments)

    options.peers = [] if options.peers == "none" else options.peers.split(",")
    options.workloads = [name for word in options.workloads for name in fnmatch.filter(WORKLOADS, word) or [word]]
    for kind, given, known in (("workload", options.workloads, WORKLOADS), ("peer", options.peers, RIVALS)):
        if unknown := [name for name in given if name not in known]:
            parser.error(f"no {kind} is called '{unknown[0]}'; there are {', '.join(known)}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not (options.build / "CMakeCache.txt").is_file():
        parser.error(f"{options.build} is not a configured build; try `cmake --preset release`")
    return options


def main(arguments: Sequence[str]) -> int:
    options = parse(arguments)
    chosen = [name for name in WORKLOADS if name in options.workloads or not options.workloads]
    workloads = [WORKLOADS[name] for name in chosen]
    out = options.out or options.build / "bench"
    out.mkdir(parents=True, exist_ok=True)
    load = os.getloadavg()[0]

    unwanted = set(RIVALS) - set(options.peers)
    contenders = {contender for workload in workloads for contender in workload.contenders} - unwanted
    peers = programs.build_peers(contenders, (options.peer_build or options.build / "peers").resolve(), say)
    commands = programs.build_ours(contenders, options.build, say) | peers.commands
    results = sampling.collect(
        workloads,
        unwanted | set(peers.skipped),
        options.rounds,
        lambda job: sampling.run_program(programs.command_for(job, commands), job),
        say,
    )

    versions = [f"{TITLES[peer]} {version}" for peer, version in peers.versions.items()]
    notes = [
        f"Hardware: {machine.hardware()}. The load average was {load:.1f} at the start.",
        f"Software: {', '.join([machine.toolchain(options.build), *versions])}.",
        f"Interleaved rounds: {options.rounds}. A figure is their median, with the least and the greatest in brackets.",
        *(f"**Skipped:** {TITLES[peer]}, since {reason}." for peer, reason in peers.skipped.items()),
        *(f"**Fault:** {fault}." for fault in results.faults),
    ]
    figures = Figures(results.samples)
    text = report(figures, chosen, notes)
    print(text, end="")
    (out / "bench.md").write_text(text, encoding="utf-8")
    (out / "bench.svg").write_text(chart(figures, chosen), encoding="utf-8")
    say(f"wrote {out / 'bench.md'} and {out / 'bench.svg'}")
    return 1 if results.faults else 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except (programs.BuildError, OSError) as error:
        say(str(error))
        sys.exit(4)
