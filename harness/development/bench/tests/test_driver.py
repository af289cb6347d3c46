"""The driver, on made-up samples and stand-in programs. Nothing here is timed."""

import contextlib
import io
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

from driver import hold_connections, programs, sampling
from driver.chart import chart
from driver.figures import Figure, Figures, geometric_mean, highest, lowest
from driver.markdown import ROUND_TRIPS, cell, report
from driver.plan import WORKLOADS, Job
from driver.sampling import RunError, Sample
from driver.targets import CROWDED, REQUEST_SHAPED, SMALL, targets


def timed(times):
    """Figures from {(workload, contender, workers[, scale]): nanoseconds for an operation in each round}."""
    samples = {}
    for (name, *who), rounds in times.items():
        job = WORKLOADS[name].job(*who)
        samples[job] = [Sample(job.size, job.size * each, 0, 0) for each in rounds]
    return Figures(samples)


def target(figures, chosen, what):
    return next(found for found in targets(figures, chosen) if found.what == what)


def collect(names, run, rounds=2, absent=()):
    return sampling.collect([WORKLOADS[name] for name in names], absent, rounds, run, lambda message: None)


def agreeing(job):
    readings = dict.fromkeys(["held", "simulated", *ROUND_TRIPS], 1)
    return Sample(job.size, 1000, checksum=job.size, peak_bytes=4096, readings=readings)


class Arithmetic(unittest.TestCase):
    def test_a_ratio_is_taken_within_each_round(self):
        lead = timed({("yield", "p2", 1): [10, 20, 40], ("yield", "go", 1): [30, 100, 80]}).lead("yield", "go")
        self.assertEqual(cell(lead, "×"), "3.00× (2.00–5.00)")  # The medians' ratio would be 4.

    def test_p1_is_compared_by_the_operation_though_its_size_is_smaller(self):
        figures = timed({("spawn", "p2", 2): [100], ("spawn", "p1", 2): [30_000]})
        self.assertEqual(figures.lead("spawn", "p1", 2).median, 300)

    def test_speed_up_and_growth_point_the_right_way(self):
        figures = timed(
            {("primes", "p2", 1): [19], ("primes", "p2", 2): [10], ("tasks", "p2", 1): [4], ("tasks", "p2", 1, 10): [6]}
        )
        self.assertEqual(figures.speed_up("primes", "p2").median, 1.9)
        self.assertEqual(figures.growth("tasks", "p2").median, 1.5)

    def test_rates_and_bytes(self):
        figures = Figures({WORKLOADS["states"].job("oracle"): [Sample(500, 250_000_000, 0, 64_000)]})
        self.assertEqual(figures.per_second("states", "oracle").median, 2000)
        self.assertEqual(figures.bytes_each("states", "oracle").median, 128)

    def test_a_summary_needs_all_its_parts(self):
        parts = [Figure((1, 2)), Figure((4, 32))]
        self.assertEqual(cell(geometric_mean(parts)), "5.00 (2.00–8.00)")
        self.assertEqual([lowest(parts), highest(parts)], parts)
        for summary in (geometric_mean, lowest, highest):
            self.assertFalse(summary([*parts, Figure()]))


class Targets(unittest.TestCase):
    def test_a_good_mean_does_not_hide_one_bad_workload(self):
        chosen = SMALL + REQUEST_SHAPED
        times = {(name, who, 1): [each] for name in chosen for who, each in (("p2", 10), ("go", 40))}
        for bad in ("mutex", "http"):
            text = report(timed(times | {(bad, "go", 1): [12]}), chosen, [])
            self.assertIn("Go, 1 worker: geometric mean | 3.55× | ≥ 3×: met | ≥ 4×: **missed** |", text)
            self.assertIn("Go, 1 worker: the worst | 1.20× | ≥ 2×: **missed** |", text)

    def test_requests_are_held_to_tokio_and_to_a_second_worker(self):
        times = {("requests", "p2", 1): [170], ("requests", "p2", 2): [100], ("requests", "tokio", 2): [90]}
        text = report(timed(times), ["requests"], [])
        self.assertIn("| requests, 2 workers against 1 | 1.70× | ≥ 1.6×: met | ≥ 1.9×: **missed** |", text)
        self.assertIn("| requests against Tokio, 2 workers | 0.90× | ≥ 1×: **missed** |", text)

    def test_the_strategy_that_grows_most_decides_the_cost_of_a_step(self):
        times = {(name, "explore", 1, scale): [each] for name in CROWDED for scale, each in ((1, 10), (100, 15))}
        text = report(timed(times | {("shared-crowd-pos", "explore", 1, 100): [30]}), CROWDED, [])
        self.assertIn("the worst strategy | 3.00× | ≤ 4×: met | ≤ 2×: **missed** |", text)
        self.assertEqual([job.size for job in WORKLOADS["crowd-auto"].jobs(absent=())], [10, 1000])

    def test_auto_and_the_hunt_have_their_own_bounds(self):
        times = {("auto-pipeline", "explore", 1): [10], ("auto-pipeline", "shuttle", 1): [25]}
        times |= {("hunt", "hunt", 1): [17], ("hunt", "hunt", 2): [10]}
        text = report(timed(times), ["auto-pipeline", "hunt"], [])
        self.assertIn("| auto-pipeline against Shuttle's PCT | 2.50× | ≥ 2×: met | ≥ 4×: **missed** |", text)
        self.assertIn("| a hunt on 2 cores against 1 | 1.70× | ≥ 1.8×: **missed** |", text)

    def test_compact_stacks_are_judged_by_what_is_held_and_not_by_the_peak(self):
        sample = Sample(1000, 1, 0, 2_000_000, {"held": 700_000})
        text = report(Figures({WORKLOADS["park-compact"].job("p2"): [sample]}), ["park-compact"], [])
        self.assertIn("| 700 | 2,000 |", text)
        self.assertIn("page tables included | 700 B | ≤ 1024 B: met | ≤ 600 B: **missed** |", text)

    def test_a_skipped_peer_is_a_missed_target(self):
        text = report(timed({("pipeline", "explore", 1): [1]}), ["pipeline"], [])
        self.assertIn("| pipeline against Shuttle | – | ≥ 3×: **missed** | ≥ 5×: **missed** |", text)

    def test_memory_is_a_ceiling(self):
        figures = Figures({WORKLOADS["park"].job("p2"): [Sample(1000, 1, 0, 5_000_000)]})
        memory = target(figures, ["park"], "memory for each blocked task")
        self.assertEqual([memory.reaches(memory.must), memory.reaches(memory.aim)], [True, False])


class Sampling(unittest.TestCase):
    def test_rounds_are_interleaved_and_alternate(self):
        order = []
        collect(["pipeline", "increment-1"], lambda job: order.append(job) or agreeing(job))
        self.assertEqual([job.workload for job in order], (["pipeline"] * 2 + ["increment-1"] * 2) * 2)
        self.assertEqual([job.contender for job in order], ["explore", "shuttle"] * 2 + ["shuttle", "explore"] * 2)

    def test_agreement_leaves_no_fault_and_fills_the_report(self):
        results = collect(WORKLOADS, agreeing)
        self.assertEqual(results.faults, [])
        self.assertNotIn("| – | ≥", report(Figures(results.samples), list(WORKLOADS), []))

    def test_any_wrong_checksum_is_named_and_voids_its_workload_alone(self):
        for liar in WORKLOADS["mpmc"].jobs(absent=()):
            with self.subTest(liar):
                results = collect(["mpmc", "mutex"], lambda job, liar=liar: Sample(1, 1, 7 + (job == liar), 0))
                self.assertRegex("\n".join(results.faults), r"^The checksums of mpmc differ: .*8 from [\w.]+(;.*)?$")
                self.assertEqual({job.workload for job in results.samples}, {"mutex"})

    def test_a_checksum_must_not_change_between_rounds(self):
        checksums = iter([1, 2])
        results = collect(["states"], lambda job: Sample(1, 1, next(checksums), 0))
        self.assertEqual(results.faults, ["The checksums of states differ: 1 from oracle; 2 from oracle"])

    def test_a_job_that_fails_loses_its_earlier_rounds_and_the_rest_go_on(self):
        answers = [RunError("crashed"), Sample(1, 1, 0, 0)]
        shuttle = mock.Mock(side_effect=reversed(answers))
        results = collect(["pipeline"], lambda job: shuttle() if job.contender == "shuttle" else Sample(1, 1, 0, 0), 3)
        self.assertEqual(results.faults, ["crashed"])
        self.assertEqual({job.contender: len(rounds) for job, rounds in results.samples.items()}, {"explore": 3})


class Programs(unittest.TestCase):
    @staticmethod
    def run_python(code, contender="p2"):
        return sampling.run_program([sys.executable, "-c", f"import os, sys; {code}"], Job("yield", contender, 1, 9))

    def test_a_program_gets_its_job_and_its_memory_is_read(self):
        sample = self.run_python("held = b'x' * (200 << 20); print(sys.argv[3], sys.argv[2], 2**64 - 1)")
        self.assertEqual((sample.operations, sample.nanoseconds, sample.checksum), (9, 1, 2**64 - 1))
        self.assertGreater(sample.peak_bytes, 200 << 20)

    def test_readings_follow_the_checksum(self):
        sample = self.run_python("print('1 2 3 held=40 busy_p99=5')")
        self.assertEqual((sample.checksum, sample.readings), (3, {"held": 40, "busy_p99": 5}))

    def test_p1_gets_as_many_cpus_as_workers_and_no_seed(self):
        with mock.patch.dict("os.environ", TWINRUN_SEED="5"):
            sample = self.run_python("print(len(os.sched_getaffinity(0)), 1, os.getenv('TWINRUN_SEED', 0))", "p1")
        self.assertEqual((sample.operations, sample.checksum), (1, 0))

    def test_a_bad_ending_is_an_error(self):
        for code in (
            "print(1, 2, 3); sys.exit(3)",
            "print('1 2 many')",
            "print(0, 1, 1)",
            "print('1 2 3 held=')",
            "pass",
        ):
            with self.subTest(code), self.assertRaises(RunError):
                self.run_python(code)

    def test_a_program_that_hangs_is_ended(self):
        with mock.patch.object(sampling, "PATIENCE_SECONDS", 0), self.assertRaisesRegex(RunError, "stopped after 0 s"):
            self.run_python("import signal; signal.pause()")

    def test_a_program_that_is_killed_is_not_said_to_hang(self):
        with self.assertRaisesRegex(RunError, "status -9"):
            self.run_python("import signal; signal.raise_signal(signal.SIGKILL)")

    def test_a_missing_peer_is_named_and_skipped(self):
        with tempfile.TemporaryDirectory() as folder, mock.patch.dict("os.environ", PATH=folder):
            built = programs.build_peers(["go", "tokio"], Path(folder), lambda message: None)
        self.assertEqual(built.skipped, {"go": "`go` is not installed", "tokio": "`cargo` is not installed"})
        self.assertEqual(built.commands, {})

    def test_bad_usage_is_refused(self):
        run = Path(__file__).parents[1] / "run.py"
        for words, message in (
            ("yeild", "'yeild'"),
            ("auto-z*", "'auto-z*'"),
            ("--peers=java", "'java'"),
            ("--rounds=0", "at least 1"),
        ):
            done = subprocess.run(
                [sys.executable, run, "--build=.", words], capture_output=True, text=True, check=False
            )
            self.assertEqual(done.returncode, 2)
            self.assertIn(message, done.stderr)


ECHO_SERVER = """
import socket, sys, threading
def echo(stream):
    try:
        while message := stream.recv(64):
            stream.sendall(message)
    except ConnectionResetError:
        pass
listener, size = socket.create_server(("127.0.0.1", 0)), int(sys.argv[3])
print(listener.getsockname()[1], flush=True)
for _ in range(size):
    threading.Thread(target=echo, args=(listener.accept()[0],)).start()
print(size, 1, size - LOST)
"""


class Connections(unittest.TestCase):
    @staticmethod
    def hold(lost):
        server = [sys.executable, "-c", ECHO_SERVER.replace("LOST", str(lost))]
        output = io.StringIO()
        with (
            mock.patch.multiple(hold_connections, MOST_FOR_A_SERVER=10, IDLE_SECONDS=0, BUSY_TRIPS=10),
            mock.patch.object(sys, "argv", ["hold_connections.py", *server, "connections", "1", "25"]),
            contextlib.redirect_stdout(output),
        ):
            hold_connections.main()
        return output.getvalue()

    def test_all_are_held_though_they_do_not_divide_among_the_servers(self):
        self.assertRegex(self.hold(lost=0), r"^25 \d+ 25 held=\d+ busy_median=\d+ busy_p99=\d+ woken_median=\d+$")

    def test_one_lost_by_each_of_three_servers_is_an_error(self):
        with self.assertRaisesRegex(SystemExit, "only 22 of 25"):
            self.hold(lost=1)


class Chart(unittest.TestCase):
    def test_twice_as_fast_and_twice_as_slow_are_equal_bars_on_either_side(self):
        figures = timed({("yield", "p2", 1): [10], ("yield", "go", 1): [20], ("yield", "tokio", 1): [5]})
        *_, go, tokio = (
            box for box in ElementTree.fromstring(chart(figures, ["yield"])) if box.get("height") == "11.0"
        )
        self.assertEqual(go.get("width"), tokio.get("width"))
        self.assertEqual(float(tokio.get("x")) + float(tokio.get("width")), float(go.get("x")))
