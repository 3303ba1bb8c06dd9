"""Which of two models is better, in plain sentences."""

import math

from ..base import display
from ..base.translation import _, ngettext
from ..inference.intervals import FEWEST_FOR_DELONG
from ..inference.paired import Agreement, AucDifference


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


def on_ranking(difference: AucDifference, a: str, b: str) -> str:
    if math.isnan(difference.value):
        return _("ROC AUC cannot be compared: it is undefined for at least one of the models.")
    if difference.interval is None:
        return _(
            "The ROC AUCs differ by {gap}. There is no test: it needs {fewest} whole rows in each "
            "class and two rankings that differ.",
            gap=f"{abs(difference.value):.3f}",
            fewest=FEWEST_FOR_DELONG,
        )
    if difference.is_suspect:
        verdict = _("Check the directions first, since one AUC is well under 0.5.")
    elif difference.winner:
        verdict = _(
            "{model} ranks better, beyond chance.", model={"a": a, "b": b}[difference.winner]
        )
    else:
        verdict = _("The difference in ranking could be chance.")
    is_adjusted = difference.p != difference.adjusted_p
    evidence = _(
        "ROC AUC of {a} minus {b} is {gap} (95% interval {low} to {high}; {method}, {p}).",
        a=a,
        b=b,
        gap=f"{difference.value:+.3g}",
        low=f"{difference.interval[0]:.3g}",
        high=f"{difference.interval[1]:.3g}",
        method=_("paired DeLong with Holm") if is_adjusted else _("paired DeLong"),
        p=display.p_value(difference.adjusted_p),
    )
    return f"{verdict} {evidence}"


def on_decisions(agreement: Agreement, a: str, b: str) -> str:
    if not agreement.rows:
        return _("The decisions cannot be tested, because the models share no row.")
    if math.isnan(agreement.mcnemar_p):
        return _("The decisions cannot be tested, because the weights are fractions.")
    p = display.p_value(agreement.mcnemar_p)
    if agreement.winner:
        return _(
            "At these thresholds {model} is right more often, beyond chance (exact McNemar, {p}).",
            model={"a": a, "b": b}[agreement.winner],
            p=p,
        )
    return _(
        "At these thresholds the difference in errors could be chance (exact McNemar, {p}).", p=p
    )
