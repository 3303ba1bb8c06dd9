"""All labels at once: the averages, and each label at its own threshold."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from typing import TypeVar

from ...analysis.results import Pace, if_ready
from ...base.progress import Progress
from ...base.translation import _
from ...evaluators.estimates import BinaryEstimates
from ...evaluators.multilabel import MultilabelEvaluator, each_label
from ...metrics.registry import AREAS, AVERAGED_RATES
from ..band.section import BandSection
from ..calibration.recalibration import RecalibrationSection
from ..calibration.section import CalibrationSection
from ..names import name_of, shown_as
from ..section import Block, Json, Plots, Section
from ..slices.charts import ForestPoint
from ..table import (
    Cell,
    ResultTable,
    count_cell,
    estimate_cells,
    footnote,
    number_cell,
    signed,
    table_of,
)
from ..targets import averages_table, overall_table, threshold_cell
from ..task_section import TaskSection
from ..threshold import methods
from ..threshold.section import threshold_summary
from . import sentences
from .charts import LabelCurves, LabelForest

T = TypeVar("T")
_MOST_CALIBRATED = 50
"""Labels whose probabilities the JSON assesses unasked, which costs more than all the rest."""


class LabelsSection(TaskSection):
    @property
    def evaluator(self) -> MultilabelEvaluator:
        return MultilabelEvaluator(self.analysis, self.results)

    @property
    def keys(self) -> tuple[str, ...]:
        """The metrics that each label has."""
        return self.evaluator.available((*AVERAGED_RATES, *AREAS))

    def describe(self) -> str:
        return sentences.describe_labels(self.evaluator.metrics())

    def remarks(self) -> Iterator[str]:
        return sentences.label_caveats(self.evaluator)

    def averages_table(self) -> ResultTable:
        return averages_table(self.analysis, self.evaluator.estimates(), self.keys)

    def overall_table(self) -> ResultTable:
        keys = "subset_accuracy", "hamming_loss"
        return overall_table(_("All labels"), self.analysis, self.evaluator.estimates(), keys)

    def labels_table(self, is_exact: bool = False) -> ResultTable:
        """Return a row for each label. With `is_exact`, the thresholds have every digit."""
        analysis = self.analysis
        are_rules_mixed = len({policy.rule for policy in analysis.target_policies}) > 1
        rates = self.options.metrics if self.options.has_picked_metrics else AVERAGED_RATES

        def row(estimates: BinaryEstimates) -> dict[str, Cell]:
            label = estimates.analysis
            cells = {
                _("Label"): Cell(label.target),
                _("Support"): count_cell(label.counts.positives),
            }
            if not analysis.is_hard:
                cells[_("Threshold")] = threshold_cell(label.policy, are_rules_mixed, is_exact)
            cells |= estimate_cells(estimates, rates)
            if not analysis.is_hard:
                cells |= estimate_cells(estimates, AREAS)
            cells |= estimate_cells(estimates, estimates.requested)
            if analysis.conditions.has_costs:
                cells |= estimate_cells(estimates, ["total_cost"])
            return cells

        def table(per_label: Sequence[BinaryEstimates], progress: Progress) -> ResultTable:
            rows = []
            for done, estimates in enumerate(per_label):
                progress(_("Judging each label"), done / len(per_label))
                rows.append(row(estimates))
            return table_of(_("Each label"), rows, footnote(analysis))

        name = "exact labels table" if is_exact else "labels table"
        return self._from_labels(name, rates, table)

    def forest_chart(self, key: str = "f1") -> LabelForest:
        def chart(per_label: Sequence[BinaryEstimates], _progress: Progress) -> LabelForest:
            points = [
                ForestPoint(index, label.analysis.target, label[key])
                for index, label in enumerate(per_label)
            ]
            return LabelForest(points, name_of(key, self.analysis.conditions), self.analysis.model)

        return self._from_labels("label forest", key, chart)

    def _from_labels(
        self, name: str, inputs: object, make: Callable[[Sequence[BinaryEstimates], Progress], T]
    ) -> T:
        """Return what is made of each label's estimates, with intervals once they are ready."""
        evaluator = self.evaluator

        def made(name: str, per_label: Sequence[BinaryEstimates]) -> T:
            return evaluator.cached(name, (per_label, inputs), partial(make, per_label), Pace.LONG)

        whole = if_ready(lambda: made(name, evaluator.uncertainty().per_label))
        return whole or made(f"plain {name}", evaluator.per_label())

    def curves_chart(self) -> LabelCurves:
        return self.results.get(
            "label curves",
            self.evaluator.inputs,
            lambda progress: LabelCurves(list(each_label(self.analysis, progress))),
        )

    def pair_table(self, a: int, b: int, names: Sequence[str]) -> ResultTable:
        """Return two models' F1 and ROC AUC on each label, each model on its own rows."""
        pair = [self.evaluator.of_model(model).metrics() for model in (a, b)]
        headers, columns = [_("Label")], [[Cell(name) for name in self.analysis.dataset.classes]]
        for key in ("f1", "roc_auc"):
            values = [metrics.of_each(key) for metrics in pair]
            gaps = (values[0] - values[1]).tolist()
            if key == "roc_auc" and all(map(math.isnan, gaps)):
                continue
            for name, column in zip(names, values, strict=True):
                columns.append([number_cell(value, shown_as(key)) for value in column.tolist()])
                headers.append(_("{metric} of {model}", metric=name_of(key), model=name))
            columns.append([Cell(signed(key, gap), gap) for gap in gaps])
            headers.append(_("Difference"))
        rows = list(zip(*columns, strict=True))
        return ResultTable(
            _("Label by label"), headers, rows, range(len(rows)), footnote(self.analysis)
        )

    def blocks(self) -> Iterator[Block]:
        yield self.describe()
        yield sentences.describe_thresholds(self.analysis)
        yield from self.remarks()
        yield self.averages_table()
        yield self.overall_table()
        yield self.labels_table(is_exact=True)
        yield Plots(self.analysis, [self.forest_chart])

    def summary(self) -> Json:
        estimates, uncertainty = self.evaluator.estimates(), self.evaluator.uncertainty()
        return {
            "n": estimates.size,
            **estimates.as_json(),
            **({"out_of_bag": uncertainty.out_of_bag} if uncertainty.out_of_bag else {}),
            "per_label": list(map(self._label_summary, uncertainty.per_label)),
        }

    def _label_summary(self, estimates: BinaryEstimates) -> Json:
        label = estimates.analysis
        summary = {"name": label.target} | threshold_summary(label, estimates)
        kinds: list[type[Section]] = [RecalibrationSection, BandSection]
        if self.options.bootstrap or len(label.dataset.classes) <= _MOST_CALIBRATED:
            kinds.append(CalibrationSection)
        for kind in kinds:
            summary |= kind(label, self.results).summary()
        unmet = label.policy.unmet and label.policy.unmet.reason
        return summary | {"support": label.counts.positives, "unmet": unmet}

    def methods(self) -> Iterator[str]:
        yield from methods.on_thresholds()
        yield from sentences.label_methods(self.analysis)
        yield from methods.on_rates(self.analysis)
        yield from methods.on_areas(self.analysis)
        yield from methods.on_sampling(self.analysis)

    def header(self) -> Json:
        conditions = asdict(self.analysis.conditions)
        return {"labels": self.analysis.dataset.classes, "conditions": conditions}

    def describe_task(self) -> Iterator[str]:
        yield _("Each label is at its own threshold.")

    def clipboard_tables(self) -> list[ResultTable]:
        self.evaluator.uncertainty()
        return [self.labels_table(is_exact=True), self.averages_table(), self.overall_table()]

    def pair_details(self, a: int, b: int) -> Iterator[Block]:
        names = self.analysis.evaluation.model_names
        yield self.pair_table(a, b, (names[a], names[b]))
