"""How often a like batch is called shifted, and how often a shifted one is found.

python -m tests.benchmarks.drift [TRIALS]
"""

import sys
from dataclasses import replace

import numpy as np
import polars as pl

from engine.analysis.analysis import Analysis
from engine.analysis.policy import PolicySpec
from engine.analysis.results import Results
from engine.analysis.settings import Settings
from engine.dataset.columns import Columns
from engine.dataset.dataset import Dataset, Sampling
from engine.dataset.grouping import SliceSpec
from engine.dataset.model import Model
from engine.decisions.rules import Rule
from engine.sections.batch.drift import Drift
from engine.sections.batch.scales import scale_mismatch
from engine.sections.batch.summary import summarise_rows, summary_of

DESIGNS = "plain", "ties", "clusters", "few clusters", "weights", "counts"
SIZES = (30, 30), (200, 5), (200, 200), (2000, 20), (2000, 2000), (200, 20_000), (20_000, 20_000)
CHANGED = "recall", "precision", "f1", "roc_auc"
SITES = np.array(list("abcdefgh"))


def draw(dice, rows, design="plain", shift=0.0, in_one_site=False):
    """A tenth are positive, two deviations up. Half of the variance is a cluster's, if any."""
    size = {"clusters": 10, "few clusters": rows // 8}.get(design, 1)
    units = np.arange(rows) // max(size, 1)
    truth = (dice.random(rows) < 0.1).astype(np.int8)
    sites = dice.choice(SITES, rows)[units]
    noise = (dice.normal(size=rows)[units] + dice.normal(size=rows)) / np.sqrt(2)
    scores = noise + 2 * truth + shift * (sites == "a" if in_one_site else 1)
    weights = dice.lognormal(size=rows) if design == "weights" else None
    scores = scores.round() if design in ("ties", "counts") else scores
    frame = pl.DataFrame({"truth": truth, "score": scores, "site": sites})
    if design == "counts":
        frame = frame.group_by(frame.columns, maintain_order=True).len()
        weights = frame["len"].to_numpy().astype(np.int64)
    sampling = Sampling(weights, clusters=units if size > 1 else None)
    model, truth = Model("m", "m", frame["score"].to_numpy()), frame["truth"].to_numpy()
    columns = Columns(frame.select("site"))
    return Dataset("batch", "y", ("0", "1"), truth, "1", (model,), columns, sampling)


def drift_of(old, new):
    """The threshold is tuned on the old rows."""
    analysis = Analysis.of(old, Settings.initial(old).with_rule(Rule("f1")))
    before = summarise_rows(old, old.models[0], analysis.decider, sliced=SliceSpec(("site",)))
    after = summarise_rows(new, new.models[0], analysis.decider, like=before)
    mismatch = scale_mismatch(before, {}, new.models[0], new)
    drift = Drift("batch", "m", "m", analysis.decider, before, after)
    return replace(drift, mismatches=(mismatch,) if mismatch else ())


def rates(trials, design, old_rows, new_rows, shift=0.0, in_one_site=False):
    """Return the shares that are called shifted, that name site a, and that are refused."""
    dice, verdicts = np.random.default_rng(0), []
    while len(verdicts) < trials:
        old = draw(dice, old_rows, design)
        if old.truth.any():
            drift = drift_of(old, draw(dice, new_rows, design, shift, in_one_site))
            leads = [move.value for move in drift.segments[:1]] == ["a"]
            verdicts.append((drift.is_shifted, leads, bool(drift.mismatches)))
    return np.mean(verdicts, axis=0)


def coverage(trials, design, rows):
    """Return how often each change's interval holds 0, after tuning on the old rows."""
    dice, held = np.random.default_rng(1), []
    for _trial in range(trials):
        old, new = draw(dice, rows, design), draw(dice, rows, design)
        tuned = Analysis.of(old, Settings.initial(old).with_rule(Rule("f1")))
        later = Analysis.of(new, Settings.initial(new).requesting(PolicySpec(tuned.threshold)))
        before = summary_of(tuned, Results())
        after = summary_of(later, Results(), before)
        changes = Drift("batch", "m", "m", tuned.decider, before, after).changes
        bounds = [changes[key].interval if key in changes else None for key in CHANGED]
        held.append([ends[0] <= 0 <= ends[1] if ends else np.nan for ends in bounds])
    return np.nanmean(held, axis=0)


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 400
    print("Like batches called shifted (and refused), by saved and new rows:", SIZES)
    for design in DESIGNS:
        found = (rates(trials, design, *sizes) for sizes in SIZES)
        print(
            design, *(f"{shifted:.1%} ({refused:.1%})" for shifted, _, refused in found), flush=True
        )
    print("Power, from 5,000 saved rows, on 100, 1,000 and 10,000 new ones")
    for design in "plain", "clusters":
        for shift, in_one in (0.05, False), (0.25, False), (0.5, False), (2, False), (1, True):
            found = [
                rates(trials // 4, design, 5000, n, shift, in_one) for n in (100, 1000, 10_000)
            ]
            print(
                design,
                f"{shift} SD",
                "in one site" * in_one,
                np.round(found, 2).tolist(),
                flush=True,
            )
    print("Coverage of the change in", CHANGED)
    for design, rows in ("plain", 300), ("plain", 2000), ("clusters", 1000):
        print(design, rows, coverage(trials, design, rows).round(3), flush=True)
