"""The calls that each ask one question of an analysis."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from ..analysis.analysis import Analysis
from ..analysis.results import Results
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.translation import _
from ..dataset.dataset import Dataset
from ..evaluators.multilabel import MultilabelEvaluator
from ..inference.calibration import Reliability, assess_calibration
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.multilabel import LabelMetrics
from ..metrics.ranking import Ranking
from ..sections.calibration.probabilities import (
    calibrations_of,
    has_probabilities,
    why_not_assessed,
)
from ..sections.label_errors.section import label_errors_table
from ..sections.plan import Goal, PlanSection, plan_from_guesses
from ..sections.rows.selections import LabelErrors, list_rows
from ..sections.unlabelled.draw import draw_rows, draw_table


def reliability(scored: Analysis | Ranking, conditions: Conditions | None = None) -> Reliability:
    """The reliability curve and the metrics of calibration, with their intervals.

    Parameters
    ----------
    scored
        From `evaluate`, or from `analyse`. An analysis gives its model on show, after any
        recalibration. With many classes, log loss and the Brier score are of all of them, and
        the rest is of the top class's confidence.
    conditions
        For a ranking, the prevalence to assume. An analysis has its own.

    Returns
    -------
    Reliability
        Its `figures` and `intervals` by name, the isotonic `curve`, the `bins` and a `band()`.

    Raises
    ------
    Problem
        If the scores are not probabilities, or a prevalence is assumed for rows of one class.

    Examples
    --------
    >>> from limen.engine import evaluate, reliability
    >>> fit = reliability(evaluate([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9]))
    >>> fit.curve.observed.tolist(), round(fit.figures["miscalibration"], 3)
    ([0.0, 0.5, 1.0], 0.06)
    """
    no_probabilities = _("The scores are not probabilities. Give their scale, or recalibrate them.")
    if isinstance(scored, Ranking):
        conditions = conditions or AS_IN_FILE
        if scored.as_probabilities is None:
            raise Problem(no_probabilities)
        if reason := why_not_assessed(scored, conditions):
            raise Problem(reason)
        return assess_calibration(scored.as_probabilities, conditions)
    if conditions is not None:
        raise Problem(_("An analysis has its own conditions. Give them to analyse()."))
    if not has_probabilities(scored):
        raise Problem(no_probabilities)
    return calibrations_of(scored).current


def label_errors(analysis: Analysis | Dataset) -> pl.DataFrame:
    """The model's confident mistakes, surest first, with any likely label errors marked.

    A row is listed if the model gives another class than its label at least 80%, whatever the
    threshold. Scores that are no probabilities are first turned into some. A label is blamed only
    if there are several models, and all of them contradict it too surely for chance.

    Parameters
    ----------
    analysis
        From `analyse`, for its model on show and its rows; or what `load` returns. The
        predictions should be out of sample, since a model learns the wrong labels that it sees.

    Returns
    -------
    polars.DataFrame
        Every column of those rows, then `rank`, `given_label`, `suggested_label`, `confidence`,
        `likely_label_error` and `row` (its place in the table, from 1). With several labels to a
        row, a suggestion is `cat` or `not cat`, and `also_suggested` has any more. `doubted_by`
        names the model if there are several, and `rows` any split or filter.

    Raises
    ------
    Problem
        If the model gives only hard predictions, or raw scores to which no probability fits.

    Examples
    --------
    >>> from limen.engine import label_errors, load
    >>> dataset = load({"label": [0, 0, 0, 1, 1, 1], "score": [0.1, 0.2, 0.95, 0.4, 0.8, 0.9]})
    >>> label_errors(dataset).select("row", "suggested_label", "confidence").rows()
    [(3, '1', 0.95)]
    """
    if isinstance(analysis, Dataset):
        analysis = Analysis.of(analysis)
    return label_errors_table([list_rows(analysis, LabelErrors())])


def to_label(analysis: Analysis, budget: int) -> pl.DataFrame:
    """The unlabelled rows that are most worth labelling, for one model at its threshold.

    Label them from the top, and stop anywhere: any first part is a stratified random sample.

    Parameters
    ----------
    analysis
        From `analyse`. If no row has a label yet, give `load` `may_lack_labels=True`.
    budget
        How many rows to draw, at most.

    Returns
    -------
    polars.DataFrame
        Each row's number from 1, its columns less the models', a blank label, and two
        columns that record the draw. Fill it in, and give it to `load` as `corrections`.

    Raises
    ------
    Problem
        If every row has a label already.

    Examples
    --------
    >>> from limen.engine import analyse, load, to_label
    >>> dataset = load({"score": [i / 100 for i in range(100)]}, may_lack_labels=True)
    >>> rows = to_label(analyse(dataset), 10)
    >>> rows.height, rows.columns
    (10, ['row', 'label', 'limen_stratum', 'limen_check'])
    """
    return draw_table(analysis, draw_rows(analysis, budget))


def label_figures(analysis: Analysis, progress: Progress = silent) -> LabelMetrics:
    """Return the metrics of all labels at once, for one model on the rows that are being judged.

    They are at the data's own prevalences; `Analysis.metrics` has their intervals. Raises `Problem`
    unless a row can have several labels. `progress` may raise, to stop the work.

    Examples
    --------
    >>> from limen.engine import analyse, label_figures, load
    >>> dataset = load({
    ...     "cat": [1, 0, 1, 0], "cat_score": [0.9, 0.2, 0.4, 0.1],
    ...     "dog": [1, 1, 0, 0], "dog_score": [0.8, 0.7, 0.3, 0.1],
    ... })
    >>> labels = label_figures(analyse(dataset))
    >>> labels.subset_accuracy, labels.hamming_loss, labels.average("recall", "macro")
    (0.75, 0.125, 0.75)
    """
    if not analysis.dataset.label_names:
        raise Problem(
            _("{name} does not have several labels to a row.", name=analysis.dataset.name)
        )
    return MultilabelEvaluator(analysis.viewing(None, progress), Results(progress)).metrics()


def plan(pilot: Analysis | Mapping[str, float], **widths: float) -> dict[str, Any]:
    """The labelled cases needed for narrower intervals, or to tell two models apart.

    Parameters
    ----------
    pilot
        From `analyse`. Or guesses: of each metric, and of `prevalence`; for precision and NPV, of
        `flagged_share`.
    **widths
        The half-width wanted for any rate, or for `roc_auc`. With `_gain` after its key, the gap
        from the other model that is to be found with 80% power.

    Returns
    -------
    For each key, `rows`, `positives` and `negatives` in all, `rows_range` and `more_rows`.

    Raises
    ------
    Problem
        For any other metric, a missing guess, or a pilot too small to tell.

    Examples
    --------
    >>> from limen.engine import plan
    >>> needed = plan({"recall": 0.85, "prevalence": 0.1}, recall=0.05)["recall"]
    >>> needed["positives"], needed["rows"], needed["rows_range"]
    (196, 1960, [1410, 2450])
    """
    goals = [Goal.of(key, width) for key, width in widths.items()]
    if isinstance(pilot, Mapping):
        return {goal.key: plan_from_guesses(goal, pilot).as_json() for goal in goals}
    return {goal.key: PlanSection(pilot, Results()).plan(goal).as_json() for goal in goals}
