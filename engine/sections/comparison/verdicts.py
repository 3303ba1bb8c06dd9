"""Which of two models is better, in plain sentences and as a table of differences."""

import math
from collections.abc import Callable, Mapping

from ...analysis.analysis import Analysis
from ...base import display
from ...base.translation import _, ngettext
from ...evaluators.comparison import Cuts, DecisionComparison, RankingComparison
from ...evaluators.multiclass import AccuracyComparison
from ...inference.areas import FEWEST_FOR_DELONG
from ...inference.paired import Difference
from ...inference.resampling import FEWEST_FOR_BOOTSTRAP
from ...metrics.conditions import AS_IN_FILE
from ..names import name_of, shown_as
from ..table import Cell, ResultTable
from ..threshold.tables import footnote


def on_shared_rows(shared: int, judged: int) -> list[str]:
    """Nothing where both models cover every row that is being judged."""
    if shared == judged:
        return []
    return [
        ngettext(
            "They are compared on the {count} row that both scored.",
            "They are compared on the {count} rows that both scored.",
            shared,
            count=display.count(shared),
        )
    ]


def on_ranking(comparison: RankingComparison, a: str, b: str) -> str:
    difference = comparison.roc_auc
    if math.isnan(difference.value):
        return _("ROC AUC cannot be compared: it is undefined for at least one of the models.")
    if difference.interval is None:
        return _(
            "The ROC AUCs are not tested: that needs {fewest} cases in each class, and two "
            "rankings "
            "that differ.",
            fewest=FEWEST_FOR_DELONG,
        )
    if comparison.is_suspect:
        return _("Check the directions first, since one AUC is well under 0.5.")
    if comparison.winner:
        return _("{model} ranks better, beyond chance.", model={"a": a, "b": b}[comparison.winner])
    return _("The difference in ranking could be chance.")


def on_decisions(comparison: DecisionComparison, a: str, b: str) -> str:
    """Of each true class apart, so that no model is praised for flagging next to nothing."""
    recall, specificity, names = comparison.recall, comparison.specificity, {"a": a, "b": b}
    if recall.interval is None and specificity.interval is None:
        return _why_untested(comparison)
    if recall.winner and recall.winner == specificity.winner:
        return _(
            "At these thresholds {model} finds more positives and raises fewer false alarms, both "
            "beyond chance.",
            model=names[recall.winner],
        )
    if recall.winner and specificity.winner:
        return _(
            "These thresholds trade one error for the other: {bold} finds more positives, and "
            "{careful} raises fewer false alarms, both beyond chance.",
            bold=names[recall.winner],
            careful=names[specificity.winner],
        )
    if recall.winner:
        model = names[recall.winner]
        return _("At these thresholds {model} finds more positives, beyond chance.", model=model)
    if specificity.winner:
        model = names[specificity.winner]
        return _(
            "At these thresholds {model} raises fewer false alarms, beyond chance.", model=model
        )
    return _("At these thresholds the differences in errors could be chance.")


def _why_untested(comparison: DecisionComparison) -> str:
    if not comparison.rows:
        return _("The decisions are not tested, because the models share no row.")
    if comparison.cuts is Cuts.TUNED_ON_SOME:
        return _(
            "The decisions are not tested, because a threshold was tuned on rows that only overlap "
            "these. Choose it again here, or type it."
        )
    if comparison.cuts is Cuts.TUNED_HERE:
        return _(
            "The decisions are not tested: at tuned thresholds that needs {fewest} cases in each "
            "class, and a rule that most resamples can meet.",
            fewest=FEWEST_FOR_BOOTSTRAP,
        )
    return _("The decisions are not tested, because there are too few clusters.")


def on_accuracy(comparison: AccuracyComparison, a: str, b: str) -> str:
    difference = comparison.accuracy
    if math.isnan(difference.value):
        return _("The accuracies are not tested, because the models share no row.")
    if difference.interval is None:
        return _("The accuracies are not tested, because there are too few clusters.")
    if difference.winner:
        model = {"a": a, "b": b}[difference.winner]
        return _("{model} is right more often, beyond chance.", model=model)
    return _("The difference in accuracy could be chance.")


def differences_table(
    analysis: Analysis, a: str, b: str, differences: Mapping[str, Difference | None]
) -> ResultTable:
    """`differences` are by the key of the figure; `None` is one that is being worked out."""
    rows = []
    conditions = AS_IN_FILE if analysis.is_multiclass else analysis.conditions
    for key, difference in differences.items():
        name = Cell(name_of(key, conditions))
        if difference is None:
            rows.append([name, Cell("…", math.nan), Cell("", 0), Cell("", math.nan)])
            continue
        show, bounds = _signed(key), difference.interval
        span = (
            _("{low} to {high}", low=show(bounds[0]), high=show(bounds[1]))
            if bounds
            else display.DASH
        )
        p = difference.reported_p
        rows.append(
            [
                name,
                Cell(show(difference.value), difference.value),
                Cell(span, 0, bounds=bounds),
                Cell(display.p_value(p).removeprefix("p").strip("= "), p),
            ]
        )
    headers = [_("Figure"), _("Difference"), _("95% interval"), "p"]
    return ResultTable(_("{a} minus {b}", a=a, b=b), headers, rows, footnote=footnote(analysis))


def _signed(key: str) -> Callable[[float], str]:
    def show(value: float) -> str:
        sign = "+" if value > 0 else "−" if value < 0 else ""
        return sign + shown_as(key)(abs(value))

    return show
