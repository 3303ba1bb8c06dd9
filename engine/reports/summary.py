"""A report as plain data, ready for strict JSON."""

import math
import operator
from dataclasses import asdict
from typing import Any

from ..analysis.analysis import Analysis
from ..base import display
from ..base.errors import Problem
from ..decisions.rules import parse_bound
from ..inference.intervals import interval, roc_auc_interval
from ..metrics.calibration import brier, calibration
from ..metrics.conditions import Conditions
from ..metrics.counts import CELLS, LISTED, METRICS, Counts
from ..metrics.multiclass import AVERAGES, CLASS_FIGURES, Confusion
from ..metrics.ranking import Ranking
from .findings import Findings, ModelFindings, PairFindings, find

Summary = dict[str, Any]
_COMPARE = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


def summarise(analysis: Analysis, by: str | None = None, bootstrap: bool = False) -> Summary:
    """What `limen report --json` prints."""
    return summary_of(find(analysis, by, bootstrap))


def summary_of(findings: Findings) -> Summary:
    analysis = findings.analysis
    predictions, evaluation = analysis.predictions, analysis.evaluation
    summary: Summary = {
        "task": "multiclass" if analysis.is_multiclass else "binary",
        "rows": len(evaluation.is_positive),
        "skipped_rows": predictions.skipped_rows,
        "label": predictions.choices.label,
        "weight": predictions.choices.weight,
        "slice": analysis.settings.slice and analysis.settings.slice.describe(),
        "notes": findings.notes,
    }
    if analysis.is_multiclass:
        summary["classes"] = predictions.classes
        summary["models"] = list(map(_many_classes, evaluation.model_names, evaluation.confusions))
    else:
        summary["positive"] = analysis.settings.positive
        summary["conditions"] = asdict(analysis.conditions)
        summary["models"] = [_model(model) for model in findings.models]
        summary["comparisons"] = [_pair(pair) for pair in findings.pairs]
    strict: Summary = _strict(summary)
    return strict


def _figures(ranking: Ranking, counts: Counts, conditions: Conditions) -> Summary:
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


def _model(found: ModelFindings) -> Summary:
    one = found.analysis
    ranking, cut = one.ranking, one.settings.cut
    model: Summary = {
        "name": one.name,
        "threshold": None if ranking.is_hard else one.threshold,
        "operator": "<=" if cut.lower_is_positive else ">=",
        "rule": cut.rule and str(cut.rule),
        "guarantee": cut.rule and cut.rule.confidence,
        **_figures(ranking, one.counts, one.conditions),
        "baseline_accuracy": one.conditions.apply(one.counts).baseline,
        "cost": one.figure("cost"),
        "per_1000": asdict(one.conditions.among(1000, one.counts)),
        "brier": brier(ranking),
        "ece": calibration(ranking).error if ranking.is_probability else None,
    }
    if found.resampled:
        model["intervals"]["average_precision"] = found.resampled.average_precision
    if found.optimism:
        model["out_of_bag"] = found.optimism.expected | {
            "thresholds": found.optimism.thresholds,
            "unmet": found.optimism.unmet,
        }
    if found.slices:
        model["slices"] = [
            {"value": part.value, "rows": sum(len(side.scores) for side in own.sides)}
            | _figures(own, own.at(one.threshold), one.conditions)
            for part, own in found.slices
        ]
    return model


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


def _many_classes(name: str, confusion: Confusion) -> Summary:
    columns = {figure: confusion.of_each_class(figure).tolist() for figure in CLASS_FIGURES}
    columns["support"] = confusion.counts.positives.tolist()
    return {
        "name": name,
        "matrix": confusion.matrix,
        "accuracy": confusion.accuracy,
        **{
            f"{kind}_{figure}": confusion.average(figure, kind)
            for kind in AVERAGES
            for figure in CLASS_FIGURES
        },
        **{f"top_{k}_accuracy": share for k, share in confusion.top_k.items()},
        "per_class": [
            {"class": name} | {figure: values[place] for figure, values in columns.items()}
            for place, name in enumerate(confusion.classes)
        ],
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


def unmet(summary: Summary, requirement: str) -> list[str]:
    """A sentence for each model that fails a bound such as `recall>=0.9`. Undefined fails."""
    parsed = parse_bound(requirement)
    models = summary["models"]
    known = [
        key
        for key, value in models[0].items()
        if isinstance(value, int | float | None) and key not in ("rule", "guarantee", "threshold")
    ]
    if parsed is None or parsed[0] not in known:
        hint = " For one class against the rest, add --positive." if "classes" in summary else ""
        raise Problem(
            f"“{requirement}” is not a requirement. Write one like 'accuracy>=0.9', with any of "
            f"{display.listing(known, 40)}.{hint}"
        )
    key, comparison, bound = parsed
    if key in METRICS and bound > 1:
        raise Problem(f"{key} is never above 1. Write a percentage with its sign, as in 10%.")
    return [
        f"{model['name']} does not meet {requirement}: {key} is "
        f"{'undefined' if model.get(key) is None else display.exact(model[key])}."
        for model in models
        if model.get(key) is None or not _COMPARE[comparison](model[key], bound)
    ]
