"""Properties written in Python."""

import json
from collections.abc import Callable

from . import _records
from ._engine import Judge
from ._trace import Execution

#: Holds if it gives True or None. Fails if it gives False or raises AssertionError.
Property = Callable[[Execution], bool | None]


def _objection(holds: Property, execution: Execution) -> str | None:
    name = getattr(holds, "__name__", "<lambda>")
    failed = "the property does not hold" if name == "<lambda>" else f"the property {name} does not hold"
    try:
        answer = holds(execution)
    except AssertionError as error:
        return f"{failed}: {error}".encode(errors="backslashreplace").decode() if str(error) else failed
    if answer not in (None, True, False):
        raise TypeError(f"a property must give True, False or None, not {type(answer).__name__}")
    return None if answer is None or answer else failed


def judge_of(holds: Property | None) -> Judge | None:
    if holds is None:
        return None
    if not callable(holds):
        raise TypeError(f"property must be a function, not {type(holds).__name__}")

    def judge(execution: str, shrinking: bool) -> str | None:
        try:
            return _objection(holds, _records.decode(Execution, json.loads(execution)))
        except Exception:
            # Shrinking cuts statements out, so the property may meet an output that it was never written for.
            if shrinking:
                return None
            raise

    return judge
