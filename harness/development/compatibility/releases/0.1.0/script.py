"""A user's script, as written against twinrun 0.1.0. It runs in a copy of this folder."""

from pathlib import Path

import twinrun

for runtime in ("p1", "p2"):
    ran = twinrun.run("scenarios/tour.twin", seed=1, runtime=runtime, max_steps=1000)
    assert ran.trace == Path("runs/tour.1.trace").read_text()
    assert ran.output == Path("runs/tour.1.txt").read_text().splitlines()
    assert twinrun.replay(twinrun.load_replay("replays/account.replay.json"), runtime=runtime).reproduced

queue = twinrun.load("scenarios/queue.twin")
assert twinrun.outcomes(queue).verdicts == {"pass"}
twinrun.check(queue, seeds=5, jobs=1).assert_ok()
assert twinrun.gate(queue, seeds=5, wave="v2", baseline="reports/red/report.json").ok
assert twinrun.fuzz(cases=2, seed=1, progress=False).cases == 2

found = twinrun.explore("scenarios/stuck.twin", runs=10, seed=1, strategy="random")
assert found.verdict == "deadlock"
assert found.replay is not None
found.replay.save("stuck.replay.json")
assert twinrun.replay("stuck.replay.json").verdict == "deadlock"
assert twinrun.explore(queue, property=lambda execution: execution.output == []).verdict == "panic"

b = twinrun.Builder("meals")
meals = b.let("meals", b.atomic(0))


@b.function
def dine(amount: twinrun.Value) -> None:
    b.add(meals, amount * 2)


with b.fn("main"):
    with b.scope(), b.for_(0, 3) as i:
        b.spawn(dine, i)
    b.print(b.load(meals))
assert twinrun.run(b.build(), seed=0).output == ["6"]

place = None
try:
    twinrun.parse("fn main() {\n  unknown()\n}")
except twinrun.ScenarioError as error:
    place = (error.line, error.column, bool(error.file), bool(error.message))
assert place == (2, 3, True, True)

limit = None
try:
    twinrun.run(queue, seed=0, max_tasks=1)
except twinrun.LimitExceeded as error:
    limit = error.limit
assert limit == "max_tasks"
