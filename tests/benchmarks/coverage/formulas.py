"""The intervals by formula, each beside the percentile bootstrap of the rows or the clusters."""

from dataclasses import replace

import numpy as np
import polars as pl

from engine import Conditions, analyse
from engine.dataset.columns import Columns
from engine.evaluators.tasks import evaluator_of
from engine.inference.intervals import net_benefit_interval

_DRAWS, _FPRS, _COST_FP, _COST_FN = 200, (0.001, 0.02, 0.1, 0.3), 0.1, 1.0
_OF_MATRIX = {
    "F1, F2": ("f1", "f_beta"),
    "MCC, kappa, balanced accuracy": ("mcc", "kappa", "balanced_accuracy"),
    "Cost": ("cost",),
    "PR-AUC": ("average_precision",),
}


def of_matrix(recall, fpr, prevalence):
    tp, fn = prevalence * recall, prevalence * (1 - recall)
    fp, tn = (1 - prevalence) * fpr, (1 - prevalence) * (1 - fpr)
    chance = prevalence * (tp + fp) + (1 - prevalence) * (tn + fn)
    return {
        "prevalence": prevalence,
        "accuracy": tp + tn,
        "f1": 2 * tp / (2 * tp + fp + fn),
        "f_beta": 5 * tp / (5 * tp + fp + 4 * fn),
        "mcc": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
        "kappa": (tp + tn - chance) / (1 - chance),
        "balanced_accuracy": (recall + 1 - fpr) / 2,
        "cost": _COST_FP * fp + _COST_FN * fn,
        "net_benefit": tp - fp / 4,
    }


def of_curve(recalls, fprs, prevalence, limit):
    """The curves run along the last axis, from flagging nothing to flagging all."""
    hits, rises, runs = prevalence * recalls, np.diff(recalls), np.diff(fprs)
    precisions = hits / np.maximum(hits + (1 - prevalence) * fprs, 1e-300)
    inside = ((limit - fprs[..., :-1]) / np.maximum(runs, 1e-300)).clip(0, 1)
    until_equal = ((1 - recalls - fprs)[..., :-1] / np.maximum(rises + runs, 1e-300)).clip(0, 1)
    return {
        "average_precision": (rises * precisions[..., 1:]).sum(-1),
        "ks": abs(recalls - fprs).max(-1),
        "eer": (runs * until_equal).sum(-1),
        "recall_at_fpr": (recalls * (fprs <= limit + 1e-12)).max(-1),
        "partial_auc": (runs * inside * (recalls[..., :-1] + rises * inside / 2)).sum(-1),
    }


@np.errstate(all="ignore")
def note_formulas(design, dataset, threshold, random, tally):
    """A miss costs the same each time, or by row a log-normal amount of that mean."""
    amounts = _COST_FN * random.lognormal(-0.5, 1, len(dataset))
    dataset = replace(dataset, columns=Columns(pl.DataFrame({"amount": amounts})))
    scores, labels = dataset.models[0].scores_for(1, None), dataset.truth == 1
    weights, limit = _resampled_weights(dataset.sampling, len(labels), random), random.choice(_FPRS)
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.diff(scores[order], append=np.inf))
    tp, fp = (
        np.pad((weights * side)[:, order].cumsum(1)[:, ends], ((0, 0), (1, 0)))
        for side in (labels, ~labels)
    )
    recalls, fprs = tp / tp[:, -1:], fp / fp[:, -1:]
    flagged = (scores[order][ends] >= threshold).sum()
    missed = weights @ (amounts * labels * (scores < threshold)) / tp[:, -1]
    for assumed, suffix in ((None, ""), (0.01, " at 1% prevalence")):
        share = assumed or design.prevalence
        shares = np.full(_DRAWS, assumed) if assumed else tp[:, -1] / weights.sum(1)
        truth = of_matrix(*design.model.rates(threshold), share) | of_curve(
            *design.model.curve, share, limit
        )
        drawn = of_matrix(recalls[:, flagged], fprs[:, flagged], shares) | of_curve(
            recalls, fprs, shares[:, None], limit
        )
        drawn["by row"] = shares * missed + _COST_FP * (1 - shares) * fprs[:, flagged]
        truth["by row"] = truth["cost"]
        conditions = Conditions(_COST_FP, _COST_FN, assumed, beta=2)
        estimates, by_row = (
            evaluator_of(
                analyse(
                    dataset, threshold=threshold, conditions=given, at_fpr=limit, partial_fpr=limit
                )
            ).estimates()
            for given in (conditions, replace(conditions, cost_fn="amount"))
        )
        shown = [
            (name, key, estimates[key].interval) for name in _OF_MATRIX for key in _OF_MATRIX[name]
        ]
        shown.append(("Cost by row", "by row", by_row["cost"].interval))
        shown.append(
            ("Net benefit", "net_benefit", net_benefit_interval(estimates.counts, 0.2, conditions))
        )
        if assumed:
            shown.append(("Accuracy", "accuracy", estimates["accuracy"].interval))
        else:
            keys = "prevalence", "ks", "eer", "recall_at_fpr", "partial_auc"
            shown += [(key, key, estimates[key].interval) for key in keys]
        for name, key, bounds in shown:
            usual = np.quantile(
                np.nan_to_num(drawn[key], nan=np.nanmedian(drawn[key])), (0.025, 0.975)
            )
            tally.interval(name + suffix, key, bounds, truth[key], usual)


def _resampled_weights(sampling, size, random):
    units = np.arange(size) if sampling.clusters is None else sampling.clusters
    multiples = random.poisson(1, (_DRAWS, units.max() + 1))[:, units]
    return multiples * (1.0 if sampling.weights is None else sampling.weights)
