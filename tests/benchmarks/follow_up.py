"""Coverage when follow-up ends early: `python -m tests.benchmarks.follow_up [SAMPLES]`."""

import sys

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

from engine import analyse, load, summarise

HORIZON, END, THRESHOLD = 24, 30, 0.3
DESIGNS = {"300 rows, light loss": (300, 150), "300, heavy": (300, 40), "1,500, heavy": (1500, 40)}


def cohort(random, size, stay=40):
    """Return true risks at the horizon, with follow-up that ends at random before `stay`."""
    hazard = 0.012 * np.exp(random.normal(size=size))
    onset, leaving = random.exponential(1 / hazard), np.minimum(random.uniform(0, stay, size), END)
    return pl.DataFrame(
        {
            "months": np.minimum(onset, leaving),
            "event": (onset <= leaving).astype(int),
            "risk": 1 - np.exp(-hazard * HORIZON),
        }
    )


def main(samples):
    random = np.random.default_rng(0)
    everyone = cohort(random, 1_000_000, 1e12)
    risk, is_case = everyone["risk"].to_numpy(), (everyone["months"] <= HORIZON).to_numpy()
    truth = roc_auc_score(is_case, risk), np.mean(risk[is_case] >= THRESHOLD), 1
    for name, design in DESIGNS.items():
        held = []
        for _ in range(samples):
            dataset = load(cohort(random, *design), follow_up="months", horizon=HORIZON)
            [model] = summarise(analyse(dataset, threshold=THRESHOLD))["models"]
            bounds = model["intervals"] | model["calibration"]["intervals"]
            ends = (bounds[key] for key in ("roc_auc", "recall", "observed_to_expected"))
            held.append(
                [low <= true <= high for (low, high), true in zip(ends, truth, strict=True)]
            )
        print(name, "AUC, recall, O/E:", np.mean(held, axis=0).round(3), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 300)
