"""All classes at once: the K x K matrix, each class against the rest, and their averages."""

import math
from collections.abc import Iterator
from functools import partial

from ...analysis.analysis import Analysis
from ...analysis.policy import FittedPolicy
from ...analysis.results import Pace, if_ready
from ...base import display
from ...base.translation import _
from ...evaluators.multiclass import MulticlassEvaluator
from ...inference.averages import FEWEST_IN_A_TERM, MOST_UNKNOWN
from ...inference.class_intervals import FEWEST_FOR_AGREEMENT, FEWEST_OF_ONE_WEIGHT
from ...inference.rates import FEWEST_CLUSTERS
from ...metrics.averaging import AVERAGES
from ...metrics.multiclass import Normalisation
from ..section import Block, Json, Plots
from ..table import (
    Cell,
    ResultTable,
    count_cell,
    estimate_cell,
    estimate_cells,
    footnote,
    number_cell,
    table_of,
)
from ..targets import averages_table, matrix_tables, overall_table, threshold_cell
from ..task_section import TaskSection
from .matrix_chart import MatrixChart

_MOST_CLASSES_LAID_OUT_AT_ONCE = 200


class ClassesSection(TaskSection):
    @property
    def evaluator(self) -> MulticlassEvaluator:
        return MulticlassEvaluator(self.analysis, self.results)

    def matrix_chart(self, by: Normalisation, errors_only: bool, is_grouped: bool) -> MatrixChart:
        """Return the matrix laid out, which with a thousand classes is a million cells."""
        confusion = self.analysis.confusion
        is_quick = len(confusion.classes) <= _MOST_CLASSES_LAID_OUT_AT_ONCE and not is_grouped
        return self.results.get(
            "class matrix",
            (confusion, by, errors_only, is_grouped),
            lambda _progress: MatrixChart(
                confusion, by, errors_only, confusion.clustered_order if is_grouped else None
            ),
            Pace.INSTANT if is_quick else Pace.BACKGROUND,
            _("Laying out the matrix…"),
        )

    def describe(self) -> str:
        """Return the answer in one sentence: how often it is right, and its commonest error."""
        confusion, estimates = self.analysis.confusion, self.evaluator.estimates()
        if not estimates.row_count:
            return self.analysis.sample.why_empty
        accuracy = estimate_cell(estimates["accuracy"])
        if not (pairs := confusion.worst_pairs(1)):
            return _("Gets {accuracy} of the cases right.", accuracy=accuracy)
        true, predicted = (display.shorten(confusion.classes[index]) for index in pairs[0])
        return _(
            "Gets {accuracy} of the cases right, and most often takes “{true}” for “{predicted}”.",
            accuracy=accuracy,
            true=true,
            predicted=predicted,
        )

    def pairs_table(self, most: int = 50) -> ResultTable:
        confusion = self.analysis.confusion
        pairs, support = confusion.worst_pairs(most), confusion.counts.positives
        rows = [
            [
                Cell(confusion.classes[true]),
                Cell(confusion.classes[predicted]),
                count_cell(confusion.matrix[true, predicted]),
                number_cell(confusion.matrix[true, predicted] / support[true], display.percent),
            ]
            for true, predicted in pairs
        ]
        headers = [_("Actual"), _("Predicted"), _("Rows"), _("Of class")]
        return ResultTable(_("Most confused"), headers, rows, pairs, footnote(self.analysis))

    def overall_table(self) -> ResultTable:
        estimates = self.evaluator.estimates()
        keys = [key for key in estimates if not key.startswith(("top", *AVERAGES))]
        return overall_table(_("All classes"), self.analysis, estimates, keys)

    def top_k_table(self) -> ResultTable:
        keys = [f"top_{k}_accuracy" for k in self.analysis.confusion.top_k]
        title = _("The true class among the top scores")
        return overall_table(title, self.analysis, self.evaluator.estimates(), keys)

    def averages_table(self) -> ResultTable:
        keys = self.analysis.confusion.keys
        return averages_table(self.analysis, self.evaluator.estimates(), keys)

    def classes_table(self) -> ResultTable:
        confusion, policies, rows = self.analysis.confusion, _chosen_policies(self.analysis), []
        has_thresholds = any(policies)
        per_class = zip(confusion.classes, self.evaluator.per_class(), policies, strict=True)
        for name, estimates, policy in per_class:
            row = {_("Class"): Cell(name), **estimate_cells(estimates, confusion.keys)}
            row[_("Support")] = count_cell(estimates.size)
            if has_thresholds:
                row[_("Own threshold")] = threshold_cell(policy) if policy else Cell("", math.nan)
            rows.append(row)
        return table_of(_("Each class against the rest"), rows, footnote(self.analysis))

    def remarks(self) -> Iterator[str]:
        """Yield what ties and a class's own threshold mean, and why an interval is withheld."""
        if (confusion := self.analysis.confusion).tied_share:
            yield _(
                "The top score is tied in {share} of the cases, and the first of the tied classes "
                "is predicted. If they shared the place, accuracy would be {accuracy}.",
                share=display.percent(confusion.tied_share),
                accuracy=display.percent(confusion.shared_accuracy),
            )
        if any(_chosen_policies(self.analysis)):
            yield _("A class's own threshold holds when it is opened. Here the top score wins.")
        intervals = if_ready(self.evaluator.intervals)
        withheld = self.evaluator.estimates().withheld
        if intervals and intervals.may_lack_heavy_rows:
            yield _(
                "There are no intervals: every row has the same weight, and under {fewest} rows "
                "may well have missed the heavier ones. If all rows were equally likely to be "
                "drawn, leave out the weights.",
                fewest=FEWEST_OF_ONE_WEIGHT,
            )
            return
        if "accuracy" in withheld:
            yield _("An interval needs {fewest} clusters of like weight.", fewest=FEWEST_CLUSTERS)
            return
        if withheld & {"kappa", "mcc"}:
            yield _(
                "Kappa and MCC need {fewest} independent cases outside the largest class for an "
                "interval.",
                fewest=FEWEST_FOR_AGREEMENT,
            )
        if any(key.startswith(AVERAGES) for key in withheld):
            yield _(
                "An average has no interval if over {share} of it rests on classes with under "
                "{fewest} independent cases.",
                share=display.stated_percent(MOST_UNKNOWN),
                fewest=FEWEST_IN_A_TERM,
            )
        if any(estimates.withheld for estimates in self.evaluator.per_class()):
            yield _(
                "A class needs {fewest} clusters of like weight for an interval.",
                fewest=FEWEST_CLUSTERS,
            )

    def blocks(self) -> Iterator[Block]:
        analysis, confusion = self.analysis, self.analysis.confusion
        yield self.overall_table()
        if confusion.top_k:
            yield self.top_k_table()
        yield Plots(
            analysis, [partial(MatrixChart, confusion, "row", only) for only in (False, True)]
        )
        yield from matrix_tables(_("Confusion matrix"), confusion.classes, confusion.matrix)
        yield self.averages_table()
        yield self.pairs_table(10)
        yield self.classes_table()
        yield from self.remarks()

    def summary(self) -> Json:
        confusion, estimates = self.analysis.confusion, self.evaluator.estimates()
        per_class = zip(
            confusion.classes,
            self.evaluator.per_class(),
            _chosen_policies(self.analysis),
            strict=True,
        )
        return {
            "n": estimates.size,
            "matrix": confusion.matrix,
            **estimates.as_json(),
            "tied_share": confusion.tied_share,
            "per_class": [
                {"class": name, **of_class.as_json(), "support": of_class.size}
                | ({"threshold": policy.threshold} if policy else {})
                for name, of_class, policy in per_class
            ],
        }

    def methods(self) -> Iterator[str]:
        yield _(
            "A row's prediction is its top-scoring class. Each class is judged against the rest."
        )
        yield _(
            "Macro averages weigh the true classes alike, weighted ones by support, and micro ones "
            "pool the counts. Classes with the same score share their places in top-k accuracy."
        )
        yield _(
            "A class that is true somewhere and never predicted has precision 0 in an average. Any "
            "other undefined metric is left out of it."
        )
        yield _(
            "Intervals are 95% and two-sided, for a fixed model. Accuracy and each class's recall "
            "and precision have Wilson's interval, and its F1 that of Jaccard's index, "
            "transformed. Averages, kappa and MCC have the delta method's, widened for small "
            "samples."
        )
        if self.analysis.sample.model.by_class:
            yield _(
                "ROC AUCs and top-k accuracy have Wilson's interval at an effective sample size, "
                "which for an AUC comes from DeLong's placements, added over the classes."
            )
        if self.analysis.sample.sampling.is_survey:
            yield _(
                "Clusters and sampling weights are allowed for through an effective sample size."
            )

    def header(self) -> Json:
        return {"classes": self.analysis.dataset.classes}

    def describe_task(self) -> Iterator[str]:
        yield _("All classes are judged at once.")

    def clipboard_tables(self) -> list[ResultTable]:
        self.evaluator.intervals()
        return [self.classes_table(), self.averages_table(), self.overall_table()]

    def pair_details(self, a: int, b: int) -> Iterator[Block]:
        names = self.analysis.evaluation.model_names
        only = (_("Only {model}", model=names[model]) for model in (a, b))
        row = [count_cell(count) for count in self.evaluator.comparison(a, b).agreement[None]]
        headers = [_("Both"), *only, _("Neither")]
        yield ResultTable(_("Who is right"), headers, [row], footnote=footnote(self.analysis))


def _chosen_policies(analysis: Analysis) -> list[FittedPolicy | None]:
    """Return each class's policy, if a person or a rule has set its threshold."""
    stored = analysis.model_policies.by_target

    def if_set(index: int, name: str) -> FittedPolicy | None:
        policy = stored.get(name)
        if policy is None or policy.rule or policy.lower_is_positive:
            return policy
        default = analysis.evaluation.sample_of(analysis.model, index).default_threshold
        return None if policy.threshold == default else policy

    return [if_set(index, name) for index, name in enumerate(analysis.dataset.classes)]
