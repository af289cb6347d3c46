"""Holds idle loopback connections to echo servers that it starts, and times a few busy ones among them.

Usage: hold_connections.py SERVER... WORKLOAD WORKERS SIZE

A process has few descriptors, so the connections are spread over several servers, each with a process of clients.
It prints what the other contenders do. The checksum counts the connections that lasted to the end.
"""

import math
import multiprocessing
import resource
import socket
import statistics
import struct
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from multiprocessing.synchronize import Barrier
from pathlib import Path

MOST_FOR_A_SERVER = 10_000
BATCH = 100
WOKEN_SHARE = 0.01
IDLE_SECONDS = 3.0  # Long enough for compact stacks to be set aside.
BUSY_TRIPS = 20_000
MESSAGE = b"x" * 32


class Server:
    def __init__(self, command: Sequence[str], connections: int, cleanup: ExitStack) -> None:
        self.process = subprocess.Popen([*command, str(connections)], stdout=subprocess.PIPE, text=True)
        cleanup.enter_context(self.process)
        cleanup.callback(self.process.kill)
        assert self.process.stdout
        self.port = int(self.process.stdout.readline())
        self.connections = connections
        self.woken = math.ceil(connections * WOKEN_SHARE)

    def memory(self) -> int:
        """Resident bytes and page tables."""
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith(("VmRSS:", "VmPTE:")))

    def checksum(self) -> int:
        return int(self.process.communicate()[0].split()[2])


def await_echo(stream: socket.socket) -> None:
    if (reply := stream.recv(len(MESSAGE), socket.MSG_WAITALL)) != MESSAGE:
        raise ConnectionError(f"the echo was {reply!r}")


def round_trip(stream: socket.socket) -> int:
    """In nanoseconds."""
    start = time.perf_counter_ns()
    stream.sendall(MESSAGE)
    await_echo(stream)
    return time.perf_counter_ns() - start


def connect(port: int, count: int) -> list[socket.socket]:
    """Each has been echoed once. They go in batches, which spare the switches between processes and fit the backlog."""
    streams: list[socket.socket] = []
    while batch := [socket.socket() for _ in range(min(BATCH, count - len(streams)))]:
        for stream in batch:
            # Closing resets it. Or it would keep its port for a minute, and slow the next run.
            stream.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            stream.connect(("127.0.0.1", port))
            stream.sendall(MESSAGE)
        for stream in batch:
            await_echo(stream)
        streams += batch
    return streams


def hold(port: int, count: int, stages: Barrier) -> None:
    try:
        streams = connect(port, count)
    except OSError:
        stages.abort()
        raise
    stages.wait()  # All are connected.
    stages.wait()  # All is measured.
    for stream in streams:
        stream.close()


def take_readings(servers: Sequence[Server], stages: Barrier) -> dict[str, int]:
    busy = [stream for server in servers for stream in connect(server.port, 1)]
    woken = [stream for server in servers for stream in connect(server.port, server.woken)]
    stages.wait()
    time.sleep(IDLE_SECONDS)
    held = sum(server.memory() for server in servers)
    trips = sorted(round_trip(busy[trip % len(busy)]) for trip in range(BUSY_TRIPS))
    wakes = [round_trip(stream) for stream in woken]
    stages.wait()
    for stream in busy + woken:
        stream.close()
    return {
        "held": held,
        "busy_median": statistics.median_low(trips),
        "busy_p99": trips[len(trips) * 99 // 100],
        "woken_median": statistics.median_low(wakes),
    }


def main() -> None:
    *command, size_text = sys.argv[1:]
    size = int(size_text)
    _, most_descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_descriptors, most_descriptors))
    count = math.ceil(size / min(MOST_FOR_A_SERVER, most_descriptors // 2))
    start = time.perf_counter_ns()
    with ExitStack() as cleanup:
        servers = [Server(command, (size + index) // count, cleanup) for index in range(count)]
        at_rest = sum(server.memory() for server in servers)
        stages = multiprocessing.Barrier(count + 1)
        for server in servers:
            idle = server.connections - server.woken - 1
            multiprocessing.Process(target=hold, args=(server.port, idle, stages), daemon=True).start()
        readings = take_readings(servers, stages)
        checksum = sum(server.checksum() for server in servers)
    if checksum != size:
        sys.exit(f"only {checksum} of {size} connections lasted")
    readings["held"] -= at_rest
    print(size, time.perf_counter_ns() - start, checksum, *(f"{name}={value}" for name, value in readings.items()))


if __name__ == "__main__":
    main()
