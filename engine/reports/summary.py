"""A report as plain data, ready for strict JSON."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ..analysis.analysis import Analysis
from ..analysis.results import Results
from ..evaluators.groups import BINARY_FIGURES, GroupResult
from ..evaluators.multilabel import each_label
from ..evaluators.uncertainty import Intervals, intervals_in
from ..inference.areas import delong_interval, roc_auc_interval, standardised
from ..inference.folds import OverFolds
from ..inference.paired import Difference
from ..metrics.counts import CELLS, LISTED
from ..metrics.multiclass import CLASS_FIGURES
from ..metrics.ranking import Ranking
from ..sections.abstention.section import AbstentionSection
from ..sections.band.section import BandSection
from ..sections.calibration.section import CalibrationSection, RecalibrationSection
from ..sections.classes.tables import own_thresholds
from ..sections.label_errors.section import label_errors_summary
from ..sections.labels.section import LabelPairFindings
from ..sections.slice_search.section import weak_slices_summary
from ..sections.slices.section import gains_summary
from ..sections.threshold.costs import cost_figures
from .findings import ClassPairFindings, Findings, ModelFindings, PairFindings

Summary = dict[str, Any]


def summary_of(findings: Findings) -> Summary:
    analysis = findings.analysis
    dataset, subset = analysis.dataset, analysis.subset
    filters = [one.describe() for one in subset.filters]
    summary: Summary = {
        "task": analysis.task.value,
        "rows": analysis.evaluation.row_count,
        "skipped_rows": dataset.skipped_rows,
        "missing": [
            {"column": one.column, "rows": len(one.lines), "reason": one.reason}
            for one in dataset.omissions
        ],
        "label": dataset.label,
        "weight": dataset.sampling.weight_column,
        "cluster": dataset.sampling.cluster_column,
        "clusters": analysis.evaluation.cluster_count,
        "split": subset.split,
        "slice": ", ".join(filters) or None,
        "every": findings.slicing and findings.slicing.every,
        "notes": findings.notes,
    }
    if analysis.is_multiclass:
        summary["classes"] = dataset.classes
        summary["models"] = [_many_classes(one) | _parts(one) for one in findings.models]
        summary["comparisons"] = [_class_pair(pair) for pair in findings.class_pairs]
    elif analysis.is_multilabel:
        summary["labels"] = dataset.classes
        summary["conditions"] = asdict(analysis.conditions)
        summary["models"] = [_all_labels(one) | _parts(one) for one in findings.models]
        summary["comparisons"] = [_label_pair(analysis, pair) for pair in findings.label_pairs]
    else:
        summary["positive"] = analysis.target
        summary["conditions"] = asdict(analysis.conditions)
        summary["models"] = [_two_classes(one) | _parts(one) for one in findings.models]
        summary["comparisons"] = [_pair(pair) for pair in findings.pairs]
    for model, found in zip(summary["models"], findings.models, strict=True):
        if found.label_errors is not None:
            model["label_errors"] = label_errors_summary(found.label_errors)
    if findings.gains:
        summary["gains"] = [gains_summary(one) for one in findings.gains]
    strict: Summary = _strict(summary)
    return strict


def _figures(ranking: Ranking, intervals: Intervals, partial_fpr: float | None) -> Summary:
    counts, conditions = intervals.counts, intervals.conditions
    return {
        "n": counts.total,
        "prevalence": counts.prevalence,
        **{cell: getattr(counts, cell) for cell in CELLS},
        **{metric.key: conditions.figure(metric.key, counts) for metric in LISTED},
        "roc_auc": ranking.roc_auc,
        "average_precision": ranking.average_precision_in(conditions),
        **_partial_auc(ranking, partial_fpr),
        "intervals": {metric.key: intervals.around(metric.key) for metric in LISTED}
        | {"roc_auc": roc_auc_interval(ranking), "roc_auc_delong": delong_interval(ranking)},
    }


def _partial_auc(ranking: Ranking, most_fpr: float | None) -> Summary:
    if most_fpr is None:
        return {}
    area = ranking.partial_roc_auc(most_fpr)
    return {"partial_auc": area, "partial_auc_standardised": standardised(area, most_fpr)}


def _two_classes(found: ModelFindings, wants_calibration: bool = True) -> Summary:
    one = found.analysis
    ranking, policy = one.ranking, one.policy
    model: Summary = {
        "name": one.name,
        "threshold": None if ranking.is_hard else one.threshold,
        "scale": None if ranking.is_hard else ranking.scale,
        "operator": "<=" if policy.lower_is_positive else ">=",
        "rule": policy.rule and str(policy.rule),
        "guarantee": policy.rule and policy.rule.confidence,
        **RecalibrationSection(one, found.results).summary(),
        **_figures(ranking, found.intervals, one.partial_fpr),
        "baseline_accuracy": one.conditions.apply(one.counts).baseline,
        "cost": one.figure("cost"),
        **cost_figures(one),
        "per_1000": asdict(one.conditions.among(1000, one.counts)),
        **(CalibrationSection(one, found.results).summary() if wants_calibration else {}),
        **BandSection(one, found.results).summary(),
    }
    if found.resampled:
        model["intervals"]["average_precision"] = found.resampled.average_precision
    if found.optimism:
        model["out_of_bag"] = found.optimism.expected | {
            "thresholds": found.optimism.thresholds,
            "unmet": found.optimism.unmet,
        }
    return model


def _many_classes(found: ModelFindings) -> Summary:
    analysis, intervals = found.analysis, found.class_intervals
    assert intervals, "`find` works them out for many classes"
    confusion = analysis.confusion
    columns = {figure: confusion.of_each_class(figure).tolist() for figure in CLASS_FIGURES}
    policies = own_thresholds(analysis)
    columns["support"] = confusion.counts.positives.tolist()
    return {
        "name": analysis.name,
        "n": confusion.matrix.sum(),
        "matrix": confusion.matrix,
        **RecalibrationSection(analysis, found.results).summary(),
        **confusion.figures(),
        **{f"top_{k}_accuracy": share for k, share in confusion.top_k.items()},
        "intervals": dict(intervals.overall),
        **CalibrationSection(analysis, found.results).summary(),
        **AbstentionSection(analysis, found.results).summary(),
        "per_class": [
            {
                "class": name,
                **{figure: values[place] for figure, values in columns.items()},
                **({"threshold": policy.threshold} if (policy := policies[place]) else {}),
                "intervals": {key: own[place] for key, own in intervals.of_each_class.items()},
            }
            for place, name in enumerate(confusion.classes)
        ],
    }


def _all_labels(found: ModelFindings) -> Summary:
    analysis, labels = found.analysis, found.labels
    assert labels, "`find` works them out for all labels"
    uncertainty, per_label = labels.uncertainty, []
    for place, one in enumerate(each_label(analysis)):
        intervals = uncertainty.each[place]
        own = _two_classes(ModelFindings(one, Results(), intervals), labels.wants_calibration)
        own["intervals"]["average_precision"] = uncertainty.average_precisions[place]
        unmet = one.policy.unmet
        about = {"name": one.target, "support": one.counts.positives}
        per_label.append(own | about | {"unmet": unmet and unmet.reason})
    return {
        "name": analysis.name,
        "n": labels.figures.total,
        **labels.figures.figures(),
        "intervals": uncertainty.overall,
        **({"out_of_bag": uncertainty.expected} if uncertainty.expected else {}),
        "per_label": per_label,
    }


def _parts(found: ModelFindings) -> Summary:
    one = found.analysis
    kinds = {
        "splits": [_part(part, intervals_in(one, part), one) for part in found.splits],
        "folds": [_part(part, intervals_in(one, part), one) for part in found.folds],
        "slices": [
            _part(judged.part, judged.intervals, one) | {"p": judged.p, "worse": judged.is_worse}
            for judged in sorted(found.slices, key=lambda judged: judged.place)
        ],
    }
    weak = weak_slices_summary(
        one, found.search, lambda part: _part(part, intervals_in(one, part), one)
    )
    listed = {kind: parts for kind, parts in kinds.items() if parts}
    return listed | _over_folds(found.folds, one) | weak


def _part(part: GroupResult, intervals: Intervals, analysis: Analysis) -> Summary:
    if part.class_figures and part.hits:
        figures: Summary = {**part.class_figures, "intervals": dict(part.class_intervals)}
        figures |= AbstentionSection(analysis, Results()).group_summary(part)
    else:
        figures = _figures(part.ranking, intervals, analysis.partial_fpr)
        figures["flagged"] = intervals.counts.flagged
        figures["total_cost"] = part.total_cost(analysis)
        figures |= BandSection(analysis, Results()).group_summary(part)
    return {"value": part.name, "rows": part.row_count, "n": part.size, **figures}


def _over_folds(folds: Sequence[GroupResult], analysis: Analysis) -> Summary:
    if not folds:
        return {}
    keys = list(folds[0].class_figures or BINARY_FIGURES)
    figures = [fold.figures(analysis, keys) for fold in folds]
    spreads = {key: OverFolds.of(own[key] for own in figures) for key in keys}
    return {
        "fold_mean": {key: spread.mean for key, spread in spreads.items()},
        "fold_sd": {key: spread.deviation for key, spread in spreads.items()},
    }


def _pair(pair: PairFindings) -> Summary:
    decisions, delong = pair.decisions, pair.ranking.delong
    summary: Summary = {"a": pair.a, "b": pair.b, "rows": decisions.rows}
    for key, difference in pair.differences.items():
        summary |= _difference(key, difference)
    return summary | {
        "delong_interval": delong and delong.interval,
        "delong_p": delong and delong.p,
        "delong_p_holm": pair.ranking.delong_p_holm,
        **(decisions.positives + decisions.negatives)._asdict(),
        "positives": decisions.positives._asdict(),
        "negatives": decisions.negatives._asdict(),
        "mcnemar_p": decisions.mcnemar_p,
    }


def _class_pair(pair: ClassPairFindings) -> Summary:
    found = pair.comparison
    return {
        "a": pair.a,
        "b": pair.b,
        "rows": found.rows,
        **_difference("accuracy", found.accuracy),
        **found.counts._asdict(),
        "mcnemar_p": found.mcnemar_p,
    }


def _label_pair(analysis: Analysis, pair: LabelPairFindings) -> Summary:
    names, found = analysis.evaluation.model_names, pair.comparison
    summary: Summary = {"a": names[pair.a], "b": names[pair.b], "rows": found.rows}
    for key, difference in found.differences.items():
        summary |= _difference(key, difference)
    return summary


def _difference(key: str, difference: Difference) -> Summary:
    return {
        f"{key}_difference": difference.value,
        f"{key}_difference_interval": difference.interval,
        f"{key}_difference_p": difference.reported_p,
    }


def _strict(value: Any) -> Any:
    """JSON has no NaN, which becomes null, and no infinity, which becomes text."""
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, float):
        return None if math.isnan(value) else str(value) if math.isinf(value) else float(value)
    return value.tolist() if hasattr(value, "tolist") else value
