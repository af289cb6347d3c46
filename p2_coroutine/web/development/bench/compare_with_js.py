"""Runs each workload on twinrun and on async functions by turns. Usage: compare_with_js.py BUILD_FOLDER"""

import gzip
import statistics
import subprocess
import sys
from pathlib import Path

ROUNDS = 5
COUNTS = {"yield": 500_000, "spawn": 100_000, "pingpong": 200_000}
HELD = 10_000


def measure(program: Path, workload: str, count: int) -> tuple[float, float]:
    """Gives the nanoseconds for each operation, and the resident bytes."""
    time, resident = subprocess.check_output(["node", program, workload, str(count)], text=True).split()
    return float(time), float(resident)


def main() -> None:
    build = Path(sys.argv[1])
    programs = (build / "web_bench.js", Path(__file__).with_name("workloads.mjs"))
    print("| Workload | twinrun | Async functions | twinrun's speed, and its range |\n|---|--:|--:|---|")
    for workload, count in COUNTS.items():
        rounds = [[measure(program, workload, count)[0] for program in programs] for _ in range(ROUNDS)]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        ratios = sorted(their_time / our_time for our_time, their_time in rounds)
        speed = f"{statistics.median(ratios):.3f}× ({ratios[0]:.3f} to {ratios[-1]:.3f})"
        print(f"| {workload} | {ours:,.0f} ns | {theirs:,.0f} ns | {speed} |")

    ours, theirs = ((measure(each, "hold", HELD)[1] - measure(each, "hold", 1)[1]) / HELD for each in programs)
    print(f"\nEach of {HELD:,} waiting tasks is {ours:,.0f} resident bytes, and each async function {theirs:,.0f}.")
    for name in ("smallest.wasm", "smallest.js"):
        content = (build / name).read_bytes()
        print(f"{name} has {len(content):,} bytes, or {len(gzip.compress(content)):,} with gzip.")


if __name__ == "__main__":
    main()
