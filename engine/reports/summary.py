"""A report as plain data, ready for strict JSON."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ..analysis.analysis import Analysis
from ..analysis.parts import BINARY_FIGURES, Part, mean_and_deviation
from ..inference.intervals import interval, roc_auc_interval
from ..metrics.calibration import brier, calibration
from ..metrics.counts import CELLS, LISTED
from ..metrics.multiclass import CLASS_FIGURES
from ..metrics.ranking import Ranking
from .findings import Findings, ModelFindings, PairFindings

Summary = dict[str, Any]


def summary_of(findings: Findings) -> Summary:
    analysis = findings.analysis
    dataset, subset = analysis.dataset, analysis.settings.subset
    filters = [one.describe() for one in subset.filters]
    summary: Summary = {
        "task": analysis.settings.task.value,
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
        "notes": findings.notes,
    }
    if analysis.is_multiclass:
        summary["classes"] = dataset.classes
        summary["models"] = [_many_classes(one.analysis) | _parts(one) for one in findings.models]
    else:
        summary["positive"] = analysis.settings.positive
        summary["conditions"] = asdict(analysis.conditions)
        summary["models"] = [_two_classes(one) | _parts(one) for one in findings.models]
        summary["comparisons"] = [_pair(pair) for pair in findings.pairs]
    strict: Summary = _strict(summary)
    return strict


def _figures(ranking: Ranking, analysis: Analysis) -> Summary:
    counts, conditions = ranking.at(analysis.threshold), analysis.conditions
    return {
        "n": counts.total,
        "prevalence": counts.prevalence,
        **{cell: getattr(counts, cell) for cell in CELLS},
        **{metric.key: conditions.figure(metric.key, counts) for metric in LISTED},
        "roc_auc": ranking.roc_auc,
        "average_precision": ranking.average_precision_in(conditions),
        "intervals": {metric.key: interval(metric.key, counts, conditions) for metric in LISTED}
        | {"roc_auc": roc_auc_interval(ranking)},
    }


def _two_classes(found: ModelFindings) -> Summary:
    one = found.analysis
    ranking, policy = one.ranking, one.settings.policy
    model: Summary = {
        "name": one.name,
        "threshold": None if ranking.is_hard else one.threshold,
        "scale": None if ranking.is_hard else ranking.scale,
        "operator": "<=" if policy.lower_is_positive else ">=",
        "rule": policy.rule and str(policy.rule),
        "guarantee": policy.rule and policy.rule.confidence,
        **_figures(ranking, one),
        "baseline_accuracy": one.conditions.apply(one.counts).baseline,
        "cost": one.figure("cost"),
        "per_1000": asdict(one.conditions.among(1000, one.counts)),
        "brier": brier(ranking),
        "ece": calibration(shares).error if (shares := ranking.as_probabilities) else None,
    }
    if found.resampled:
        model["intervals"]["average_precision"] = found.resampled.average_precision
    if found.optimism:
        model["out_of_bag"] = found.optimism.expected | {
            "thresholds": found.optimism.thresholds,
            "unmet": found.optimism.unmet,
        }
    return model


def _many_classes(analysis: Analysis) -> Summary:
    confusion = analysis.confusion
    columns = {figure: confusion.of_each_class(figure).tolist() for figure in CLASS_FIGURES}
    columns["support"] = confusion.counts.positives.tolist()
    return {
        "name": analysis.name,
        "n": confusion.matrix.sum(),
        "matrix": confusion.matrix,
        **confusion.figures(),
        **{f"top_{k}_accuracy": share for k, share in confusion.top_k.items()},
        "per_class": [
            {"class": name} | {figure: values[place] for figure, values in columns.items()}
            for place, name in enumerate(confusion.classes)
        ],
    }


def _parts(found: ModelFindings) -> Summary:
    one = found.analysis
    kinds = {"splits": found.splits, "folds": found.folds, "slices": found.slices}
    summary: Summary = {
        kind: [_part(part, one) for part in parts] for kind, parts in kinds.items() if parts
    }
    return summary | _over_folds(found.folds, one)


def _part(part: Part, analysis: Analysis) -> Summary:
    figures = part.class_figures or _figures(part.ranking, analysis)
    return {"value": part.name, "rows": part.row_count, "n": part.ranking.total, **figures}


def _over_folds(folds: Sequence[Part], analysis: Analysis) -> Summary:
    if not folds:
        return {}
    keys = list(folds[0].class_figures or BINARY_FIGURES)
    figures = [fold.figures(analysis, keys) for fold in folds]
    spreads = {key: mean_and_deviation(own[key] for own in figures) for key in keys}
    return {
        "fold_mean": {key: spread[0] for key, spread in spreads.items()},
        "fold_sd": {key: spread[1] for key, spread in spreads.items()},
    }


def _pair(pair: PairFindings) -> Summary:
    return {
        "a": pair.a,
        "b": pair.b,
        "roc_auc_difference": pair.difference.value,
        "roc_auc_difference_interval": pair.difference.interval,
        "delong_p": pair.difference.p,
        "delong_p_holm": pair.difference.adjusted_p,
        **asdict(pair.agreement),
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
