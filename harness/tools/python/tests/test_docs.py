import re
from pathlib import Path

from samples import ROOT


def test_the_examples_run(cluster):
    """In order, in one namespace, as a reader would type them."""
    page = ROOT / "docs/python.md"
    text = page.read_text()
    Path("bank.twin").write_text(re.search(r"```twin\n(.*?)```", text, re.DOTALL)[1])
    names = {"__name__": "example", "scheduler_address": cluster.scheduler_address}
    examples = list(re.finditer(r"```python\n(.*?)```", text, re.DOTALL))
    assert len(examples) > 5
    for example in examples:
        exec(compile("\n" * text.count("\n", 0, example.start(1)) + example[1], page, "exec"), names)
    for name in [name for name in names if name.startswith("test_")]:
        names[name]()
