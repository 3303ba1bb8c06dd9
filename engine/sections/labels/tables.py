"""Tables of all labels at once. `found` is `None` while the intervals are being worked out."""

import math
from collections.abc import Sequence

from ...analysis.analysis import Analysis
from ...base import display
from ...base.progress import Progress, silent
from ...base.translation import _
from ...evaluators.label_uncertainty import LabelUncertainty
from ...evaluators.multilabel import each_label, label_policies
from ...inference.areas import roc_auc_interval
from ...metrics.counts import USUAL
from ...metrics.multilabel import AREAS, LABEL_AVERAGES, RATES, LabelFigures
from ..classes.tables import AVERAGE_NAMES, threshold_cell
from ..names import keys_to_show, name_of, shown_as
from ..table import Cell, ResultTable, count_cell, number_cell
from ..threshold.costs import totals_of
from ..threshold.tables import footnote, metric_cell, partial_auc_cells

WHOLE = ("subset_accuracy", "hamming_loss")
_OF_EACH_MODEL = (
    "micro_f1",
    "macro_f1",
    "weighted_f1",
    "macro_precision",
    "macro_recall",
    "macro_roc_auc",
    "macro_average_precision",
    *WHOLE,
)


def labels_table(
    analysis: Analysis,
    found: LabelUncertainty | None,
    picked: Sequence[str] = USUAL,
    progress: Progress = silent,
    is_exact: bool = False,
) -> ResultTable:
    """Slow with many labels. With `is_exact`, the thresholds have every digit."""
    rates, rows = keys_to_show(RATES, picked), []
    is_hard, conditions = analysis.is_hard, analysis.conditions
    are_rules_mixed = len({policy.rule for policy in label_policies(analysis)}) > 1
    has_costs = conditions.has_costs
    for place, one in enumerate(each_label(analysis, progress)):
        entries = {_("Label"): Cell(one.target)}
        entries[_("Support")] = count_cell(one.counts.positives)
        if not is_hard:
            entries[_("Threshold")] = threshold_cell(one.policy, are_rules_mixed, is_exact)
        for key in rates:
            own = found.each[place] if found else None
            entries[name_of(key, conditions)] = metric_cell(key, one.counts, conditions, own)
        if not is_hard:
            entries |= _areas(one, found, place) | partial_auc_cells(one)
        if has_costs:
            entries[name_of("total_cost", conditions)] = count_cell(totals_of(one).at_threshold)
        rows.append(list(entries.values()))
    return ResultTable(_("Each label"), list(entries), rows, range(len(rows)), footnote(analysis))


def _areas(one: Analysis, found: LabelUncertainty | None, place: int) -> dict[str, Cell]:
    ranking, why = one.ranking, one.ranking.why_no_curve
    of_roc = roc_auc_interval(ranking) if found else None
    of_pr = found.average_precisions[place] if found else None
    return {
        name_of("roc_auc"): number_cell(ranking.roc_auc, display.decimal, of_roc, why),
        name_of("average_precision", one.conditions): number_cell(
            one.average_precision, display.decimal, of_pr, why
        ),
    }


def averages_table(
    analysis: Analysis, figures: LabelFigures, found: LabelUncertainty | None
) -> ResultTable:
    entries = _entries(figures, found)
    keys = RATES if analysis.is_hard else (*RATES, *AREAS)
    rows = [
        [Cell(_(AVERAGE_NAMES[kind])), *(entries[f"{kind}_{key}"] for key in keys)]
        for kind in LABEL_AVERAGES
    ]
    headers = [_("Average"), *map(name_of, keys)]
    return ResultTable(_("Averages"), headers, rows, footnote=footnote(analysis))


def overall_table(
    analysis: Analysis, figures: LabelFigures, found: LabelUncertainty | None
) -> ResultTable:
    entries = _entries(figures, found)
    headers, row = [name_of(key) for key in WHOLE], [entries[key] for key in WHOLE]
    return ResultTable(_("All labels"), headers, [row], footnote=footnote(analysis))


def models_table(
    analysis: Analysis,
    figures: Sequence[LabelFigures],
    found: Sequence[LabelUncertainty | None],
) -> ResultTable:
    """With each model's own number of rows, if they differ."""
    are_hard = all(model.is_hard for model in analysis.dataset.models)
    keys = [key for key in _OF_EACH_MODEL if not (are_hard and key.endswith(AREAS))]
    has_gaps = len({own.rows for own in figures}) > 1
    rows = []
    for name, own, intervals in zip(analysis.evaluation.model_names, figures, found, strict=True):
        entries, size = _entries(own, intervals), [count_cell(own.rows)] if has_gaps else []
        rows.append([Cell(name), *size, *(entries[key] for key in keys)])
    headers = [_("Model"), *([_("Rows")] if has_gaps else []), *map(name_of, keys)]
    return ResultTable(_("Models"), headers, rows, range(len(rows)), footnote(analysis))


def pair_table(
    analysis: Analysis, names: Sequence[str], figures: Sequence[LabelFigures]
) -> ResultTable:
    """Two models' F1 and ROC AUC on each label, each on its own rows."""
    headers, columns = [_("Label")], [[Cell(name) for name in figures[0].names]]
    for key in ("f1", "roc_auc"):
        a, b = (own.of_each(key) for own in figures)
        if key == "roc_auc" and all(map(math.isnan, a - b)):
            continue
        show = shown_as(key)
        for name, values in zip(names, (a, b), strict=True):
            columns.append([number_cell(value, show) for value in values.tolist()])
            headers.append(_("{figure} of {model}", figure=name_of(key), model=name))
        columns.append([_gap_entry(gap, key) for gap in (a - b).tolist()])
        headers.append(_("Difference"))
    rows = list(zip(*columns, strict=True))
    return ResultTable(_("Label by label"), headers, rows, range(len(rows)), footnote(analysis))


def _gap_entry(gap: float, key: str) -> Cell:
    """With the same decimals all the way down the column."""
    if math.isnan(gap):
        return Cell(display.DASH, gap)
    text = f"{gap:+.3f}" if key in AREAS else f"{gap:+.1%}"
    return Cell(display.figure_text(text), gap)


def _entries(figures: LabelFigures, found: LabelUncertainty | None) -> dict[str, Cell]:
    bounds = found.overall if found else {}
    return {
        key: number_cell(value, shown_as(key), bounds.get(key))
        for key, value in figures.figures().items()
    }
