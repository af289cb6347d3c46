"""The builder's operations: one method for each of docs/scenarios.md."""

from .blocks import Blocks
from .outline import Action
from .site import Site
from .values import Operand, Value, call_of, quoted


class Builder(Blocks):
    """Makes a `Scenario`. Each method adds a statement to the innermost open block, and gives its result.

    Methods are named as in the scenario language, with a `_` after a word that Python has taken.
    """

    def _operation(self, word: str, *operands: Operand, stem: str = "value") -> Action:
        self._operations.setdefault(word, Site.of_caller())
        return Action(self._outline, stem, call_of(word, operands))

    # Objects. One that is made outside any function is a constant.

    def channel(self, capacity: Operand) -> Action:
        return self._operation("channel", capacity, stem="channel")

    def mutex(self) -> Action:
        return self._operation("mutex", stem="mutex")

    def rwlock(self) -> Action:
        return self._operation("rwlock", stem="rwlock")

    def semaphore(self, permits: Operand) -> Action:
        return self._operation("semaphore", permits, stem="semaphore")

    def condvar(self) -> Action:
        return self._operation("condvar", stem="condvar")

    def atomic(self, value: Operand) -> Action:
        return self._operation("atomic", value, stem="atomic")

    # Channels.

    def send(self, channel: Operand, value: Operand) -> Action:
        return self._operation("send", channel, value)

    def recv(self, channel: Operand) -> Action:
        return self._operation("recv", channel)

    def try_send(self, channel: Operand, value: Operand) -> Action:
        return self._operation("try_send", channel, value)

    def try_recv(self, channel: Operand) -> Action:
        return self._operation("try_recv", channel)

    def close(self, channel: Operand) -> Action:
        return self._operation("close", channel)

    # Locks, semaphores and condition variables.

    def lock(self, lock: Operand) -> Action:
        return self._operation("lock", lock)

    def unlock(self, lock: Operand) -> Action:
        return self._operation("unlock", lock)

    def try_lock(self, lock: Operand) -> Action:
        return self._operation("try_lock", lock)

    def read_lock(self, lock: Operand) -> Action:
        return self._operation("read_lock", lock)

    def read_unlock(self, lock: Operand) -> Action:
        return self._operation("read_unlock", lock)

    def acquire(self, semaphore: Operand, permits: "Operand | None" = None) -> Action:
        """With no count, one permit."""
        return self._operation("acquire", semaphore, *(() if permits is None else (permits,)))

    def release(self, semaphore: Operand, permits: "Operand | None" = None) -> Action:
        """With no count, one permit."""
        return self._operation("release", semaphore, *(() if permits is None else (permits,)))

    def wait(self, condvar: Operand, mutex: Operand) -> Action:
        return self._operation("wait", condvar, mutex)

    def notify_one(self, condvar: Operand) -> Action:
        return self._operation("notify_one", condvar)

    def notify_all(self, condvar: Operand) -> Action:
        return self._operation("notify_all", condvar)

    # Atomics.

    def load(self, atomic: Operand) -> Action:
        return self._operation("load", atomic)

    def store(self, atomic: Operand, value: Operand) -> Action:
        return self._operation("store", atomic, value)

    def add(self, atomic: Operand, amount: Operand) -> Action:
        return self._operation("add", atomic, amount)

    def exchange(self, atomic: Operand, value: Operand) -> Action:
        return self._operation("exchange", atomic, value)

    def cas(self, atomic: Operand, old: Operand, new: Operand) -> Action:
        return self._operation("cas", atomic, old, new)

    # Tasks.

    def join(self, task: Operand) -> Action:
        return self._operation("join", task)

    def cancel(self, task: "Operand | None" = None) -> Action:
        """With no task, the function's innermost scope."""
        return self._operation("cancel", *(() if task is None else (task,)))

    def sleep(self, ms: Operand) -> Action:
        return self._operation("sleep", ms)

    def yield_(self) -> Action:
        return self._operation("yield")

    def choose(self, count: Operand) -> Action:
        return self._operation("choose", count)

    def print(self, *values: Operand) -> Action:
        return self._operation("print", *values)

    def assert_(self, condition: Operand, message: "Operand | None" = None) -> Action:
        return self._operation("assert", condition, *(() if message is None else (message,)))

    def panic(self, message: Operand) -> Action:
        return self._operation("panic", message)

    # Deadlines, the stack limit and data parallelism.

    def oversleep(self) -> Action:
        return self._operation("oversleep")

    def overflow(self) -> Action:
        return self._operation("overflow")

    def parallel_hash(self, count: Operand) -> Action:
        return self._operation("parallel_hash", count)

    # Roaming and effects.

    def roam(self, domain: Operand) -> Action:
        return self._operation("roam", domain)

    def domain(self) -> Action:
        return self._operation("domain")

    def self(self) -> Action:
        return self._operation("self", stem="task")

    def suspend(self) -> Action:
        return self._operation("suspend")

    def resume(self, task: Operand) -> Action:
        return self._operation("resume", task)

    def wake(self, task: Operand) -> Action:
        return self._operation("wake", task)

    def priority(self, level: Operand) -> Action:
        return self._operation("priority", level)

    def budget(self, units: Operand) -> Action:
        return self._operation("budget", units)

    def perform(self, effect: str, value: Operand) -> Action:
        return self._operation("perform", Value((quoted(effect),)), value)
