import inspect
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import ROOT

import twinrun


def test_every_kind_of_statement_prints_as_it_would_be_written():
    b = twinrun.Builder("all")
    jobs = b.let("jobs", b.channel(1))
    lock = b.mutex()
    limit = b.let("limit", 3)

    @b.function
    def double(n):
        return n * 2

    with b.fn("count", "n") as count:
        (n,) = count.parameters
        with b.if_(n > 0):
            count(n - 1)
        with b.elif_((n == 0) & ~(n < limit) | 0):
            b.return_()
        with b.else_():
            b.call("later")
    with b.fn("later"):
        b.print('a "b"\n\\', b.name("limit"), b.closed, True)
    with b.fn("main"):
        total = b.assign("total", 0)
        with b.for_(0, limit) as i, b.loop():
            b.assign(total, total + i)
            with b.if_(total):
                b.break_()
            b.continue_()
        with b.catch(b.scope()) as ended, b.shield(), b.with_(lock):
            task = b.spawn(count, 2)
            b.cancel(task)
            b.cancel()
            b.assign("got", b.catch(b.join(task)))
        with b.timeout(5), b.handle("log", double), b.serve("ask", "double"):
            b.print(ended, b.perform("log", -1))
        with b.select():
            with b.on_recv(jobs, "job") as job:
                b.assert_(job != b.closed, "open")
            with b.on_send(jobs, 1):
                pass
            with b.after(1):
                pass
            with b.default():
                pass
    b.expect("pass", "panic")
    b.expect_output("a", "b")
    b.expect_output()

    expected = twinrun.parse(r"""
        let jobs = channel(1)
        let mutex1 = mutex()
        let limit = 3
        fn double(n) { return n * 2 }
        fn count(n) { if n > 0 { count(n - 1) } else if n == 0 and not n < limit or 0 { return } else { later() } }
        fn later() { print("a \"b\"\n\\", limit, closed, 1) }
        fn main() {
          total = 0
          for i1 in 0..limit { loop { total = total + i1; if total { break }; continue } }
          ending1 = catch scope { shield { with(mutex1) {
            task1 = spawn count(2); cancel(task1); cancel(); got = catch join(task1)
          } } }
          timeout(5) { handle("log", double) { serve("ask", double) {
            value1 = perform("log", -1); print(ending1, value1)
          } } }
          select { job = recv(jobs) { assert(job != closed, "open") }; send(jobs, 1) { }; after(1) { }; default { } }
        }
        expect pass, panic
        expect output "a", "b"
        expect output
    """)
    assert str(b) == expected.formatted()
    assert b.build().file == "all.twin"


def operations():
    """From the parser's own table, so that a new operation fails this test until the builder has it."""
    table = (ROOT / "oracle/src/language/vocabulary.cpp").read_text()
    found = re.findall(r'\{"(\w+)", (\d), \w+, "', table)
    assert len(found) > 40
    return [(name, int(fewest)) for name, fewest in found if name != "perform"]


def test_every_operation_has_its_method():
    for name, fewest in operations():
        b = twinrun.Builder()
        with b.fn("main"), b.scope():
            (getattr(b, name, None) or getattr(b, f"{name}_"))(*range(fewest))
        assert f" {name}({', '.join(map(str, range(fewest)))}) " in str(b)


def test_permits_are_counted():
    b = twinrun.Builder()
    with b.fn("main"):
        permits = b.semaphore(1)
        b.release(permits, 2)
        b.acquire(permits, 3)
        b.acquire(permits, 0)
        b.print("all taken")
        b.acquire(permits)
    ended = twinrun.run(b.build())
    assert (ended.verdict, ended.output) == ("deadlock", ["all taken"])


def test_a_result_that_is_used_again_keeps_its_own_variable():
    b = twinrun.Builder()
    with b.fn("main"):
        b.assign("value1", 5)
        first = b.add(b.atomic(7), 1)
        copy = b.assign("copy", first)
        b.assign(copy, 0)
        b.print(first, copy, b.name("value1"))
    assert twinrun.run(b.build()).output == ["7 0 5"]


def wrapped(number):
    return (number + 2**63) % 2**64 - 2**63


BINARY = {
    "+": (lambda x, y: x + y, lambda x, y: wrapped(x + y)),
    "-": (lambda x, y: x - y, lambda x, y: wrapped(x - y)),
    "*": (lambda x, y: x * y, lambda x, y: wrapped(x * y)),
    "//": (lambda x, y: x // 2 - y, lambda x, y: wrapped(abs(x) // 2 * (1 if x > 0 else -1) - y)),
    "%": (lambda x, y: y * (x % 3), lambda x, y: wrapped(y * (abs(x) % 3) * (1 if x > 0 else -1))),
    "<": (lambda x, y: x < y, lambda x, y: int(x < y)),
    ">=": (lambda x, y: x >= y, lambda x, y: int(x >= y)),
    "==": (lambda x, y: x == y, lambda x, y: int(x == y)),
    "and": (lambda x, y: x & y, lambda x, y: int(bool(x and y))),
    "or": (lambda x, y: x | y, lambda x, y: int(bool(x or y))),
    "not": (lambda x, y: ~x + y, lambda x, y: wrapped(int(not x) + y)),
    "negate": (lambda x, y: -x * y, lambda x, y: wrapped(-x * y)),
    "reflected": (lambda x, y: -3 - x * (4 + y), lambda x, y: wrapped(-3 - x * (4 + y))),
}
TREES = st.recursive(
    st.integers(-3, 3) | st.just(-(2**63)),
    lambda inner: st.tuples(st.sampled_from(list(BINARY)), inner, inner),
    max_leaves=8,
)


@given(TREES)
def test_an_expression_groups_as_it_did_in_python(tree):
    def evaluate(node, side, leaf):
        if isinstance(node, int):
            return leaf(node)
        return BINARY[node[0]][side](evaluate(node[1], side, leaf), evaluate(node[2], side, leaf))

    b = twinrun.Builder()
    with b.fn("main"):
        names = (f"x{index}" for index in range(100))
        b.print(evaluate(tree, 0, lambda number: b.assign(next(names), number)))
    assert twinrun.run(b.build(), seed=0).output == [str(evaluate(tree, 1, int))]


MISTAKES = {}


def mistake(words):
    return lambda function: MISTAKES.setdefault(function.__name__, (function, words))


@mistake("'spawn' must stand in a 'scope'")
def spawn_with_no_scope(b):
    with b.fn("main"):
        b.yield_()
        b.spawn("main")  # here


@mistake("takes 1 argument, not 2")
def too_many_arguments(b):
    @b.function
    def one(x):
        pass

    with b.fn("main"):
        one(1, 2)  # here


@mistake("did you mean 'main'")
def misspelt_function(b):
    with b.fn("main"):
        b.call("mian")  # here


@mistake("b.if_")
def python_if(b):
    with b.fn("main"):
        if b.choose(2) == 1:  # here
            pass


@mistake("b.for_")
def python_range(b):
    with b.fn("main"):
        range(b.choose(2))  # here


@mistake("b.print")
def python_format(b):
    with b.fn("main"):
        b.print(f"got {b.choose(2)}")  # here


@mistake("another function")
def value_of_another_function(b):
    with b.fn("other"):
        local = b.choose(2)
    with b.fn("main"):
        b.print(local + 1)  # here


@mistake("another Builder")
def value_of_another_builder(b):
    with b.fn("main"):
        b.lock(twinrun.Builder().mutex())  # here


@mistake("needs a 'with'")
def block_with_no_with(b):
    with b.fn("main"):
        b.scope()  # here


@mistake("b.with_")
def python_with_on_a_lock(b):
    with b.fn("main"), b.mutex():  # here
        pass


@mistake("right after an if_")
def operation_in_elif(b):
    with b.fn("main"):
        with b.if_(1):
            pass
        with b.elif_(b.choose(2)):  # here
            pass


@mistake("directly in a select")
def statement_in_select(b):
    with b.fn("main"), b.select():
        b.yield_()  # here


@mistake("not float")
def fractional_duration(b):
    with b.fn("main"):
        b.sleep(0.5)  # here


@mistake("64 bits")
def huge_integer(b):
    b.atomic(2**63)  # here


@mistake("is not a name")
def text_as_a_name(b):
    b.let("x = 1; let y", 2)  # here


@mistake("declared twice")
def two_mains(b):
    with b.fn("main"):
        pass
    with b.fn("main"):  # here
        pass


@mistake("constant cannot be assigned")
def assignment_to_a_constant(b):
    cell = b.atomic(0)
    with b.fn("main"):
        b.assign(cell, 1)  # here


@mistake("taken this operation's place")
def replaced_operation(b):
    with b.fn("suspend"):
        pass
    with b.fn("main"):
        b.suspend()  # here


@mistake("expected 'pass'")
def unknown_verdict(b):
    with b.fn("main"):
        pass
    b.expect("dedlock")  # here


def build(write):
    b = twinrun.Builder()
    write(b)
    return b.build()


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_reported_at_the_python_line_that_made_it(name):
    write, words = MISTAKES[name]
    lines, first = inspect.getsourcelines(write)
    (here,) = [first + at for at, line in enumerate(lines) if line.endswith("# here\n")]
    with pytest.raises(twinrun.BuilderError, match=re.escape(words)) as caught:
        build(write)
    assert (caught.value.file, caught.value.line) == (__file__, here)
    assert str(caught.value).endswith("# here")


def test_a_limit_is_reported_at_the_python_line_too():
    b = twinrun.Builder()
    with b.fn("main"):
        b.print(sum([b.assign("one", 1)] * 2000))
    with pytest.raises(twinrun.LimitExceeded, match=r"test_builder\.py:\d+: more than 500"):
        b.build()
    assert twinrun.run(b.build(max_expression=5000)).output == ["2000"]
