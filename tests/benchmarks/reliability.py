"""The reliability curve beside scikit-learn's isotonic regression."""

from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.isotonic import IsotonicRegression

from engine import evaluate, reliability
from engine.metrics.isotonic import reliability_curve
from tests.benchmarks.measuring import best_of, duration, predictions, print_table, times

ROWS = 10_000_000


def curve(_folder):
    rows = []
    for prevalence in (0.01, 0.1, 0.5):
        labels, scores = predictions(ROWS, prevalence)
        ranking = evaluate(labels, scores)
        # A copy remembers nothing, so each run begins from the sorted scores alone.
        ours, found = best_of(3, lambda ranking=ranking: reliability_curve(replace(ranking)))
        with_sort, _ = best_of(3, partial(_from_arrays, labels, scores))
        figures, _ = best_of(3, partial(reliability, ranking))
        theirs, fitted = best_of(1, partial(IsotonicRegression().fit, scores, labels * 1.0))
        np.testing.assert_allclose(
            np.interp(scores[::100], *found.corners), fitted.predict(scores[::100]), atol=1e-9
        )
        timed = (f"{duration(own)} ({times(theirs, own)})" for own in (ours, with_sort))
        rows.append((f"{prevalence:.0%}", duration(theirs), *timed, duration(figures)))
    headers = "Positive", "scikit-learn", "Curve", "With the sort", "Every metric and interval"
    print_table(headers, rows)


def _from_arrays(labels, scores):
    return reliability_curve(evaluate(labels, scores))
