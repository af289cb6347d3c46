"""Times bench_plain from outside, since its own clock is virtual under twinrun.

Usage: time_plain.py [TWINRUN] PROGRAM WORKLOAD WORKERS SIZE

It prints what the other contenders do. The checksum is 0, since the program checks its own result.
"""

import subprocess
import sys
import time

# ThreadSanitizer starts a process for each execution, so it makes fewer.
SLOWER_RERUNS = 200


def main() -> None:
    *twinrun, program, workload, _, size = sys.argv[1:]
    executions = int(size) if workload == "plain-short" else 1
    if twinrun:
        commands = [[*twinrun, "explore", "--runs", str(executions), "--", program, workload, size]]
    else:
        executions = max(executions // SLOWER_RERUNS, 1)
        commands = [[program, workload, size]] * executions
    start = time.perf_counter_ns()
    for command in commands:
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    # The other workloads do the same work at each size.
    operations = int(size) if workload == "plain-accesses" else executions
    print(operations, time.perf_counter_ns() - start, 0)


if __name__ == "__main__":
    main()
