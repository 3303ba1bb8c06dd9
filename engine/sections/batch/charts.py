"""A batch's scores over the saved ones, and a line over several batches."""

import math
from collections.abc import Sequence

import numpy as np

from ...base import display
from ...base.errors import Problem
from ...base.translation import N_, _
from ...charts.axes import Axis, Named, View, padded
from ...charts.chart import Chart, grid, handle, line_x, shade, upright
from ...charts.score_axes import Spacing, score_axis
from ...charts.shapes import Area, Line, Shape, Text
from ...metrics.ranking import Ranking
from ...metrics.scales import ScoreScale
from ..names import name_of
from ..slices.charts import MetricScale, round_ends
from .drift import Drift
from .summary import REVIEW, TOP_SCORE, Summary

_BINS, _QUANTILES = 30, np.linspace(0, 1, 201)


class ScoresChart(Chart):
    """Both distributions of the scores that moved most, under the saved thresholds."""

    title = N_("Scores")
    is_draggable = False

    def __init__(self, drifts: Sequence[Drift]) -> None:
        if not (drift := drifts[-1]).scores:
            raise Problem(_("There are no scores to compare."))
        target, policies = next(iter(drift.scores)), drift.decider.policies
        parts = [summary.scores[target].judged for summary in (drift.before, drift.after)]
        scores = np.concatenate([np.interp(_QUANTILES, part.below, part.cuts) for part in parts])
        if drift.before.scale is drift.after.scale is ScoreScale.PROBABILITY:
            scores = scores.clip(0, 1)  # the end cuts lie just outside the scores
        # As two classes, so that the axis gets the spacing that shows both.
        ranking = Ranking.of(np.repeat([False, True], len(_QUANTILES)), scores)
        name = _("Confidence") if target == TOP_SCORE else _("Score for “{name}”", name=target)
        is_skewed = abs(np.median(scores) - 0.5) > 0.35
        self.x = score_axis(ranking, name, Spacing.LOGIT if is_skewed else None)
        ends = np.clip(self.x.position(np.array([scores.min(), scores.max()])), *self.x.span)
        self.edges = np.asarray(self.x.value(np.linspace(ends[0], ends[1], _BINS + 1)))
        self.shares = [np.diff([0, *part.at(self.edges[1:-1]), 1]) for part in parts]
        self.y = Axis(_("Share of rows"), (0, 1.1 * np.max(self.shares)), MetricScale((0, 1)))
        self.legend = [(_("Saved"), "faint"), (display.shorten(drift.name, 30), "accent")]
        policy = policies.by_target.get(target)
        self.thresholds = policy.thresholds[::-1] if policy else []
        if target == TOP_SCORE and policies.abstaining:
            self.thresholds = [policies.abstaining.least]

    def backdrop(self, view: View) -> list[Shape]:
        x = np.repeat(view.x(self.edges), 2)
        old, new = (view.y(np.r_[0, shares.repeat(2), 0]) for shares in self.shares)
        lines = [line_x(view, threshold) for threshold in self.thresholds]
        shapes = [*grid(view), Area(x, old, "faint", 0.55), Line(x, new, "accent")]
        if len(lines) == 2:
            shapes.append(shade(view, lines[0], lines[1]))
        return shapes + [upright(view, x) for x in lines]


class BatchesChart(Chart):
    """What the saved rule bounds, or else the share flagged, from batch to batch."""

    title = N_("Over time")
    is_draggable = False

    def __init__(self, drifts: Sequence[Drift]) -> None:
        last, summaries = drifts[-1], [drifts[-1].before, *(drift.after for drift in drifts)]
        if len(drifts) < 2 or not last.outcomes:
            raise Problem(_("A line needs several batches."))
        moved = max(last.outcomes, key=lambda move: abs(move.after - move.before)).outcome
        outcome = last.decider.decision.positive or moved or REVIEW
        bounds = {part.bound.key: part.bound for part in last.limits if part.target == outcome}
        key = "flagged_share"
        if key not in bounds:
            known = (key for key in bounds if all(key in part.metrics for part in summaries))
            key = next(known, key)
        self.bound = bounds.get(key)
        self.estimates = np.array([_estimate(summary, key, outcome) for summary in summaries])
        ends = round_ends(key, np.array([self.bound.value] if self.bound else []), self.estimates)
        name = name_of(key) if key != "flagged_share" else last.share_name(outcome)
        self.x = Axis("", (0, len(summaries)), Named([_("Saved"), *(part.name for part in drifts)]))
        self.y = Axis(name, padded(*ends, 0.06), MetricScale(ends))

    def backdrop(self, view: View) -> list[Shape]:
        x = np.asarray(view.x(np.arange(len(self.estimates)) + 0.5))
        y, lows, highs = np.asarray(view.y(self.estimates.T))
        shapes = [*grid(view), Line(x[~np.isnan(y)], y[~np.isnan(y)], "accent")]
        if self.bound:
            level = float(view.y(self.bound.value))
            shapes.append(Line.between((0, level), (view.width, level), "warning", 1.5, True))
            text = self.bound.describe()
            shapes.append(Text(view.width - 6, level - 9, text, "warning", "end", has_halo=True))
        for across, value, low, high in zip(x, y, lows, highs, strict=True):
            if not math.isnan(low):
                shapes.append(Line.between((across, low), (across, high), "accent", 1))
            shapes += handle(across, value, "accent", 5)
        return shapes


def _estimate(summary: Summary, key: str, outcome: str) -> tuple[float, ...]:
    """Return a metric's value and the ends of its interval, with NaN for what is not known."""
    value, interval = summary.metrics.get(key, (math.nan, None))
    if key == "flagged_share" and (share := summary.outcomes.get(outcome)):
        value, interval = share.value, share.interval
    return value, *(interval or (math.nan, math.nan))
