"""The small print of a figure: which model it shows, on which rows."""

from ..analysis.analysis import Analysis
from ..analysis.recalibration import probability_at
from ..base import display
from ..base.translation import _, ngettext
from .chart import Chart
from .lettering import abridge

_MAX_NAMES_LENGTH = 80
"""The longest list of model names. Past it, the caption points to the legend."""


def caption(chart: Chart, analysis: Analysis, shows_marks: bool) -> list[str]:
    """Return the paragraphs. Filters and assumptions have their own, so as to be noticed."""
    models = chart.models_drawn(analysis)
    about = [*_subject(chart, models), *_sampling_design(analysis), *chart.remarks]
    if shows_marks and chart.is_draggable:
        about.append(describe_cuts(models))
        about += [_band(model, len(models)) for model in models if model.band]
        about += _probabilities(models)
    assumptions = []
    if subset := analysis.subset.describe():
        assumptions.append(_("Only {subset}.", subset=subset))
    if conditions := analysis.conditions.describe():
        assumptions.append(_("Assuming {conditions}.", conditions=conditions))
    return [" ".join(sentences) for sentences in (about, assumptions) if sentences]


def _subject(chart: Chart, models: list[Analysis]) -> list[str]:
    first = models[0]
    names = [
        abridge(model.name if chart.is_draggable else model.sample.model.name) for model in models
    ]
    source = abridge(first.dataset.name)
    if len(models) > 1 and len(set(map(_sizes, models))) > 1:
        each = ", ".join(
            f"{name} {display.count(model.sample.row_count)}"
            for name, model in zip(names, models, strict=True)
        )
        positive = abridge(first.evaluation.class_names[0])
        return [
            _("Rows of {source} for each model: {counts}.", source=source, counts=each),
            _("The positive class is {name}.", name=positive),
        ]
    rows, named = first.sample.row_count or first.evaluation.unlabelled_count, ", ".join(names)
    if len(models) > 1 and len(named) > _MAX_NAMES_LENGTH:
        count = len(models)
        named = ngettext(
            "The {n} model in the legend", "The {n} models in the legend", count, n=count
        )
    subject = ngettext(
        "{models} on {n} row of {source}.",
        "{models} on {n} rows of {source}.",
        rows,
        models=named,
        n=display.count(rows),
        source=source,
    )
    return [subject, _classes(first)] if chart.is_draggable else [subject]


def _sizes(model: Analysis) -> tuple[float, ...]:
    return model.sample.row_count, *(side.total for side in model.ranking.sides)


def _classes(analysis: Analysis) -> str:
    positive, negative = map(abridge, analysis.evaluation.class_names)
    p, n = (display.count(side.total) for side in analysis.ranking.sides)
    blanks = {"p": p, "n": n, "positive": positive, "negative": negative}
    if analysis.dataset.sampling.weights is None or analysis.dataset.counting:
        return _("{p} positive ({positive}), {n} negative ({negative}).", **blanks)
    return _("Weighted, {p} positive ({positive}) and {n} negative ({negative}).", **blanks)


def _sampling_design(analysis: Analysis) -> list[str]:
    sentences = []
    if (column := analysis.dataset.sampling.cluster_column) and not analysis.dataset.merging:
        sentences.append(_("Clustered by {column}.", column=abridge(column)))
    if analysis.dataset.strata:
        n = display.count(analysis.evaluation.unlabelled_count)
        sentences.append(_("Estimated for {n} more, if labelled by score or by chance.", n=n))
    if skipped := analysis.dataset.describe_skipped():
        sentences.append(f"{skipped}.")
    return sentences


def _band(analysis: Analysis, models: int) -> str:
    assert analysis.band
    ends = {"low": display.in_full(analysis.band.low), "high": display.in_full(analysis.band.high)}
    if models == 1:
        return _("Review from {low} to {high}.", **ends)
    return _("Review from {low} to {high} for {model}.", model=abridge(analysis.name), **ends)


def describe_cuts(models: list[Analysis]) -> str:
    cuts = ", ".join(
        model.policy.describe_cut().replace(" ", "\N{NO-BREAK SPACE}") for model in models
    )
    return ngettext("Threshold: {cuts}.", "Thresholds, in order: {cuts}.", len(models), cuts=cuts)


def _probabilities(models: list[Analysis]) -> list[str]:
    return [
        _(
            "Recalibrated, the threshold of {model} stands for a probability of {share}.",
            model=abridge(model.name),
            share=display.percent(share),
        )
        for model in models
        if (share := probability_at(model, model.threshold)) is not None
    ]
