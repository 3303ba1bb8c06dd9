"""Analyses for the tests of the report whose threshold drags."""

import numpy as np

from engine import Conditions, analyse, load
from engine.analysis.results import Results
from engine.reports.html import html_report
from engine.reports.report import Report


def cases(rows=400):
    random = np.random.default_rng(7)
    labels = random.random(rows) < 0.3
    scores = 1 / (1 + np.exp(-random.normal(2 * labels - 1.5)))
    return {
        "label": labels,
        "score": scores,
        "low": 50 - 40 * scores,
        "patient": random.integers(0, rows // 3, rows),
        "amount": random.lognormal(2, 1, rows).round(2),
        "w": random.uniform(0.5, 3, rows),
    }


def judged(rows=400, score="score", reading=None, **choices):
    columns = {name: cells.tolist() for name, cells in cases(rows).items()}
    return analyse(
        load(columns, label="label", scores=score, **reading or {"pool": True}), **choices
    )


def page_of(analysis):
    return html_report(Report(analysis, Results()))


DESIGNS = {
    "plain": {},
    "lower is positive": {"score": "low", "lower_is_positive": True},
    "clusters and weights": {"reading": {"cluster": "patient", "weight": "w"}},
    "row costs": {"conditions": Conditions(cost_fn="amount")},
    "assumed prevalence": {"conditions": Conditions(prevalence=0.02)},
}
