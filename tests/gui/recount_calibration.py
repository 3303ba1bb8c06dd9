"""The Calibrate page against the file. A calibrator must be the fit to the rows that it names."""

import re

import numpy as np
from pytest import approx
from scipy.special import expit, logit
from sklearn.isotonic import IsotonicRegression

from tests.gui.driver import cells_of
from tests.gui.screen import where
from tests.gui.truths import assert_shows

_FEW = 30
"""Among fewer rows a score may be far enough out for Platt's fit to treat it apart."""


def check(screen, pane):
    truth, is_multiclass = screen.truth, screen.app.analysis.is_multiclass
    match type(pane).__name__:
        case "CalibrationMetricsPane" if is_multiclass:
            _check_class_figures(screen, pane)
        case "ObservedSharePane" if is_multiclass:
            called = screen.on(screen.table, of_all_classes=True)
            top = np.max(list(called.scores.values()), axis=0)
            _check_curve(pane.plot.chart.shares.curve, top, called.is_right, called.weights)
        case _ if is_multiclass:
            pass
        case "CalibrationMetricsPane":
            _check_figures(screen, pane)
        case "ObservedSharePane":
            curve = pane.plot.chart.shares.curve
            _check_curve(curve, truth.ranked, truth.labels, truth.field_weights())
        case "RecalibratePane" if screen.app.analysis.recalibration:
            _check_fit(screen)
            _check_account(screen, pane.account.text())
        case "DecisionCurvePane" if (given := _in_force(screen)) is not None:
            _check_benefit(truth, given, pane.plot.chart)


def _fitted_on(screen):
    subset, table = screen.app.analysis.recalibration.fitted_on, screen.whole
    for one in subset.filters:
        table = where(table, one.column, one.operator, *one.values)
    return screen.on(table.filter(split=subset.split) if subset.split else table)


def _calibrated(calibrator, scores):
    if calibrator.knots:
        return np.interp(scores, calibrator.knots, calibrator.heights)
    return expit(calibrator.slope * _margins(calibrator, scores) + calibrator.intercept)


def _margins(calibrator, scores):
    return logit(np.clip(scores, 1e-15, 1 - 1e-15)) if calibrator.scale == "probability" else scores


def _was_seen(screen):
    """Whether any judged row went into a fit that could flatter it."""
    fitted = _fitted_on(screen)
    is_shared = np.isin(fitted.places[fitted.weights > 0], screen.truth.places).any()
    return is_shared and screen.app.analysis.recalibration.method != "shift"


def _in_force(screen):
    """Each judged row's probability; `None` where that depends on a draw of folds."""
    truth, recalibration = screen.truth, screen.app.analysis.recalibration
    if recalibration is None:
        return truth.scores
    return None if _was_seen(screen) else _calibrated(recalibration.calibrator, truth.scores)


def _check_fit(screen):
    recalibration, rows = screen.app.analysis.recalibration, _fitted_on(screen)
    calibrator, weights = recalibration.calibrator, rows.field_weights()
    assert calibrator.prevalence == approx(rows.prevalence)
    if len(weights) < _FEW:
        return
    given = _calibrated(calibrator, rows.scores)
    if recalibration.method == "shift":
        own = np.average(rows.labels, weights=rows.weights)
        assert calibrator.intercept == approx(logit(rows.prevalence) - logit(own))
    elif recalibration.method == "isotonic":
        best = _isotonic(rows.ranked, rows.labels, weights)
        is_mixed = (best > 1e-9) & (best < 1 - 1e-9) & (weights > 0)
        assert given[is_mixed] == approx(best[is_mixed])
    elif calibrator.slope:
        _check_line(rows, calibrator, screen.app.analysis.dataset.sampling.is_counted)


def _check_line(rows, calibrator, is_counted):
    """By Platt's targets a row counts a little for the other class. No trend may be left."""
    margins, weights = _margins(calibrator, rows.scores), rows.field_weights()
    if abs(margins).max() > 30 and calibrator.scale == "probability":  # 0 and 1 are treated apart
        return
    sides = rows.labels, ~rows.labels
    sizes = [
        own.sum() if is_counted else own.sum() ** 2 / (own**2).sum()
        for own in (rows.weights[side] for side in sides)
    ]
    of_positive, of_negative = (weights[s].sum() / n for s, n in zip(sides, sizes, strict=True))
    cases = weights / np.where(rows.labels, of_positive, of_negative)
    targets = np.where(rows.labels, (sizes[0] + 1) / (sizes[0] + 2), 1 / (sizes[1] + 2))
    given = _calibrated(calibrator, rows.scores)
    left = cases * (of_positive * targets * (1 - given) - of_negative * (1 - targets) * given)
    for along in (1, margins / margins.std()):
        assert (left * along).sum() / weights.sum() == approx(0, abs=1e-6)


def _check_account(screen, said):
    truth = screen.truth
    assert "out of fold" in said or not _was_seen(screen)
    shown = re.findall(r"[\d.]+%", said.partition("The threshold")[2])
    thresholds = truth.threshold, truth.rule_out
    for text, threshold in zip(shown[::-1], thresholds, strict=False):
        assert_shows(text, _calibrated(screen.app.analysis.recalibration.calibrator, threshold))


def _columns(pane):
    """The figures by name, for each heading."""
    rows = cells_of(pane.table)
    return {head: {row["Metric"]: row[head] for row in rows} for head in list(rows[0])[1:]}


def _check_figures(screen, pane):
    truth, weights = screen.truth, screen.truth.field_weights()
    observed = np.average(truth.labels, weights=weights)
    for heading, shown in _columns(pane).items():
        assert_shows(shown["Brier: uncertainty"], observed * (1 - observed))
        given = truth.scores if heading == "Before" else _in_force(screen)
        if given is None:
            continue
        brier = np.average((given - truth.labels) ** 2, weights=weights)
        best = _isotonic(given, truth.labels, weights)
        left = np.average((best - truth.labels) ** 2, weights=weights)
        assert_shows(shown["Brier score"], brier)
        assert_shows(shown["Brier: miscalibration"], brier - left)
        if (predicted := np.average(given, weights=weights)) > 1e-5:
            assert_shows(shown["Observed / expected"], observed / predicted)


def _check_class_figures(screen, pane):
    called, recalibration = screen.on(screen.table, True), screen.app.analysis.recalibration
    is_true = called.labels[:, None] == np.array(called.names)
    for heading, shown in _columns(pane).items():
        given = np.column_stack(list(called.scores.values()))
        if recalibration and heading != "Before":
            if _was_seen(screen):
                continue
            calibrator = recalibration.calibrator
            logits = np.log(given) if calibrator.scale == "probability" else given
            powers = np.exp(calibrator.slope * (logits - logits.max(1, keepdims=True)))
            given = powers / powers.sum(1, keepdims=True)
        assert_shows(shown["Brier score"], ((given - is_true) ** 2).sum(1).mean())


def _check_benefit(truth, given, chart, risk=0.2345):
    flagged = given >= risk
    found, alarms = (truth.share(flagged & side) for side in (truth.labels, ~truth.labels))
    assert chart.benefit(chart.analysis.model, risk) == approx(found - alarms * risk / (1 - risk))


def _isotonic(scores, labels, weights):
    ranks = np.unique(scores, return_inverse=True)[1]  # scikit-learn refuses infinity
    return IsotonicRegression(out_of_bounds="clip").fit(ranks, labels, weights).predict(ranks)


def _check_curve(curve, scores, labels, weights):
    drawn, best = curve.observed[curve.run_of(scores)], _isotonic(scores, labels, weights)
    assert drawn[weights > 0] == approx(best[weights > 0])
