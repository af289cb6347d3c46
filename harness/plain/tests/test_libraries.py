"""Ordinary uses of real libraries, as the system's packages have them. Faults are planted only in scratch copies."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

from support import TWINRUN, CommandTest

SOURCES = Path(__file__).parent / "libraries"
HEADERS = Path("/usr/include")
RUNS = "500"


class LibraryTest(CommandTest):
    program: Path

    def build(self, name: str, *flags: str) -> None:
        self.program = self.folder / name
        self.out(0, "c++", "-std=c++20", SOURCES / f"{name}.cpp", "-o", self.program, *flags)

    def edit_copy(self, header: str, old: str, new: str) -> None:
        """The copy is used by a build with `-isystem edited`."""
        copy = self.folder / "edited" / header
        text = (copy if copy.exists() else HEADERS / header).read_text()
        self.assertIn(old, text)
        self.write(f"edited/{header}", text.replace(old, new))

    def assert_pass(self, *cases: str, flags: tuple[str, ...] = ()) -> None:
        for case in cases:
            with self.subTest(case):
                self.out(0, "explore", "--runs", RUNS, *flags, "--", self.program, case)

    def assert_found(self, case: str, *texts: str, flags: tuple[str, ...] = ()) -> None:
        with self.subTest(case):
            report = self.out(1, "explore", *flags, "--", self.program, case)
            for text in texts:
                self.assertIn(text, report)

    def suppressing(self, *patterns: str) -> tuple[str, ...]:
        return ("--suppressions", str(self.write("known.supp", "".join(f"race:{each}\n" for each in patterns))))


class BoostLockfree(LibraryTest):
    def test_as_it_is(self) -> None:
        self.build("lockfree", "-O1")
        self.assert_pass("spsc_queue")
        # These races are true, and by design: a thread reads a node that another may be recycling with plain stores,
        # and a tag then tells it to throw away what it read.
        cases = ("queue", "bounded_queue", "stack", "bounded_stack")
        for case in cases:
            self.assert_found(case, "race: ", "boost/lockfree/", "lockfree.cpp:")
        self.assert_pass(*cases, flags=self.suppressing("boost/lockfree/queue.hpp", "boost/lockfree/stack.hpp"))

    def test_planted_faults(self) -> None:
        publish = "write_index_.store(next, memory_order_"
        self.edit_copy("boost/lockfree/spsc_queue.hpp", publish + "release)", publish + "relaxed)")
        self.edit_copy("boost/lockfree/stack.hpp", "old_tos.get_next_tag()", "old_tos.get_tag()")
        self.build("lockfree", "-O1", "-isystem", "edited")
        self.assert_found("spsc_queue", "race: ", "spsc_queue.hpp:")
        # The ABA problem, which shows even though the stack's races are suppressed.
        self.assert_found("stack", flags=self.suppressing("boost/lockfree/stack.hpp"))


class Moodycamel(LibraryTest):
    def test_as_it_is(self) -> None:
        self.build("moodycamel", "-O1")
        self.assert_pass("concurrent", "tokens_and_bulk", "blocking")
        self.assert_pass("reader_writer", "blocking_reader_writer", "circular_buffer")
        # True: see the next test.
        self.assert_found("small_blocks", "race: ", "concurrentqueue.h:")
        self.assert_pass("small_blocks", "blocking_with_timeout", flags=self.suppressing("concurrentqueue.h"))

    def test_two_stronger_orders_end_its_races_and_a_lost_fence_makes_one(self) -> None:
        for folder in ("concurrentqueue", "readerwriterqueue"):
            shutil.copytree(HEADERS / folder, self.folder / "edited" / folder)
        queue = "concurrentqueue/concurrentqueue.h"
        # The consumer that empties a block gives it away, without having acquired what the others did in it.
        for count in ("1", "count"):
            emptied = f"elementsCompletelyDequeued.fetch_add({count}, std::memory_order_"
            self.edit_copy(queue, emptied + "release)", emptied + "acq_rel)")
        # After this fails, the block that it found is used, though its construction was not acquired.
        taken = "freeListHead.compare_exchange_strong(head, next, std::memory_order_acquire, std::memory_order_"
        self.edit_copy(queue, taken + "relaxed)", taken + "acquire)")
        self.edit_copy("readerwriterqueue/readerwriterqueue.h", "\tfence(memory_order_release);", "")
        self.build("moodycamel", "-O1", "-isystem", "edited")
        self.assert_pass("small_blocks", "blocking_with_timeout")
        self.assert_found("reader_writer", "race: ")


class Spdlog(LibraryTest):
    def test_as_a_shared_library_that_is_not_instrumented(self) -> None:
        self.build("spdlog", "-DSPDLOG_COMPILED_LIB", "-DSPDLOG_SHARED_LIB", "-lspdlog", "-lfmt")
        self.assert_pass("async", "overrun", "console", "periodic_flush")
        self.assert_found("sink_with_no_lock", "race: ", "sink_it_", "libspdlog.so")


class Asio(LibraryTest):
    def test_as_it_is(self) -> None:
        self.build("asio")
        self.assert_pass("thread_pool", "strand", "timers", "post_from_outside", "socket_pair")
        self.assert_found("forgotten_strand", "race: ", "++count")


class Descriptors(LibraryTest):
    def test_a_thread_may_wait_only_for_those_that_the_program_feeds(self) -> None:
        self.build("descriptors")
        self.assert_pass("pipe_to_its_end", "poll_and_select", "periodic_timer")
        self.assert_found("stolen_wakeup", "deadlock", "epoll_wait(")
        self.assertIn("calls epoll_wait at", self.err(3, "explore", "--", self.program, "foreign_socket"))


class CMakeProject(LibraryTest):
    """It has a shared library of its own, and plain GoogleTest cases that are run as a whole program."""

    def check(self, optimisation: str) -> None:
        compilers = {"CXX": f"{TWINRUN} c++", "CC": f"{TWINRUN} cc", "CXXFLAGS": optimisation}
        for words in (["-G", "Ninja", "-S", str(SOURCES / "ledger"), "-B", "."], ["--build", "."]):
            subprocess.run(
                ["cmake", *words], cwd=self.folder, env=os.environ | compilers, check=True, stdout=subprocess.DEVNULL
            )
        self.program = self.folder / "ledger_test"
        self.finish(self.start("--gtest_filter=Sound.*", program=self.program), 0)
        self.assert_pass("--gtest_filter=Sound.*")
        self.assert_found("--gtest_filter=*ChecksAndThenActs", "panic: ", "exited with status 1", "ledger.cpp:")
        self.assert_found("--gtest_filter=*CountsWithNoLock", "race: ", "count_accounts", "ledger.cpp:")

    def test_unoptimised(self) -> None:
        self.check("-O0")

    def test_optimised(self) -> None:
        self.check("-O2")


if __name__ == "__main__":
    unittest.main()
