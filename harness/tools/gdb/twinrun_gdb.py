"""gdb commands that list twinrun's tasks and show their stacks, in a live process or a core file.

Load them with `source twinrun_gdb.py`, and see `help twinrun`. They change nothing in the program, and take
the layout of the library's records from the library itself, so it needs no debug information.
"""

import bisect
import contextlib
import json
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import gdb
import gdb.unwinder

WORD = 8
PAGE = 4096
# The most that a runtime keeps on a task's stack above the task's own frames.
RUNTIME_FRAMES = 4096
# `lea 128(%rsp), %rsp`, with which a switch on x86-64 steps back over the red zone.
STEP_BACK = bytes.fromhex("488da42480000000")
# The name of a part of a latch, a barrier or a wait for a signal. The group is that of the whole.
COMPOSITE = re.compile(r"(?:count of )?((?:latch|barrier|signal) ['(].*)", re.DOTALL)
LOST_STACKS = (
    "This core file lacks the tasks' stacks. gdb's own gcore leaves them out, because it stops at their guard pages. "
    'Use "twinrun gcore", or a core file that the kernel wrote.'
)


def read(address: int, size: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, size))


def number_at(address: int, size: int = WORD) -> int:
    return int.from_bytes(read(address, size), "little")


def text_at(address: int) -> str:
    return str(gdb.Value(address).cast(gdb.lookup_type("char").pointer()).string("utf-8", "replace"))


class Layout:
    """Where each field lies in its record."""

    def __init__(self) -> None:
        try:
            symbol = int(gdb.parse_and_eval("(unsigned long) &twinrun_debugger_layout"))
        except gdb.error:
            raise gdb.GdbError(
                "This program has no twinrun in it, or release 0.1.0, or its symbols were stripped."
            ) from None
        if not gdb.selected_inferior().threads():
            raise gdb.GdbError("The program is not running, and there is no core file.")
        address = number_at(symbol)
        self.values: dict[str, Any] = json.loads(text_at(address)) if address else {}

    def address(self, record: int, field: str) -> int:
        return record + int(self.values[field])

    def word(self, record: int, field: str, size: int = WORD) -> int:
        return number_at(self.address(record, field), size)

    def items(self, head: int, link: str) -> list[int]:
        """A thread may have been stopped while it changed the list, so a loop ends it."""
        found: dict[int, None] = {}
        item = number_at(head)
        while item and item not in found:
            found[item] = None
            item = self.word(item, link)
        return list(found)

    def place(self, location: int) -> str:
        line = self.word(location, "location.line", 4)
        return f"{Path(text_at(self.word(location, 'location.file'))).name}:{line}" if line else ""


@dataclass
class Task:
    layout: Layout
    record: int
    number: int
    run: int
    parent: "Task | None"

    def word(self, field: str) -> int:
        return self.layout.word(self.record, f"task.{field}")

    def name(self) -> str:
        spawned = self.layout.place(self.layout.address(self.record, "task.spawned"))
        return text_at(self.word("name")) or (f"task ({spawned})" if spawned else "task")

    def has_begun(self) -> bool:
        return self.word("stack_guard") != 0

    def is_set_aside(self) -> bool:
        """Such a stack cannot be read, or shows a debugger zeros."""
        if not self.layout.word(self.record, "task.has_compact_stack", 1) or not self.word("saved_context"):
            return False
        try:
            return number_at(self.word("saved_context")) == 0
        except gdb.MemoryError:
            return True

    def on_stack(self, threads: list[tuple[int, Any]]) -> tuple[int, Any]:
        """Its stack pointer, or 0 if it has no stack yet, and the thread that is on that stack, if any."""
        if not self.has_begun() or self.is_set_aside():
            return 0, None
        bottom, top = self.word("stack_guard"), self.word("stack_limit") + self.word("stack_size") + RUNTIME_FRAMES
        for pointer, thread in threads:
            if bottom <= pointer < top:
                return pointer, thread
        return self.word("saved_context") and number_at(self.word("saved_context")), None

    def holder(self, call: int, by_serial: "dict[int, Task]") -> str:
        """Who has the lock that the call is on, or nothing. The function that tells a report shows the lock's kind."""
        layout = self.layout
        if not (function := layout.word(call, "call.exclusive_holder")):
            return ""
        lock = layout.word(call, "call.object")
        is_rwlock = "RawRwLock" in gdb.execute(f"info symbol {function}", to_string=True)
        serial = layout.word(lock, "rwlock.writer") if is_rwlock else layout.word(lock, "mutex.word") >> 1
        if holder := by_serial.get(serial):
            return f"{holder.name()} ({holder.number})"
        if serial:
            return "a task that has ended"
        return "readers" if is_rwlock and not self.word("controller") else ""

    def state(self, has_thread: bool, by_serial: "dict[int, Task]") -> str:
        if not self.has_begun():
            return "has not started"
        if self.is_set_aside():
            return "has its stack set aside"
        call, layout = self.word("blocked"), self.layout
        if not call:
            return "is running" if has_thread else "is ready to run"
        op = layout.values["ops"][layout.word(call, "call.op", 1)]
        if self.word("controller"):
            text = f"is at {op}"
        elif op == "suspend" or self.word("wait") >= layout.values["open_wait"]:
            text = f"waits in {op}"
        else:
            return "is ready to run"
        target = layout.word(call, "call.object")
        if name := target and layout.word(target, "object.given_name"):
            label = text_at(number_at(name))
            whole = COMPOSITE.match(label)
            text = f"waits for {whole[1]}" if whole else f"{text} for {label}"
        if holder := self.holder(call, by_serial):
            text += f", held by {holder}"
        place = layout.place(layout.address(call, "call.where"))
        return f"{text}, at {place}" if place else text


def all_tasks() -> list[Task]:
    """Parents first."""
    layout = Layout()
    tasks: list[Task] = []
    runs = layout.items(layout.values["runs"], "run.next") if layout.values else []
    for run_number, run in enumerate(runs, 1):
        nodes: list[tuple[int, Task | None]] = [(layout.word(run, "run.tasks"), None)]
        while nodes:
            node, parent = nodes.pop()
            owner = layout.word(node, "node.owner")
            if parent and not owner:
                raise gdb.GdbError(LOST_STACKS)
            if owner and node == layout.address(owner, "task.root"):
                parent = Task(layout, owner, len(tasks) + 1, run_number, parent)
                tasks.append(parent)
            children = layout.items(layout.address(node, "node.children"), "node.next")
            nodes += [(child, parent) for child in reversed(children)]
    return tasks


class KeptSelection:
    """Selects the same thread and frame again afterwards."""

    def __enter__(self) -> None:
        self.thread, self.level = gdb.selected_thread(), gdb.selected_frame().level()

    def __exit__(self, *_: object) -> None:
        self.thread.switch()
        gdb.execute(f"select-frame {self.level}")


def frames(most: int) -> Iterator[Any]:
    frame = gdb.newest_frame()
    for _ in range(most):
        if frame is None:
            return
        yield frame
        frame = frame.older()


def stack_pointers() -> list[tuple[int, Any]]:
    """Where each thread is, and where it was if it has since entered a signal handler, which has a stack of its own."""
    found = []
    with KeptSelection():
        for thread in gdb.selected_inferior().threads():
            thread.switch()
            for frame in frames(32):
                if frame.newer() is None or frame.newer().type() == gdb.SIGTRAMP_FRAME:
                    found.append((int(frame.read_register("sp")), thread))
    return found


def saved_registers(context: int) -> dict[str, int]:
    """What Boost.Context keeps of a task that is switched out."""
    processor = gdb.selected_inferior().architecture().name()
    if "x86-64" in processor:
        names, start, size = ["r12", "r13", "r14", "r15", "rbx", "rbp", "rip"], 0x10, 0x48
    elif "aarch64" in processor:
        names, start, size = [*(f"x{number}" for number in range(19, 31)), "pc"], 0x40, 0xB0
    else:
        raise gdb.GdbError(f"twinrun cannot read a switched-out stack on {processor}.")
    registers = {name: number_at(context + start + WORD * index) for index, name in enumerate(names)}
    if "rip" not in registers:
        return {**registers, "sp": context + size}
    stepped_over = 128 if read(registers["rip"], len(STEP_BACK)) == STEP_BACK else 0
    return {**registers, "rsp": context + size + stepped_over}


@dataclass
class FrameId:
    sp: Any
    pc: Any


class TaskUnwinder(gdb.unwinder.Unwinder):  # type: ignore[misc]
    """Makes a task's frames the callers of the thread's newest one. A core file's registers cannot be set."""

    def __init__(self, registers: dict[str, int]) -> None:
        super().__init__("twinrun task")
        self.registers = registers
        self.newest = (int(gdb.newest_frame().read_register("sp")), gdb.newest_frame().pc())

    def __call__(self, frame: Any) -> Any:
        pointer, counter = frame.read_register("sp"), frame.read_register("pc")
        if (int(pointer), int(counter)) != self.newest:
            return None
        # gdb takes a caller whose frame lies below its callee's for a sign of a damaged stack.
        info = frame.create_unwind_info(FrameId(gdb.Value(WORD).cast(pointer.type), counter))
        for name, value in self.registers.items():
            info.add_saved_register(name, gdb.Value(value.to_bytes(WORD, "little"), frame.read_register(name).type))
        return info


def switched_out_backtrace(context: int, options: str) -> str:
    unwinder = TaskUnwinder(saved_registers(context))
    # These belong to the thread: its newest frame, and the calls that are inlined there.
    borrowed = next(frame.level() for frame in frames(256) if frame.type() != gdb.INLINE_FRAME) + 1
    gdb.unwinder.register_unwinder(None, unwinder, replace=True)
    try:
        text = str(gdb.execute(f"backtrace {options}", to_string=True))
    finally:
        gdb.frame_unwinders.remove(unwinder)
        gdb.invalidate_cached_frames()
    return text[max(0, text.find(f"\n#{borrowed} ") + 1) :]


class Twinrun(gdb.Command):  # type: ignore[misc]
    """Look at the tasks of a program that uses twinrun."""

    def __init__(self) -> None:
        super().__init__("twinrun", gdb.COMMAND_STACK, prefix=True)

    def invoke(self, argument: str, _from_tty: bool) -> None:
        if argument:
            raise gdb.GdbError(f'There is no command "twinrun {argument}". Try "help twinrun".')
        gdb.execute("help twinrun")


def by_serial_of(tasks: list[Task]) -> dict[int, Task]:
    return {task.word("serial"): task for task in tasks}


def describe(task: Task, threads: list[tuple[int, Any]], by_serial: dict[int, Task]) -> str:
    _, thread = task.on_stack(threads)
    try:
        state = task.state(thread is not None, by_serial)
    except gdb.MemoryError:
        state = "was changing its state"
    origin = f"in a scope of {task.parent.number}" if task.parent else f"first of run {task.run}"
    return f"{task.number:<4} {task.name()} {state} [{origin}{f', on thread {thread.num}' if thread else ''}]"


class Tasks(gdb.Command):  # type: ignore[misc]
    """List every task, with its number, what it is doing, and its thread if it has one.
    Usage: twinrun tasks"""

    def __init__(self) -> None:
        super().__init__("twinrun tasks", gdb.COMMAND_STACK)

    def invoke(self, _argument: str, _from_tty: bool) -> None:
        tasks, threads = all_tasks(), stack_pointers()
        by_serial = by_serial_of(tasks)
        for task in tasks:
            print(describe(task, threads, by_serial))
        if not tasks:
            print("No run is going on.")


class Backtrace(gdb.Command):  # type: ignore[misc]
    """Show the stack of the task with a number, of those with a name, or of all.
    Usage: twinrun bt NUMBER|NAME|all [OPTIONS]
    The options are those of `backtrace`, such as `-full`. Put a name that has spaces in quotes."""

    def __init__(self) -> None:
        super().__init__("twinrun bt", gdb.COMMAND_STACK)

    def invoke(self, argument: str, _from_tty: bool) -> None:
        if not argument.strip():
            raise gdb.GdbError("Usage: twinrun bt NUMBER|NAME|all [OPTIONS]")
        wanted, *options = gdb.string_to_argv(argument)
        tasks = all_tasks()
        chosen = [task for task in tasks if wanted in ("all", str(task.number))]
        chosen = chosen or [task for task in tasks if task.name() == wanted]
        if not chosen:
            raise gdb.GdbError(f'There is no task "{wanted}". "twinrun tasks" lists them.')
        threads, by_serial = stack_pointers(), by_serial_of(tasks)
        for task in chosen:
            print(describe(task, threads, by_serial))
            pointer, thread = task.on_stack(threads)
            with KeptSelection():
                if thread:
                    thread.switch()
                    gdb.execute(f"backtrace {' '.join(options)}")
                elif pointer:
                    print(switched_out_backtrace(pointer, " ".join(options)), end="")


def segments_of(core: BinaryIO) -> list[tuple[int, int, int]]:
    """The address, size and position of each stretch of memory in a 64-bit ELF file."""
    table, sections, count = struct.unpack("<32xQQ8xH", core.read(58))
    if count == 0xFFFF:  # Then the first section has the count.
        core.seek(sections + 44)
        count = int.from_bytes(core.read(4), "little")
    core.seek(table)
    headers = struct.iter_unpack("<I4xQQ8xQ16x", core.read(56 * count))
    return sorted((address, size, position) for kind, position, address, size in headers if kind == 1)


def copy_stack(pointer: int, core: BinaryIO, segments: list[tuple[int, int, int]]) -> None:
    """From the stack pointer up to the next stack's guard page, or to the end of the mapping."""
    start, size, position = segments[bisect.bisect(segments, (pointer + 1,)) - 1]
    # A function may keep its variables just below the stack pointer.
    page = max(start, (pointer - 128) // PAGE * PAGE)
    core.seek(position + page - start)
    with contextlib.suppress(gdb.MemoryError):
        for address in range(page, start + size, PAGE):
            core.write(read(address, PAGE))


class Gcore(gdb.Command):  # type: ignore[misc]
    """Write a core file as `gcore` does, and add the tasks' stacks, which that may leave out.
    Usage: twinrun gcore FILE"""

    def __init__(self) -> None:
        super().__init__("twinrun gcore", gdb.COMMAND_FILES, gdb.COMPLETE_FILENAME)

    def invoke(self, argument: str, _from_tty: bool) -> None:
        if not argument:
            raise gdb.GdbError("Usage: twinrun gcore FILE")
        tasks, threads = all_tasks(), stack_pointers()
        gdb.execute(f"generate-core-file {argument}")
        with Path(argument).expanduser().open("r+b") as core:
            segments = segments_of(core)
            for task in tasks:
                if pointer := task.on_stack(threads)[0]:
                    copy_stack(pointer, core, segments)
        print(f"Added the stacks of {len(tasks)} tasks.")


Twinrun()
Tasks()
Backtrace()
Gcore()
