"""How often a plan's range holds the size that is truly needed.

Run `python -m tests.benchmarks.planning [SAMPLES]`. The true size is found from a large sample, and
checked by the width that Limen reports for fresh samples of that size.
"""

import sys

import numpy as np

from engine import analyse, load, plan, summarise

WIDTHS = {"recall": 0.03, "precision": 0.03, "roc_auc": 0.015, "roc_auc_gain": 0.02}
DESIGNS = {
    "50 positives, AUC 0.8": (250, 1.2, None),
    "50 positives, AUC 0.95": (250, 2.3, None),
    "60 clusters of 10": (600, 1.2, "cluster"),
    "500 rows, log-normal weights": (500, 1.2, "weight"),
}


def study(random, size, distance, design):
    groups = np.arange(size) // (10 if design == "cluster" else 1)
    truth = (random.random(size) < 0.2).astype(int)
    shared = 0.7 * random.normal(size=(2, size))[truth, groups] + distance * (truth - 0.5)
    table = {name: shared + 0.71 * random.normal(size=size) for name in ("a", "b")}
    extra = {"cluster": groups, "weight": random.lognormal(0, 0.6, size)}
    table |= {"label": truth} | ({design: extra[design]} if design else {})
    roles = {design: design} if design else {}
    return analyse(load(table, scores=["a", "b"], pool=True, **roles), threshold=0)


def main(samples):
    random = np.random.default_rng(0)
    for name, (size, *design) in DESIGNS.items():
        needed = plan(study(random, 200_000, *design), **WIDTHS)
        plans = [plan(study(random, size, *design), **WIDTHS) for _ in range(samples)]
        for key, width in WIDTHS.items():
            rows, (low, high) = (
                needed[key]["rows"],
                np.transpose([p[key]["rows_range"] for p in plans]),
            )
            line = f"{name}, {key}: {rows} rows, held {np.mean((low <= rows) & (rows <= high)):.1%}"
            line += f", range ×{np.median(high / low):.1f}"
            if not key.endswith("_gain"):
                fresh = (summarise(study(random, rows, *design))["models"][0] for _ in range(5))
                half = np.mean([np.diff(model["intervals"][key]) / 2 for model in fresh])
                line += f", width achieved {half / width:.2f} of the goal"
            print(line, flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 300)
