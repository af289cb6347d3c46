#!/usr/bin/env python3
"""Derives mutants from the library's concurrent code, and runs the quick gate on a sample. See docs/mutants.md."""

import argparse
import sys
from collections.abc import Sequence

from mutants.build import HERE, ROOT, build, derive_all, digest_of, project_files
from mutants.score import Ledger, read_set_aside, sample_of, summarise
from mutants.trial import try_mutant

FOLDER = ROOT / "build/mutation"
NO_MUTANT = "no mutant"


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev mutate", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="TEXT", help="only mutants with this in their file or change")
    parser.add_argument("--seed", default="0", help="what the sample is drawn from; default: %(default)s")
    parser.add_argument("--sample", type=int, default=200, metavar="N", help="default: %(default)s")
    parser.add_argument("--list", action="store_true", help="show the sample, and run nothing")
    parser.add_argument("--doubt-labels", action="store_true", help="also run those that are set aside")
    options = parser.parse_intermixed_args(arguments)
    if options.sample < 1:
        parser.error("--sample must be at least 1")
    return options


def main(arguments: Sequence[str]) -> int:
    options = parse(arguments)
    mutants, mutated_files = derive_all()
    wanted = [mutant for mutant in mutants if all(part in mutant.name for part in options.parts)]
    if not wanted:
        print(f"No mutant has {' and '.join(options.parts)} in its name.", file=sys.stderr)
        return 2
    sample = sample_of(wanted, options.seed, options.sample)
    set_aside = read_set_aside(HERE / "set_aside.toml")
    if options.list:
        for mutant in sorted(sample, key=lambda mutant: mutant.number):
            print(f"{set_aside.get(mutant.name, ''):<10}  {mutant.path}:{mutant.line}: {mutant.change}")
        return 0

    files = project_files() | mutated_files
    command = build(files, FOLDER)
    judge = {"judge": (HERE / "mutants/trial.py").read_bytes()}
    ledger = Ledger(FOLDER / f"results-{digest_of(files | judge)}.json")
    if NO_MUTANT not in ledger.results:
        if (result := try_mutant(command, 0)).fate != "survived":
            print(f"The gate does not pass with no mutant on: {result.detail}", file=sys.stderr)
            return 3
        ledger.add(NO_MUTANT, result)
    for done, mutant in enumerate(sample, 1):
        if mutant.name not in ledger.results and (options.doubt_labels or mutant.name not in set_aside):
            ledger.add(mutant.name, try_mutant(command, mutant.number))
            print(f"{done}/{len(sample)}  {ledger.results[mutant.name].fate:<9}  {mutant.name}", file=sys.stderr)
    text, reached_target = summarise(sample, ledger.results, set_aside)
    print(text)
    return 0 if reached_target else 1


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from here.", file=sys.stderr)
        sys.exit(130)
