from pathlib import Path

import twinrun

ROOT = Path(__file__).resolve().parents[4]

HELLO = twinrun.parse('fn main() { print("héllo", 1 + 2) }\n', "hello.twin")
BANK = twinrun.parse(
    """let a = mutex()
let b = mutex()
fn pay() { with(a) { with(b) { print("<b>paid</b>") } } }
fn refund() { print("<script>"); with(b) { with(a) { } } }
fn main() { scope { spawn pay(); spawn refund() } }
""",
    "bank.twin",
)
COUNTER = twinrun.parse(
    """let count = atomic(0)
fn bump() { seen = load(count); yield(); store(count, seen + 1) }
fn main() {
  scope { spawn bump(); spawn bump() }
  total = load(count)
  print(total)
}
""",
    "counter.twin",
)
MIXED = twinrun.parse(
    """let c = channel(0)
fn offer(v) { timeout(5) { send(c, v) } }
fn main() {
  scope {
    spawn offer("a \\"b\\"\\n"); t = spawn offer(2)
    select { v = recv(c) { print(v) }; after(1) { cancel(t) } }
    n = choose(3)
  }
}
""",
    "mixed.twin",
)
SLEEPER = twinrun.parse("fn main() { sleep(1000000000) }", "sleeper.twin")
