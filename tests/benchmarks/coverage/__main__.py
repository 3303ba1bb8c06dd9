"""How often each 95% interval holds the truth, and how often a false claim is made.

python -m tests.benchmarks.coverage [trial ...]
"""

import argparse
import sys
from collections import defaultdict

import numpy as np

from tests.benchmarks.coverage import comparisons, designs, slice_trials, trials
from tests.benchmarks.coverage.tally import simulate
from tests.benchmarks.measuring import print_table

TRIALS = trials.TRIALS | comparisons.TRIALS | slice_trials.TRIALS
DESIGNS = designs.DESIGNS | {"repeated": slice_trials.REPEATED}
SAMPLES = dict.fromkeys(slice_trials.TRIALS, 500) | {
    "fixed": 500,
    "formulas": 200,
    "paper": 200,
    "guarantees": 500,
    "slices": 500,
    "in_slices": 500,
}
"""The other trials resample, which is slow: they get fewer, and the largest design if asked."""
FEWER_SAMPLES, LARGEST = 200, "1,000 positives"
WITH_FOLDS = "weak", "wide near 1", "ratings"
"""They lend the folds their sizes and their distance between the classes."""


def designs_of(trial):
    if trial == "folds":
        return WITH_FOLDS
    if trial in slice_trials.TRIALS:
        return DESIGNS
    return [name for name in designs.DESIGNS if trial in SAMPLES or name != LARGEST]


def summary(name, found):
    """`found` holds a design's name, a detail and their record."""
    design, detail, worst = max(found, key=lambda one: one[2].error_rate)
    where = ", ".join(filter(None, (design, detail)))
    if worst.is_claim:
        return name, f"{worst.error_rate:.1%} false", where, ""
    width = np.median(np.concatenate([record.widths for _, _, record in found]))
    shown = (
        f"×{width:.1f}" if detail.startswith("lr_") or detail.endswith("_ratio") else f"{width:.2f}"
    )
    if usual := [np.array(record.usual) for _, _, record in found if record.usual]:
        least, width = (
            min(held[:, 0].mean() for held in usual),
            np.nanmedian(np.vstack(usual)[:, 1]),
        )
        shown += f" (usual: {least:.0%}, {width:.2f})"
    return name, f"{1 - worst.error_rate:.1%}", where, shown


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", help=f"any of {', '.join(TRIALS)}; by default all")
    parser.add_argument("--design", action="append", choices=DESIGNS)
    parser.add_argument("--samples", type=int)
    asked, falls_short = parser.parse_args(), False
    for trial in asked.trials or TRIALS:
        found = defaultdict(list)
        for design in asked.design or designs_of(trial):
            samples = asked.samples or SAMPLES.get(trial, FEWER_SAMPLES)
            for (name, detail), record in simulate(TRIALS[trial], DESIGNS[design], samples).items():
                found[name].append((design, detail, record))
                if record.falls_short:
                    falls_short = True
                    wrong = f"wrong in {record.error_rate:.1%} of {len(record.errors)}"
                    print(f"Falls short: {name}, {design}, {detail}: {wrong}", flush=True)
        rows = [summary(*one) for one in found.items()]
        print_table(["Interval or claim", "Worst case", "Where", "Median width"], rows)
    return falls_short


if __name__ == "__main__":
    sys.exit(main())
