"""The sample, what is set aside from it, and the results so far."""

import hashlib
import json
import tomllib
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from .derive import Mutant
from .trial import Result

KINDS = ("equivalent", "speed")
TARGET = 0.95


def sample_of(mutants: Iterable[Mutant], seed: str, size: int) -> list[Mutant]:
    """Whether a mutant comes before another depends on their names alone, so an edit hardly changes a sample."""
    return sorted(mutants, key=lambda mutant: hashlib.sha256(f"{seed} {mutant.name}".encode()).digest())[:size]


def read_set_aside(path: Path) -> dict[str, str]:
    """Gives the kind of each mutant by its name."""
    kinds: dict[str, str] = {}
    for kind, files in tomllib.loads(path.read_text(encoding="utf-8-sig")).items():
        for file, reasons in files.items():
            if kind not in KINDS or not all(reasons.values()):
                raise ValueError(f"{path}: each mutant of [{kind}.{file}] needs a reason, and one of {KINDS}")
            kinds |= {f"{file}: {change}": kind for change in reasons}
    return kinds


class Ledger:
    """Each result is written as it comes, so that an interrupted run goes on where it stopped."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.results: dict[str, Result] = {}
        if path.exists():
            self.results = {name: Result(**result) for name, result in json.loads(path.read_bytes()).items()}

    def add(self, name: str, result: Result) -> None:
        self.results[name] = result
        draft = self._path.with_suffix(".draft")
        draft.write_text(json.dumps({name: asdict(result) for name, result in self.results.items()}, indent=1))
        draft.replace(self._path)


def summarise(sample: list[Mutant], results: dict[str, Result], set_aside: dict[str, str]) -> tuple[str, bool]:
    """Gives the text, and whether the target was reached with no wrong label."""
    fates: Counter[str] = Counter()
    lines = []
    for mutant in sorted(sample, key=lambda mutant: (mutant.path, mutant.line)):
        result, label = results.get(mutant.name), set_aside.get(mutant.name)
        fate = "caught" if result and result.fate == "caught" else label or results[mutant.name].fate
        fates[fate] += 1
        place = f"{mutant.path}:{mutant.line}: {mutant.change}"
        if result and fate == "caught" and label:
            fates["mislabelled"] += 1
            lines.append(f"mislabelled  {place} ({result.detail})")
        elif result and fate in ("survived", "undecided"):
            lines.append(f"{fate:<11}  {place}" + (f" ({result.detail})" if result.detail else ""))
    counted = fates["caught"] + fates["survived"] + fates["undecided"]
    share = fates["caught"] / counted if counted else 0
    lines.append(
        f"The quick gate caught {fates['caught']} of {counted} mutants that can change behaviour ({share:.1%}). "
        f"Set aside: {fates['equivalent']} as equivalent, {fates['speed']} as changing speed alone."
    )
    return "\n".join(lines), share >= TARGET and not fates["mislabelled"]
