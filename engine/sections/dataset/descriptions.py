"""What is being judged, in plain sentences."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...analysis.analysis import Analysis
from ...analysis.evaluation import within
from ...base import display
from ...base.arrays import Ints, pick
from ...base.translation import N_, _, ngettext
from ...dataset.dataset import Dataset, Omission
from ...metrics.scales import ScoreScale

SCALE_NAMES = {
    ScoreScale.PROBABILITY: N_("probability"),
    ScoreScale.PERCENT: N_("percent"),
    ScoreScale.LOGIT: N_("logit"),
    ScoreScale.RAW: N_("raw"),
}
_OUTPUTS = {
    "hard": N_("Hard predictions: {models}."),
    "confident": N_("A class and the confidence in it: {models}."),
    "classes": N_("A score for each class: {models}."),
    "labels": N_("A score for each label: {models}."),
    "higher": N_("Score: {models}, where higher means positive."),
    "lower": N_("Score: {models}, where lower means positive."),
}


def row_count(rows: float) -> str:
    return ngettext("{count} row", "{count} rows", rows, count=display.count(rows))


def headline(analysis: Analysis) -> str:
    """Return a few facts for the toolbar."""
    dataset, evaluation = analysis.dataset, analysis.evaluation
    scored, rows = rows_scored(analysis), evaluation.row_count
    labels = [dataset.name, row_count(rows)]
    if scored < rows:
        counts = {"own": display.count(scored), "count": display.count(rows)}
        labels[1] = ngettext(
            "{own} of {count} row scored", "{own} of {count} rows scored", rows, **counts
        )
    if count := evaluation.cluster_count:
        labels.append(
            ngettext("{count} cluster", "{count} clusters", count, count=display.count(count))
        )
    if dataset.sampling.weight_column:
        labels.append(_("weighted by {column}", column=dataset.sampling.weight_column))
    if analysis.is_multilabel:
        labels.append(_("{count} labels", count=display.count(len(dataset.classes))))
    elif len(dataset.classes) > 2 and not dataset.is_multilabel:
        labels.append(_("{count} classes", count=display.count(len(dataset.classes))))
    if scored and not analysis.is_aggregate:
        labels.append(_("{share} positive", share=display.percent(analysis.counts.prevalence)))
    return " · ".join(labels)


def rows_scored(analysis: Analysis) -> int:
    rows = within(analysis.evaluation.rows, analysis.sample.model.covered)
    return len(analysis.dataset if rows is None else rows)


def describe_dataset(
    dataset: Dataset,
    positive: str | None,
    lower_is_positive: Sequence[bool],
    rows: Ints | None = None,
) -> list[str]:
    """Return sentences on how the data is read. `lower_is_positive` has an item for each model.

    The share of positives is that among `rows`, so that it agrees with the metrics.
    """
    kinds: dict[str, list[str]] = {}
    names, whole = dataset.model_names(positive), "labels" if dataset.is_multilabel else "classes"
    for model, name, is_lower in zip(dataset.models, names, lower_is_positive, strict=True):
        direction = "lower" if is_lower else "higher"
        kind = "hard" if model.is_hard else whole if positive is None else direction
        kind = kind if model.confidence is None else "confident"
        kinds.setdefault(kind, []).append(name)
    return [
        *_describe_size(dataset),
        *_describe_truth(dataset, positive, rows),
        *(_(_OUTPUTS[kind], models=display.listing(models)) for kind, models in kinds.items()),
        *_describe_scales(dataset, names),
        *describe_design(dataset),
    ]


def _describe_size(dataset: Dataset) -> Iterator[str]:
    rows = len(dataset) + dataset.dropped_rows - dataset.skipped_rows
    if dataset.skipped_rows:
        yield ngettext(
            "{count} row, and {skipped} left out.",
            "{count} rows, and {skipped} left out.",
            rows,
            count=display.count(rows),
            skipped=display.count(dataset.skipped_rows),
        )
    else:
        yield ngettext("{count} row.", "{count} rows.", rows, count=display.count(rows))
    if dataset.sampling.weight_column:
        yield _("Rows are weighted by {column}.", column=dataset.sampling.weight_column)


def _describe_truth(dataset: Dataset, positive: str | None, rows: Ints | None) -> Iterator[str]:
    if dataset.label is None and not dataset.is_multilabel:
        return
    count = display.count(len(dataset.classes))
    if positive is None and dataset.is_multilabel:
        names = display.listing((display.shorten(name) for name in dataset.classes), 6)
        yield _("A row can have any of {count} labels: {names}.", count=count, names=names)
        return
    if positive is None:
        yield _("There are {count} classes in {label}.", count=count, label=dataset.label)
        return
    index = dataset.classes.index(positive)
    weights, is_positive = dataset.sampling.weights, dataset.is_of(index)
    rows = within(rows, dataset.known(index))
    if dataset.covered is not None:
        weights = dataset.covered if weights is None else weights * dataset.covered
    is_positive, weights = pick(is_positive, rows), None if weights is None else pick(weights, rows)
    has_rows = weights is None or weights.any()
    share = float(np.average(is_positive, weights=weights)) if has_rows else np.nan
    if dataset.is_multilabel:
        blanks = {"count": count, "label": positive, "share": display.percent(share)}
        yield _("Of the {count} labels, only “{label}” is judged ({share}).", **blanks)
        return
    yield _(
        "Positive: {label} = {positive} ({share}).",
        label=dataset.label,
        positive=positive,
        share=display.percent(share),
    )


def _describe_scales(dataset: Dataset, names: Sequence[str]) -> Iterator[str]:
    scored = [
        (model.scale, name)
        for model, name in zip(dataset.models, names, strict=True)
        if model.score_arrays
    ]
    scales = list(dict.fromkeys(scale for scale, name in scored))
    if len(scales) == 1:
        yield _("Scale: {scale}.", scale=_(SCALE_NAMES[scales[0]]))
        return
    for scale in scales:
        models = display.listing(name for model_scale, name in scored if model_scale is scale)
        yield _("Scale of {models}: {scale}.", models=models, scale=_(SCALE_NAMES[scale]))


def describe_design(dataset: Dataset) -> Iterator[str]:
    if dataset.split:
        yield _("Splits: {names}.", names=display.listing(dataset.split.names))
    if dataset.folds:
        count = len(dataset.folds.names)
        yield ngettext(
            "There is {count} fold in “{column}”.",
            "There are {count} folds in “{column}”.",
            count,
            count=count,
            column=dataset.folds.column,
        )
    if clusters := dataset.sampling.cluster_count:
        yield ngettext(
            "Rows with the same {column} belong together, in {count} cluster.",
            "Rows with the same {column} belong together, in {count} clusters.",
            clusters,
            column=dataset.sampling.cluster_column,
            count=display.count(clusters),
        )


def describe_omission(omission: Omission) -> str:
    rows, first = len(omission.lines), display.listing(omission.lines[:5].tolist())
    if rows > 5:
        return ngettext(
            "{reason} That is {count} row, starting with {lines}.",
            "{reason} That is {count} rows, starting with numbers {lines}.",
            rows,
            reason=omission.reason,
            count=display.count(rows),
            lines=first,
        )
    return ngettext(
        "{reason} That is {count} row: number {lines}.",
        "{reason} That is {count} rows: numbers {lines}.",
        rows,
        reason=omission.reason,
        count=display.count(rows),
        lines=first,
    )


def describe_subset(analysis: Analysis) -> list[str]:
    """Return a sentence on which rows are judged, unless all are."""
    subset, rows = analysis.subset.describe(), analysis.evaluation.row_count
    if not subset:
        return []
    return [
        ngettext(
            "Every number is for {subset} only: {count} row.",
            "Every number is for {subset} only: {count} rows.",
            rows,
            subset=subset,
            count=display.count(rows),
        ),
        *analysis.subset.describe_undecided(analysis.dataset),
    ]


def describe_unknown(analysis: Analysis) -> list[str]:
    """Return a sentence on the rows that lack a truth for the label in view, if any do."""
    dataset = analysis.dataset
    known = None if analysis.label is None else dataset.known(analysis.sample.positive)
    if known is None:
        return []
    rows = within(analysis.subset.rows(dataset), dataset.covered)
    unknown = int(np.count_nonzero(~pick(known, rows)))
    text = ngettext(
        "“{label}” is not known for {count} row, which is left out.",
        "“{label}” is not known for {count} rows, which are left out.",
        unknown,
        label=analysis.target,
        count=display.count(unknown),
    )
    return [text] if unknown else []


def describe_own_rows(analysis: Analysis) -> list[str]:
    """Return a sentence on the rows that the model scored, unless it scored all."""
    scored, rows = rows_scored(analysis), analysis.evaluation.row_count
    if scored == rows:
        return []
    return [
        _(
            "{model} scored {own} of the {count} rows, and is judged on those.",
            model=analysis.name,
            own=display.count(scored),
            count=display.count(rows),
        )
    ]
