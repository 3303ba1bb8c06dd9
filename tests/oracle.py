"""Slow, obvious arithmetic that shares no code with the engine, and data to try it on."""

import math
from fractions import Fraction
from pathlib import Path

import numpy as np

DATA = Path(__file__).with_name("data")
ROOT = Path(__file__).parents[1]
MARKUP = ["<=50K", "<b>x</b>", "{0}", "R&D", "=1+1"]


def tied_scores(seed, rows=None):
    """Both classes, and scores rounded so that many tie, on one of several scales."""
    random = np.random.default_rng(seed)
    rows = rows or int(random.integers(4, 120))
    labels = random.random(rows) < random.uniform(0.1, 0.9)
    labels[:2] = True, False
    scores = (random.normal(size=rows) + labels).round(random.integers(0, 3))
    return labels, scores * random.choice([1, 1e-7, 146_000])


def recount(labels, scores, threshold, weights=None, lower_is_positive=False):
    flagged = scores <= threshold if lower_is_positive else scores >= threshold
    weights = np.ones(len(labels), int) if weights is None else weights
    cells = {
        "tp": labels & flagged,
        "fp": ~labels & flagged,
        "fn": labels & ~flagged,
        "tn": ~labels & ~flagged,
    }
    return {cell: weights[rows].sum().item() for cell, rows in cells.items()}


def divide(top, bottom):
    return Fraction(top) / Fraction(bottom) if bottom else math.nan


def ratio(top, bottom):
    if math.isnan(top) or math.isnan(bottom):
        return math.nan
    return math.inf if top and not bottom else divide(top, bottom)


def figures(tp, fp, fn, tn):
    """Exact fractions, but for MCC. NaN where undefined."""
    recall, specificity = divide(tp, tp + fn), divide(tn, tn + fp)
    totals = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
    return {
        "accuracy": divide(tp + tn, tp + fp + fn + tn),
        "recall": recall,
        "specificity": specificity,
        "precision": divide(tp, tp + fp),
        "fpr": divide(fp, fp + tn),
        "fdr": divide(fp, fp + tp),
        "jaccard": divide(tp, tp + fp + fn),
        "f1": divide(2 * tp, 2 * tp + fp + fn),
        "npv": divide(tn, tn + fn),
        "balanced_accuracy": (recall + specificity) / 2,
        "mcc": divide(tp * tn - fp * fn, math.sqrt(totals)),
        "lr_positive": ratio(recall, 1 - specificity),
        "lr_negative": ratio(1 - recall, specificity),
        "odds_ratio": ratio(tp * tn, fp * fn),
        "flagged_share": divide(tp + fp, tp + fp + fn + tn),
    }


def placements(labels, scores):
    """DeLong's, from every pair of a positive and a negative."""
    wins = (np.sign(scores[labels][:, None] - scores[~labels]) + 1) / 2
    return wins.mean(axis=1), wins.mean(axis=0)


def delong_variance(of_positives, of_negatives):
    return sum(own.var(ddof=1) / len(own) for own in (of_positives, of_negatives))


def top_k_by_lot(truth, scores, k, weights=None):
    """Top-k accuracy, averaged over every place that a tie could give the true class."""
    credits = [
        np.mean(np.flatnonzero(np.sort(row)[::-1] == row[true]) < k)
        for true, row in zip(truth, scores, strict=True)
    ]
    return np.average(credits, weights=weights)
