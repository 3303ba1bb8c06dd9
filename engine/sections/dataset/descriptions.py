"""What is being judged, in plain sentences."""

from collections.abc import Iterator, Sequence
from decimal import ROUND_UP, Context

import numpy as np

from ...analysis.analysis import Analysis
from ...analysis.one_vs_rest import within
from ...analysis.savings import base_of
from ...base import display
from ...base.arrays import pick
from ...base.translation import N_, _, ngettext
from ...base.vocabulary import Vocabulary
from ...dataset.dataset import Dataset, Omission
from ...metrics.scales import ScoreScale

SCALE_NAMES = {
    ScoreScale.PROBABILITY: N_("probability"),
    ScoreScale.PERCENT: N_("percent"),
    ScoreScale.LOGIT: N_("logit"),
    ScoreScale.RAW: N_("raw"),
}


def row_count(rows: float) -> str:
    return ngettext("{count} row", "{count} rows", rows, count=display.count(rows))


def _cluster_count(count: int) -> str:
    return ngettext("{count} cluster", "{count} clusters", count, count=display.count(count))


def rows_judged(analysis: Analysis) -> int:
    """Return how many rows the results are about, which an estimate takes beyond the labelled."""
    evaluation = analysis.evaluation
    are_all_judged = analysis.dataset.strata or not evaluation.row_count
    return evaluation.row_count + (evaluation.unlabelled_count if are_all_judged else 0)


def headline(analysis: Analysis) -> str:
    """Return a few facts for the toolbar."""
    dataset, evaluation = analysis.dataset, analysis.evaluation
    scored, rows = rows_scored(analysis), evaluation.row_count
    labels = [dataset.name, judged_size(analysis)]
    if scored < rows:
        counts = {"own": display.count(scored), "count": display.count(rows)}
        labels[1] = ngettext(
            "{own} of {count} row scored", "{own} of {count} rows scored", rows, **counts
        )
    if count := evaluation.cluster_count:
        labels.append(_cluster_count(count))
    if dataset.counting:
        labels.append(_("on a grid") if analysis.sample.model.grid else _("counted"))
    elif dataset.sampling.weight_column and not _counts_cases(analysis):
        labels.append(_("weighted by {column}", column=dataset.sampling.weight_column))
    if analysis.is_multilabel:
        labels.append(_("{count} labels", count=display.count(len(dataset.classes))))
    elif len(dataset.classes) > 2 and not dataset.is_multilabel:
        labels.append(_("{count} classes", count=display.count(len(dataset.classes))))
    if scored and not analysis.is_aggregate:
        labels.append(_("{share} positive", share=display.percent(analysis.counts.prevalence)))
    return " · ".join(labels)


def judged_size(analysis: Analysis) -> str:
    """Return the number of rows in words; or of cases, where each row is a count of them."""
    if not _counts_cases(analysis):
        return row_count(rows_judged(analysis))
    cases = analysis.counts.total
    return ngettext("{count} case", "{count} cases", cases, count=display.count(cases))


def _counts_cases(analysis: Analysis) -> bool:
    dataset = analysis.dataset
    return dataset.sampling.is_counted and not (analysis.is_aggregate or dataset.counting)


def rows_scored(analysis: Analysis) -> int:
    rows = within(analysis.evaluation.rows, analysis.sample.model.covered)
    return analysis.dataset.size(rows)


def describe_dataset(analysis: Analysis) -> list[str]:
    """Return sentences on how the data is read."""
    dataset, positive = analysis.dataset, analysis.settings.view.target
    names, kinds = dataset.model_names(positive), dict[str, list[str]]()
    for name, model in zip(names, analysis.each_model(), strict=True):
        kinds.setdefault(_kind_of_output(model), []).append(name)
    return [
        *_describe_size(dataset),
        *_describe_truth(analysis),
        *(_(text, models=display.listing(models)) for text, models in kinds.items()),
        *_describe_scales(dataset, names),
        *filter(None, map(describe_formula, analysis.each_model())),
        *describe_design(dataset),
    ]


def describe_formula(analysis: Analysis) -> str:
    """Return a sentence on how the model in view is derived; empty if it is not."""
    if analysis.sample.model.combination:
        return " ".join(_describe_combination(analysis))
    if not (saving := analysis.sample.model.saving):
        return ""
    base = analysis.of_model(base_of(saving, analysis.dataset))
    text = (
        N_("{model} is {formula}, where p is {base} as a calibrated probability.")
        if saving.calibrator
        else N_("{model} is {formula}, where p is {base}.")
    )
    sentence = _(text, model=analysis.name, formula=saving, base=base.name)
    if any(analysis.conditions.cost_columns):
        return sentence
    return f"{sentence} {_('It was made for other costs than those in force.')}"


def _describe_combination(analysis: Analysis) -> Iterator[str]:
    formula, fit = analysis.sample.model.combination, analysis.sample.model.fit
    assert formula
    yield _(
        "{model} is the probability of {positive} by logistic regression: 1 / (1 + exp(−z)), where "
        "z = {formula}.",
        model=analysis.name,
        positive=formula.positive,
        formula=formula,
    )
    if fit is None:
        yield _("It was fitted on other data.")
        return
    if not fit.is_out_of_fold:
        text = N_("It was fitted on {rows} outside the judged split, with no penalty.")
    elif analysis.dataset.sampling.shared_clusters is None:
        text = N_("It was fitted on {rows} with no penalty, and is judged out of fold.")
    else:
        text = N_(
            "It was fitted on {rows} with no penalty, and is judged out of fold with clusters kept "
            "whole."
        )
    yield _(text, rows=row_count(len(fit.rows)))
    yield from fit.cautions


def _kind_of_output(analysis: Analysis) -> str:
    if analysis.sample.model.confidence is not None:
        return N_("A class and the confidence in it: {models}.")
    if analysis.is_hard:
        return N_("Hard predictions: {models}.")
    if analysis.is_multilabel:
        return N_("A score for each label: {models}.")
    if analysis.is_multiclass:
        return N_("A score for each class: {models}.")
    if analysis.policy.lower_is_positive:
        return N_("Score: {models}, where lower means positive.")
    return N_("Score: {models}, where higher means positive.")


def _describe_size(dataset: Dataset) -> Iterator[str]:
    rows, skipped = dataset.rows_read, dataset.skipped_rows
    text = N_("{rows}, and {skipped} left out.") if skipped else "{rows}."
    if skipped and dataset.merging:
        yield f"{row_count(rows - skipped)}; {dataset.describe_skipped()}."
    else:
        yield _(text, rows=row_count(rows - skipped), skipped=display.count(skipped))
    if dataset.sampling.weight_column and not dataset.counting:
        yield _("Rows are weighted by {column}.", column=dataset.sampling.weight_column)


def _describe_truth(analysis: Analysis) -> Iterator[str]:
    dataset, count = analysis.dataset, display.count(len(analysis.dataset.classes))
    if analysis.is_multilabel:
        names = display.listing((display.shorten(name) for name in dataset.classes), 6)
        yield _("A row can have any of {count} labels: {names}.", count=count, names=names)
    elif analysis.label is not None:
        blanks = {"count": count, "label": analysis.label, "share": _positive_share(analysis)}
        yield _("Of the {count} labels, only “{label}” is judged ({share}).", **blanks)
    elif dataset.label is None:
        return
    elif analysis.is_multiclass:
        count = display.count(analysis.confusion.is_averaged.sum().item())  # no stray answers
        yield _("There are {count} classes in {label}.", count=count, label=dataset.label)
    else:
        blanks = {"positive": analysis.target, "share": _positive_share(analysis)}
        yield _("Positive: {label} = {positive} ({share}).", label=dataset.label, **blanks)


def _positive_share(analysis: Analysis) -> str:
    """Return the share of positives among the rows that any model is judged on."""
    dataset, rows = analysis.dataset, analysis.evaluation.rows
    is_positive = dataset.is_of(analysis.sample.positive, rows)
    weights = dataset.sampling.on_rows(rows).weights
    has_rows = len(is_positive) and (weights is None or weights.any())
    return display.percent(float(np.average(is_positive, weights=weights)) if has_rows else np.nan)


def _describe_scales(dataset: Dataset, names: Sequence[str]) -> Iterator[str]:
    scored = [
        (model.scale, name)
        for model, name in zip(dataset.models, names, strict=True)
        if model.has_scores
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
    if dataset.sampling.cluster_column and (clusters := dataset.sampling.cluster_count):
        text = N_("Rows with the same {column} belong together, in {clusters}.")
        yield _(text, column=dataset.sampling.cluster_column, clusters=_cluster_count(clusters))


def describe_counting(analysis: Analysis) -> Iterator[str]:
    """Yield that the rows were only counted, if so, and how far off each model's areas can be."""
    if analysis.dataset.counting is None:
        return
    yield _("The rows were counted where they are stored. The counts at the threshold are exact.")
    for model in analysis.each_model():
        if (grid := model.sample.model.grid) and not model.is_aggregate:
            roc_error, pr_error = map(_rounded_up, model.ranking.grid_errors(model.conditions))
            yield _(
                "{model} is on a grid of {count} scores, so its ROC AUC is within {roc} of the "
                "rows' own and its PR-AUC within {pr}. Their intervals leave that out.",
                model=model.name,
                count=display.count(len(grid.means)),
                roc=roc_error,
                pr=pr_error,
            )
    if analysis.model_count > 1:
        yield _("Each model was counted apart, so none is tested against another.")


def _rounded_up(bound: float) -> str:
    return display.localised(f"{Context(prec=2, rounding=ROUND_UP).create_decimal(bound):f}")


def describe_omission(omission: Omission) -> str:
    rows, first = len(omission.lines), display.listing(omission.lines[:5].tolist())
    return ngettext(
        "{reason} That is {count} row: number {lines}.",
        "{reason} That is {count} rows: numbers {lines}.",
        rows,
        reason=omission.reason,
        count=display.count(rows),
        lines=_("{names} and others", names=first) if rows > 5 else first,
    )


def describe_subset(analysis: Analysis) -> list[str]:
    """Return a sentence on which rows are judged, unless all are."""
    subset, rows = analysis.subset.describe(), rows_judged(analysis)
    if not subset:
        return []
    text = _("Every number is for {subset} only: {rows}.", subset=subset, rows=row_count(rows))
    return [text, *analysis.subset.describe_undecided(analysis.dataset)]


def describe_unknown(analysis: Analysis) -> list[str]:
    """Return a sentence on the rows that lack a truth for the label in view, if any do."""
    dataset = analysis.dataset
    known = None if analysis.label is None else dataset.known(analysis.sample.positive)
    if known is None:
        return []
    rows = within(analysis.evaluation.scored_rows, dataset.labelled)
    unknown = int(np.count_nonzero(~pick(known, rows)))
    text = ngettext(
        "“{label}” is not known for {count} row, which is left out.",
        "“{label}” is not known for {count} rows, which are left out.",
        unknown,
        label=analysis.target,
        count=display.count(unknown),
    )
    return [text] if unknown else []


def describe_scored_rows(analysis: Analysis) -> list[str]:
    """Return a sentence on the rows that the model scored, unless it scored all."""
    scored, rows = rows_scored(analysis), analysis.evaluation.row_count
    if scored == rows:
        return []
    text = N_("{model} scored {own} of the {count} rows, and is judged on those.")
    return [_(text, model=analysis.name, own=display.count(scored), count=display.count(rows))]


def clinical_words(dataset: Dataset | None) -> Vocabulary:
    """Return the clinical vocabulary, which says "patients" only where that is true."""
    if dataset is None:
        return Vocabulary(True, are_cases_patients=True, are_rows_patients=True)
    is_clustered = dataset.sampling.shared_clusters is not None
    return Vocabulary(True, not is_clustered, not (is_clustered or dataset.sampling.is_counted))
