"""How often a batch on another scale is refused, and how often an honest one is.

python -m tests.benchmarks.scales
"""

from collections import defaultdict
from itertools import product

import numpy as np
import polars as pl
from scipy.special import expit, logit

from engine.dataset.columns import Columns
from engine.dataset.dataset import Dataset
from engine.dataset.model import Model
from engine.metrics.scales import ScoreScale
from engine.sections.batch.scales import scale_mismatch
from engine.sections.batch.summary import Summary, summarise_scores

ANALYSES = list(product((0.01, 0.1, 0.5), (1, 2, 4), (1, 2, 3), (200, 5000)))
"""The prevalence, the gap between the classes in deviations, the deviation, and the saved rows."""
FORMS = {
    "logits": (ScoreScale.RAW, np.asarray),
    "probabilities": (ScoreScale.PROBABILITY, expit),
    "rounded": (ScoreScale.PROBABILITY, lambda logits: expit(logits).round(2)),
    "concentrations": (ScoreScale.RAW, lambda logits: 50 * np.exp(logits / 3)),
}


def dataset_of(truth, scores, scale):
    model, columns = Model("m", "m", scores, scale=scale), Columns(pl.DataFrame({"y": truth}))
    return Dataset("batch", "y", ("0", "1"), truth.astype(np.int8), "1", (model,), columns)


def refusals(form, analysis, seed=0):
    """Return whether each honest batch is refused, and whether each on another scale is."""
    (scale, written), (prevalence, gap, deviation, saved_rows) = FORMS[form], analysis
    dice = np.random.default_rng([seed, gap, deviation, saved_rows])

    def draw(rows, share=prevalence, gap=gap):
        truth = dice.random(rows) < share
        return truth, deviation * (dice.normal(size=rows) + gap * (truth - 0.5)) + logit(prevalence)

    def is_refused(scores):
        batch = dataset_of(np.zeros(len(scores)), scores, scale)
        return bool(scale_mismatch(summary, {}, batch.models[0], batch))

    truth, logits = draw(saved_rows)
    while not truth.any():
        truth, logits = draw(saved_rows)
    old, new = dataset_of(truth, written(logits), scale), draw(1000)[1]
    summary = Summary(saved_rows, scale, summarise_scores(old, old.models[0], ["1"]))
    honest = {
        "alike": new,
        **{f"{share:.0%} positive": draw(500, share)[1] for share in (0, 0.3, 1)},
        **{f"drift of {drift}": new + drift for drift in (-2, 1, 2)},
        "30% positive, drift of 1": draw(500, 0.3)[1] + 1,
        "100% positive, drift of 1": draw(500, 1)[1] + 1,
        "a quarter drifts by 3": new + 3 * (np.arange(1000) < 250),
        "a useless model": draw(1000, gap=0)[1],
        "the lower half": np.sort(new)[:500],
        "the top tenth": np.sort(new)[900:],
        **{f"{rows} rows": draw(rows)[1] for rows in (1, 5, 20)},
        "5 positives": draw(5, 1)[1],
    }
    rescaled = {"/ 100": written(new) / 100, "30 rows / 100": written(new[:30]) / 100}
    rescaled["* 100"] = written(new) * 100
    rescaled["30% positive / 100"] = written(remixed := draw(1000, 0.3)[1]) / 100
    rescaled["0% positive / 100"] = written(draw(1000, 0)[1]) / 100
    if form == "logits":
        rescaled["30% positive + 8"] = remixed + 8
        rescaled |= {"+ 8": new + 8, "- 8": new - 8, "30 rows + 8": new[:30] + 8}
        rescaled |= {"probabilities": expit(new), "10 probabilities": expit(new[:10])}
    return (
        {name: is_refused(written(logits)) for name, logits in honest.items()},
        {name: is_refused(scores) for name, scores in rescaled.items()},
    )


if __name__ == "__main__":
    for form in FORMS:
        wrong = defaultdict(list)
        for analysis, seed in product(ANALYSES, range(2)):
            honest, rescaled = refusals(form, analysis, seed)
            for name, is_refused in honest.items():
                wrong[f"{name}: refused"] += [analysis] * is_refused
            for name, is_refused in rescaled.items():
                wrong[f"{name}: let through"] += [analysis] * (not is_refused)
        print(form, "of", 2 * len(ANALYSES), "analyses")
        for name, analyses in wrong.items():
            if analyses:
                print(" ", name, len(analyses), *list(dict.fromkeys(analyses))[:5], flush=True)
