"""The engine and the command line."""

import json
from functools import partial
from itertools import product

import numpy as np
import polars as pl
from sklearn import metrics

from engine import analyse, evaluate, resample
from engine.charts.axes import View
from engine.charts.curves import PR, ROC, CurveChart
from engine.reading.interpret import interpret
from engine.reading.options import ReadOptions
from engine.reading.table import Table
from tests.benchmarks.measuring import (
    best_of,
    duration,
    predictions,
    print_table,
    times,
    whole_process,
)

SIZES = 100_000, 1_000_000, 10_000_000
CASES = list(product(SIZES, (0.01, 0.1, 0.5)))
READ_ONLY = "import sys, polars; polars.read_csv(sys.argv[1])"
SCORS = """
import sys, polars, scors
table = polars.read_csv(sys.argv[1])
both = table["label"].cast(polars.UInt8).to_numpy(), table["score"].to_numpy()
print([float(scors.roc_auc(*both)), float(scors.average_precision(*both))])
"""
PANDAS = """
import sys, pandas
from sklearn import metrics
table = pandas.read_csv(sys.argv[1])
both = table["label"], table["score"]
metrics.roc_curve(*both), metrics.precision_recall_curve(*both)
print([metrics.roc_auc_score(*both), metrics.average_precision_score(*both)])
"""


def assert_agree(ours, theirs):
    np.testing.assert_allclose(theirs, ours, atol=1e-9)


def curves(_folder):
    import rapidstats.metrics
    import scors

    def with_curves(labels, scores):
        """All that the window does for new data, down to the points of both curves."""
        table = Table.of(pl.DataFrame({"label": labels, "score": scores}), "benchmark")
        analysis = analyse(interpret(table, ReadOptions()).dataset)
        for chart in (CurveChart(analysis, curve) for curve in (PR, ROC)):
            chart.backdrop(View(chart.x, chart.y, 1000, 1000))
        return analysis.ranking.roc_auc, analysis.average_precision

    def four_calls(*both):
        metrics.roc_curve(*both), metrics.precision_recall_curve(*both)
        return metrics.roc_auc_score(*both), metrics.average_precision_score(*both)

    def areas(labels, scores):
        ranking = evaluate(labels, scores)
        return ranking.roc_auc, ranking.average_precision

    def areas_by(peer, labels, scores):
        return peer.roc_auc(labels, scores), peer.average_precision(labels, scores)

    rows = []
    for size, prevalence in CASES:
        labels, scores = predictions(size, prevalence)
        peers = (partial(areas_by, peer) for peer in (scors, rapidstats.metrics))
        timed = [
            best_of(repeats, partial(work, labels.view(np.uint8), scores))
            for work, repeats in zip(
                (with_curves, four_calls, areas, *peers), (5, 2, 5, 2, 2), strict=True
            )
        ]
        for _, answer in timed:
            assert_agree(timed[0][1], answer)
        whole, sklearn, ours, *others = (seconds for seconds, _ in timed)
        rows.append([
            f"{size:,}", f"{prevalence:.0%}", duration(whole), duration(sklearn),
            times(sklearn, whole), duration(ours), *map(duration, others), times(min(others), ours),
        ])  # fmt: skip
    headers = "Rows, Positive, Limen with curves, scikit-learn, Ratio, Limen areas only"
    print_table([*headers.split(", "), "scors", "rapidstats", "Ratio"], rows)


def write_csv(path, size, prevalence=0.1):
    labels, scores = predictions(size, prevalence)
    pl.DataFrame({"label": labels, "score": scores}).write_csv(path)
    return path


def report(path, repeats):
    seconds, (output, peak) = best_of(
        repeats, partial(whole_process, "main.py", "report", path, "--json")
    )
    [model] = json.loads(output)["models"]
    return seconds, peak, (model["roc_auc"], model["average_precision"])


def files(folder):
    rows = []
    for size in SIZES:
        path = write_csv(folder / "scores.csv", size)
        peers = {"read": READ_ONLY, "scors": SCORS, "pandas": PANDAS}
        runs = {name: [] for name in ("limen", *peers)}
        for turn in range(5):  # by turns, so that a slow minute falls on all alike
            seconds, peak, answer = report(path, 1)
            runs["limen"].append((seconds, peak))
            for name, script in peers.items():
                if name != "read" and turn not in (1, 3):  # these are slow
                    continue
                seconds, (output, peak) = best_of(1, partial(whole_process, "-c", script, path))
                runs[name].append((seconds, peak))
                if name != "read":
                    assert_agree(answer, json.loads(output))
        best = [min(own) for own in runs.values()]
        ours, read, scors, pandas = (seconds for seconds, _peak in best)
        cells = [f"{duration(seconds)}, {peak:,.0f} MB" for seconds, peak in best]
        rows.append([
            f"{size:,}", *cells, times(ours, read), times(scors, ours), times(pandas, ours),
        ])  # fmt: skip
    headers = "Rows, `limen report`, Polars reading only, Polars + scors, pandas + scikit-learn"
    print_table(
        [*headers.split(", "), "Time over reading", "Speed over scors", "Speed over pandas"], rows
    )


def bootstrap(_folder):
    import rapidstats

    def by_sklearn(labels, scores):
        random = np.random.default_rng(0)
        draws = (random.integers(0, len(labels), len(labels)) for _ in range(1000))
        areas = [metrics.roc_auc_score(labels[rows], scores[rows]) for rows in draws]
        return np.quantile(areas, (0.025, 0.975))

    def by_rapidstats(*both):
        return rapidstats.Bootstrap(1000, method="percentile", seed=0).roc_auc(*both)[::2]

    rows = []
    for prevalence in (0.01, 0.1, 0.5):
        both = predictions(100_000, prevalence)
        ours, bounds = best_of(3, lambda both=both: resample(evaluate(*both)).roc_auc)
        rows.append([f"{prevalence:.0%}", duration(ours)])
        for peer in (by_sklearn, by_rapidstats):
            theirs, their_bounds = best_of(1, partial(peer, *both))
            np.testing.assert_allclose(their_bounds, bounds, atol=0.15 * (bounds[1] - bounds[0]))
            rows[-1] += duration(theirs), times(theirs, ours)
    print_table(["Positive", "Limen", "`roc_auc_score` loop", "Ratio", "rapidstats", "Ratio"], rows)
