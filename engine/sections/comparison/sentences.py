"""Which of two models decides better, and how the models were compared, in plain sentences."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ...base import display
from ...base.translation import N_, _
from ...evaluators.comparison import Comparison
from ...evaluators.multilabel import DECISION_METRICS
from ...inference.resampling import FEWEST_FOR_BOOTSTRAP
from ..names import name_of

_RATES = "recall", "specificity"
_AHEAD_IN: dict[tuple[str, ...], str] = {
    ("recall",): N_("At these thresholds {model} finds more positives, beyond chance."),
    ("specificity",): N_("At these thresholds {model} raises fewer false alarms, beyond chance."),
    _RATES: N_(
        "At these thresholds {model} finds more positives and raises fewer false alarms, both "
        "beyond chance."
    ),
}
_AHEAD = N_("At these thresholds {model} is ahead, beyond chance, in: {metrics}.")
_METHODS = {
    "roc_auc": N_(
        "Two models are compared on the rows that both scored. ROC AUCs have DeLong's paired test, "
        "PR-AUCs a t test by the delta method, and both an interval by MOVER from each area's own. "
        "Holm's correction runs over the pairs."
    ),
    "recall": N_(
        "Differences in recall and in specificity have Bonett and Price's interval and McNemar's "
        "exact test, or with clusters or weights a t test at the effective sample size. They have "
        "Holm's correction over the two, and Bonferroni's over the pairs."
    ),
    "total_cost": N_(
        "A difference in total cost has an interval by MOVER from each total's own, with "
        "Bonferroni's correction over the pairs."
    ),
    "accuracy": N_(
        "Two accuracies are compared on the rows that both models scored, by Bonett and Price's "
        "interval and McNemar's exact test, or with clusters or weights a t test. Holm's "
        "correction runs over the pairs."
    ),
    "macro_f1": N_(
        "Two models are compared on the rows that both scored, by a paired t test from the delta "
        "method and an interval by MOVER, with Holm's correction over all metrics and pairs."
    ),
}


def verdicts(comparison: Comparison, names: Mapping[str, str]) -> Iterator[str]:
    """Yield the verdict on the decisions at two models' thresholds, once it is ready.

    Two classes are judged apart, so that no model is praised for flagging next to nothing.
    """
    if (costs := comparison.differences.get("total_cost")) and costs.winner:
        yield _("{model} costs less in all, beyond chance.", model=names[costs.winner])
    keys = *_RATES, *DECISION_METRICS
    tests = {key: gap for key in keys if (gap := comparison.differences.get(key))}
    won = {
        side: metrics
        for side in names
        if (metrics := tuple(key for key, gap in tests.items() if gap.winner == side))
    }
    if len(won) == 2 and "recall" in tests:
        by_metric = {metrics[0]: names[side] for side, metrics in won.items()}
        yield _(
            "These thresholds trade one error for the other: {bold} finds more positives, and "
            "{careful} raises fewer false alarms, both beyond chance.",
            bold=by_metric["recall"],
            careful=by_metric["specificity"],
        )
    elif won:
        for side, metrics in won.items():
            listed = display.listing(map(name_of, metrics))
            text = _AHEAD_IN.get(metrics, _AHEAD)
            yield _(text, model=names[side], metrics=listed)
    elif any(gap.interval for gap in tests.values()):
        yield _("At these thresholds the differences in errors could be chance.")
    elif comparison.is_tuned and "recall" in tests:
        yield _(
            "The decisions are not tested: at tuned thresholds that needs {fewest} cases in each "
            "class, and a rule that most resamples can meet.",
            fewest=FEWEST_FOR_BOOTSTRAP,
        )
    elif comparison.is_tuned:
        yield _("The decisions are not tested, because thresholds were tuned on these rows.")
    elif tests:
        yield _("The decisions are not tested, because there are too few independent cases.")


def on_tests(comparisons: Sequence[Comparison], keys: Iterable[str]) -> Iterator[str]:
    yield from (_(_METHODS[key]) for key in keys if key in _METHODS)
    if any(pair.is_tuned and "recall" in pair.differences for pair in comparisons):
        yield _(
            "At tuned thresholds a difference must also hold in a joint bootstrap that chooses "
            "them again in each resample."
        )


def methods(comparisons: Sequence[Comparison]) -> Iterator[str]:
    yield from on_tests(comparisons, comparisons[0].differences)
    yield _(
        "A model is called worse than the best only if that holds after the correction over all "
        "pairs, so the chance of wronging any model is at most 5%. A p that its interval does not "
        "bear out is raised to what the interval implies."
    )
