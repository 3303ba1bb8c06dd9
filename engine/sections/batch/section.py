"""A batch against the saved rows, as sentences, tables and JSON."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from ...base import display
from ...base.translation import N_, _
from ...inference.paired import SIGNIFICANCE
from ...metrics.counts import CELLS
from ...metrics.registry import METRICS
from ..names import name_of, shown_as
from ..section import Block, Heading, Json, Plots, Section
from ..table import (
    Cell,
    ResultTable,
    count_cell,
    number_cell,
    signed_in_full,
    signed_span,
    table_of,
)
from .charts import BatchesChart, ScoresChart
from .drift import Change, Drift, Limit, Move
from .summary import REVIEW

_MOST_LISTED, _MOST_IN_SENTENCES = 12, 3
_share_cell = partial(number_cell, show=display.percent)


class BatchSection(Section):
    @property
    def drifts(self) -> list[Drift]:
        """The model's batches in the order given. The last is the one that is open."""
        return [part for part in self.options.drifts if part.model == self.analysis.sample.model.id]

    def applies(self) -> bool:
        return bool(self.drifts)

    def blocks(self) -> Iterator[Block]:
        yield Heading(_("Against the saved analysis"))
        yield from describe_drift(self.drifts[-1])
        yield from drift_tables(self.drifts)
        charts = [partial(kind, self.drifts) for kind in (ScoresChart, BatchesChart)]
        yield Plots(self.analysis, charts)

    def summary(self) -> Json:
        if not self.drifts:
            return {}
        records = list(map(_as_json, self.drifts))
        summary: Json = {"drift": records[-1]}
        if len(records) > 1:
            summary["batches"] = records
        if len(self.analysis.sample):
            return summary
        # With no labels no other section runs, so their keys are given here, as nulls.
        drift, analysis = self.drifts[-1], self.analysis
        return {
            **dict.fromkeys((*CELLS, *METRICS, *drift.before.metrics)),
            **summary,
            "threshold": analysis.threshold if analysis.has_threshold else None,
            "flagged_share": drift.flagged[1],
            "review_share": drift.reviewed[1],
        }

    def methods(self) -> Iterator[str]:
        yield _(
            "A batch has shifted if its scores (Kolmogorov-Smirnov test) or a share of its "
            "decisions (G-test) changed beyond chance, at 5% over all tests, and by enough to "
            "matter: a KS or PSI of 0.1, or a quarter in the odds. A change in a metric has the "
            "MOVER interval of two independent samples."
        )


def describe_drift(drift: Drift) -> Iterator[str]:
    """Yield the verdict, and a sentence for each thing that a reader must not miss."""
    yield from drift.mismatches
    if drift.is_shifted is None:
        yield _(
            "{name} cannot be compared: an older Limen saved the analysis with no summary of its "
            "rows, and its data is gone or has changed.",
            name=drift.name,
        )
    elif not drift.is_shifted:
        yield _("{name} shows no shift from the saved rows.", name=drift.name)
    yield from describe_warnings(drift)
    narrowly_missed = [limit for limit in drift.limits if not (limit.is_met or limit.is_broken)]
    for limit in narrowly_missed[:_MOST_IN_SENTENCES]:
        text = N_("The batch's {value} misses the saved bound, within chance: {bound}.")
        yield _(text, **_blanks(drift, limit))
    if drift.before.rows and not drift.before.outcomes:
        yield _("The decision is not the saved one, so it is not compared.")
    if not drift.after.metrics:
        yield _("The batch has no labels, so no metric that needs them is known.")


def describe_warnings(drift: Drift) -> Iterator[str]:
    """Yield whatever has changed or is out of bounds, beyond chance."""
    if drift.is_shifted:
        yield _("{name} has shifted from the saved rows.", name=drift.name)
    for limit in [limit for limit in drift.limits if limit.is_broken][:_MOST_IN_SENTENCES]:
        yield _("The batch's {value} breaks the saved bound: {bound}.", **_blanks(drift, limit))
    moved = [move for move in drift.outcomes if move.has_moved]
    for move in moved[:_MOST_IN_SENTENCES] + drift.segments[:1]:
        yield _from_to(_subject(drift, move), move, display.percent)
    keys = _leading(drift.changes)
    for key in keys:
        if drift.changes[key].p * len(keys) < SIGNIFICANCE:  # Bonferroni
            yield _from_to(name_of(key), drift.changes[key], shown_as(key))


def _leading(keys: Iterable[str]) -> list[str]:
    return [key for key in keys if key.removeprefix("macro_") in ("roc_auc", "recall", "precision")]


def _blanks(drift: Drift, limit: Limit) -> dict[str, str]:
    show = display.count if limit.bound.key == "flagged" else display.percent
    bound, positive = limit.bound.describe(), drift.decider.decision.positive
    if limit.target == REVIEW:
        text = N_("at most {bound} in review")
        if positive:
            text = N_("at most {bound} flagged or in review")
        bound = _(text, bound=display.stated_percent(limit.bound.value))
    elif drift.decider.decision.labels:
        bound = _("{bound}, for “{target}”", bound=bound, target=limit.target)
    return {"value": show(limit.value), "bound": bound}


def _from_to(subject: str, change: Move | Change, show: Callable[[float], str]) -> str:
    before, after = show(change.before), show(change.after)
    return _("{subject}: from {before} to {after}.", subject=subject, before=before, after=after)


def _subject(drift: Drift, move: Move) -> str:
    share = drift.share_name(move.outcome)
    text = _("{share} where {column} is {value}", share=share, column=move.column, value=move.value)
    return share if move.column is None else text


def drift_tables(drifts: Sequence[Drift]) -> Iterator[ResultTable]:
    """Yield the tables of the last batch that have any rows, and a row for each of several."""
    drift = drifts[-1]
    outcomes = sorted(drift.outcomes, key=lambda move: -abs(move.after - move.before))
    metrics = _leading(drift.before.metrics) if any(part.after.metrics for part in drifts) else []
    by_title = {
        _("Scores"): [
            {
                _("Score"): Cell(_score_name(drift, target)),
                "PSI": number_cell(shift.psi, display.decimal),
                "KS": number_cell(shift.ks, display.decimal),
                _("Moved"): _yes_or_no(shift.has_moved),
            }
            for target, shift in list(drift.scores.items())[:_MOST_LISTED]
        ],
        _("Saved bounds"): [_bound_row(drift, limit) for limit in drift.limits][:_MOST_LISTED],
        _("Decisions"): [_move_row(drift, move) for move in outcomes[:_MOST_LISTED]],
        _("Segments that moved"): [_move_row(drift, m) for m in drift.segments[:_MOST_LISTED]],
        _("Before and after"): [_change_row(drift, key) for key in drift.changes],
        _("Batch by batch"): [_batch_row(batch, metrics) for batch in drifts if len(drifts) > 1],
    }
    return (table_of(title, rows, "") for title, rows in by_title.items() if rows)


def _score_name(drift: Drift, target: str) -> str:
    """Return a lone score's model, or else the class or label that the score is for."""
    return drift.model_name if target and len(drift.scores) == 1 else target or _("Confidence")


def _yes_or_no(answer: bool | None) -> Cell:
    return Cell({True: _("yes"), False: _("no"), None: display.DASH}[answer], 0)


def _move_row(drift: Drift, move: Move) -> dict[str, Cell]:
    shares = {_("Saved"): _share_cell(move.before), _("Batch"): _share_cell(move.after)}
    verdict = {} if move.column else {_("Moved"): _yes_or_no(move.has_moved)}  # or it is not listed
    return {"": Cell(_subject(drift, move))} | shares | verdict


def _bound_row(drift: Drift, limit: Limit) -> dict[str, Cell]:
    texts = _blanks(drift, limit)
    name, value = Cell(texts["bound"]), Cell(texts["value"], limit.value)
    return {_("Saved bound"): name, _("Batch"): value, _("Met"): _yes_or_no(limit.is_met)}


def _change_row(drift: Drift, key: str) -> dict[str, Cell]:
    (before, after, interval), show = drift.changes[key], shown_as(key)
    signed = partial(signed_in_full, key)
    return {
        _("Metric"): Cell(name_of(key)),
        _("Saved, as tuned") if drift.before.is_tuned else _("Saved"): number_cell(before, show),
        _("Batch"): number_cell(after, show),
        _("Change"): Cell(signed(after - before), after - before, signed_span(interval, signed)),
    }


def _batch_row(drift: Drift, metrics: Iterable[str]) -> dict[str, Cell]:
    row = {_("Batch"): Cell(drift.name), _("Rows"): count_cell(drift.after.rows)}
    if drift.decider.decision.positive:
        row[_("Share flagged")] = _share_cell(drift.flagged[1])
    row["PSI"] = number_cell(drift.largest_shift.psi, display.decimal)
    for key in metrics:
        value, bounds = drift.after.metrics.get(key, (float("nan"), None))
        row[name_of(key)] = number_cell(value, shown_as(key), bounds)
    return row | {_("Moved"): _yes_or_no(drift.is_shifted)}


def _as_json(drift: Drift) -> Json:
    changes = drift.changes.items()
    return {
        "name": drift.name,
        "rows": drift.after.rows,
        "shifted": drift.is_shifted,
        "psi": drift.largest_shift.psi,
        "ks": drift.largest_shift.ks,
        **dict(zip(("flagged_share_before", "flagged_share"), drift.flagged, strict=True)),
        **dict(zip(("review_share_before", "review_share"), drift.reviewed, strict=True)),
        "outcomes": [move._asdict() for move in drift.outcomes],
        "segments": [move._asdict() for move in drift.segments],
        "bounds": [
            {"of": part.target, "bound": str(part.bound), "value": part.value, "met": part.is_met}
            for part in drift.limits
        ],
        "before": {key: change.before for key, change in changes} or None,
        "change": {key: change.after - change.before for key, change in changes} or None,
        "change_intervals": {key: change.interval for key, change in changes} or None,
        "notes": list(describe_drift(drift)),
    }
