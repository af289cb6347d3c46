"""Times `twinrun explore` from outside, on a scenario that passes.

Usage: time_hunt.py TWINRUN SCENARIO WORKLOAD JOBS RUNS

It prints what the other contenders do. The checksum is that of the finding, which must not depend on the jobs.
"""

import subprocess
import sys
import time
import zlib


def main() -> None:
    twinrun, scenario, _, jobs, runs = sys.argv[1:]
    command = [twinrun, "explore", scenario, "--runs", runs, "--jobs", jobs]
    start = time.perf_counter_ns()
    finding = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    print(runs, time.perf_counter_ns() - start, zlib.crc32(finding))


if __name__ == "__main__":
    main()
