"""A model on each slice of one column."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ...analysis.results import Pace, Pending, if_ready
from ...base import display
from ...base.arrays import Ints
from ...base.errors import Problem
from ...base.progress import Progress
from ...base.spelling import find_name
from ...base.translation import N_, _
from ...charts.axes import Span
from ...charts.chart import Chart
from ...dataset.grouping import MISSING
from ...dataset.subset import Filter
from ...evaluators.groups import GroupResult
from ...evaluators.uncertainty import are_instant
from ...inference.curves import FEW_ROWS
from ...metrics.registry import MATRIX_METRICS, METRICS, IntervalMethod
from ..calibration.probabilities import why_no_calibration
from ..names import name_of
from ..section import Block, Json, Plots, Section
from ..tasks import group_summary, leading_section, task_sections
from .charts import slices_forest
from .gains import Gains, gains_by_slice
from .results import SliceCalibrations, SliceResults, calibrate_slices, ratios
from .slicing import OTHER, Slicing, slicing_of
from .tables import SliceTable, calibration_table, ratios_table, slices_table
from .timeline import Timeline
from .verdicts import Verdict, judge_slices

_MOST_SORTED_AT_ONCE, _MOST_IN_A_FRAME = 40, 8
_TIMES_SLOWER_BY_MOVER = 4


class NoSlices(Problem):
    """The model scored none of the rows."""


class SlicesSection(Section):
    def slicing(self) -> Slicing:
        analysis, spec = self.analysis, self.slice_spec
        assert spec.columns, "it applies only with a column"
        return self.results.get(
            "slicing",
            (analysis.evaluation, spec.columns, spec.every, spec.bands),
            lambda _progress: slicing_of(analysis, spec),
            Pace.INSTANT if analysis.dataset.is_small else Pace.BACKGROUND,
            _("Slicing…"),
        )

    @property
    def keys(self) -> tuple[str, ...]:
        """The metrics in the table."""
        evaluator = self.evaluator
        return evaluator.available(evaluator.shown(evaluator.columns.slices, self.options.metrics))

    @property
    def plotted_keys(self) -> tuple[str, ...]:
        return self.evaluator.available(self.evaluator.columns.choices)

    @property
    def plotted_key(self) -> str:
        wanted = self.options.plotted_metric
        return wanted if wanted in self.plotted_keys else self.plotted_keys[0]

    def slices(self) -> SliceResults:
        """Return the slices at the threshold, with whichever intervals and verdicts are ready."""
        slicing, verdicts = self.slicing(), if_ready(self.verdicts) or {}
        groups = list(if_ready(partial(self._current, True)) or self._current(False))
        if slicing.is_within:  # the very estimates that every other page shows
            overall = GroupResult(_("Overall"), None, (), self.evaluator.estimates())
        else:
            overall = groups.pop()
        reference = self._reference(groups)
        if verdicts and not slicing.is_ordered:
            groups.sort(key=lambda group: verdicts[group.filters].rank)
        return SliceResults(self.analysis, slicing, overall, groups, verdicts, reference)

    def _reference(self, groups: list[GroupResult]) -> GroupResult | None:
        """Return the slice that was named or, if the rows have none of that name, the largest."""
        if self.analysis.is_aggregate:
            return None
        if name := self._named_reference():
            return next((group for group in groups if group.name == name), None)
        return max(
            groups, key=lambda group: (group.name not in (MISSING, OTHER), group.estimates.size)
        )

    def _named_reference(self) -> str | None:
        wanted = self.slice_spec.reference
        return wanted and find_name(wanted, [group.name for group in self.slicing().groups])

    @property
    def views(self) -> tuple[str, ...]:
        """The tables that the model has."""
        if self.analysis.is_aggregate:
            return ("metrics",)
        return "metrics", "ratios", *([] if why_no_calibration(self.analysis) else ["calibration"])

    def calibrations(self) -> SliceCalibrations:
        analysis, groups = self.analysis, self._measured()
        if self.slicing().is_within:
            groups = [*groups, GroupResult("", self.evaluator.rows, (), self.evaluator.estimates())]
        inputs = self.slicing(), self.evaluator.inputs, analysis.recalibration
        compute = partial(calibrate_slices, analysis, groups)
        return self.evaluator.cached("slice calibration", inputs, compute, Pace.BACKGROUND)

    def table(
        self, slices: SliceResults, view: str = "metrics", is_brief: bool = False
    ) -> SliceTable:
        """Return one of the `views`.

        A brief one has only the metrics that a slice's own prevalence does not sway, if there are
        any, and no counts unless errors have costs.
        """
        if view == "ratios" and slices.reference:
            return ratios_table(slices, slices.reference)
        if view == "calibration":
            return calibration_table(slices, self.calibrations())
        has_counts = not is_brief or self.evaluator.conditions.has_costs
        lead = leading_section(self).slice_cells if has_counts else lambda _estimates: {}
        few = [key for key in self.keys if is_brief and METRICS[key].is_within_classes]
        return slices_table(slices, few or self.keys, lead)

    def chart(self, slices: SliceResults, kept: Span | None = None) -> Chart:
        """Return the plot that suits the column. A line's axis stays at `kept` if it can."""
        key = self.plotted_key
        name, is_line = name_of(key, self.evaluator.conditions), slices.slicing.periods
        chart = Timeline(slices, key, name, kept) if is_line else slices_forest(slices, key, name)
        remarks = [*leading_section(self).describe_task(), *chart.remarks]
        if not slices.slicing.is_within:
            remarks.insert(0, _("Every split is shown, whichever is being judged."))
        remarks.append(_("Intervals are 95%, and the dashed line is overall."))
        if any(verdict.is_worse for verdict in slices.verdicts.values()):
            remarks.append(_("▲ marks more errors than chance allows."))
        chart.remarks = remarks
        return chart

    def gains(self, baseline: int, challenger: int, keys: Sequence[str]) -> Gains:
        """Return the gains by slice. Overall, they are the tests that compare the two models."""
        evaluator, slicing = self.evaluator, self.slicing()
        old, new = evaluator.of_model(baseline), evaluator.of_model(challenger)
        is_quick = self._is_quick(1) and not (self.analysis.dataset.folds or "roc_auc" in keys)
        gains = self.results.get(
            f"gains {challenger}",
            (slicing, old.decision_inputs, new.decision_inputs, keys),
            partial(gains_by_slice, old, new, slicing, keys),
            Pace.INSTANT if is_quick and self._is_small else Pace.DEBOUNCED,
        )
        if gains.overall is None or not (tested := set(keys) & set(evaluator.compared)):
            return gains
        differences, changes = evaluator.comparison(challenger, baseline).differences, {}
        for key, change in gains.overall.changes.items():
            if (gain := differences[key] if key in tested else change.gain) is None:
                raise Pending(_("Counting…"))
            changes[key] = replace(change, gain=gain)
        return replace(gains, overall=replace(gains.overall, changes=changes))

    def _whole(self, slicing: Slicing) -> Ints | None:
        """Return the rows that the slices divide."""
        analysis, dataset = self.analysis, self.analysis.dataset
        if slicing.is_within:
            return analysis.evaluation.rows
        return analysis.subset.in_split(dataset, None).rows(dataset)

    def _measured(self) -> list[GroupResult]:
        """Return each slice and, if they reach beyond the judged rows, all of them together."""
        evaluator, slicing = self.evaluator, self.slicing()

        def measure(progress: Progress) -> list[GroupResult]:
            groups = evaluator.measure_groups(slicing.groups, progress)
            if not groups:
                raise NoSlices(self.analysis.sample.why_empty)
            if slicing.is_within:
                return groups
            whole = self._whole(slicing)
            return [*groups, GroupResult(_("Overall"), whole, (), evaluator.measure(whole, False))]

        is_quick = evaluator.pace is Pace.INSTANT and len(slicing.groups) <= _MOST_SORTED_AT_ONCE
        return evaluator.cached(
            "slices",
            (slicing, evaluator.inputs),
            measure,
            Pace.INSTANT if is_quick else Pace.BACKGROUND,
            _("Slicing…"),
        )

    def _current(self, with_intervals: bool) -> list[GroupResult]:
        evaluator, measured, key = self.evaluator, self._measured(), self.keys[0]
        key = self.plotted_key if self.slicing().periods else key

        def move(progress: Progress) -> list[GroupResult]:
            groups = []
            for done, group in enumerate(measured):
                groups.append(evaluator.current(group, with_intervals))
                if with_intervals:
                    progress(_("Working out intervals"), done / len(measured))
                    groups[-1].estimates[key]  # remembered, since a line draws every period
            return groups

        needs_mover = self.analysis.conditions.prevalence is not None or any(
            key in MATRIX_METRICS and MATRIX_METRICS[key].method is IntervalMethod.MOVER
            for key in (key, *self.keys)
        )
        is_quick = not with_intervals or self._is_quick(
            _TIMES_SLOWER_BY_MOVER if needs_mover else 1
        )
        return evaluator.cached(
            "slice intervals" if with_intervals else "current slices",
            (measured, evaluator.decision_inputs, self.analysis.conditions, key),
            move,
            Pace.INSTANT if is_quick else Pace.DEBOUNCED,
        )

    def verdicts(self) -> dict[tuple[Filter, ...], Verdict]:
        evaluator, slicing, whole = self.evaluator, self.slicing(), self._whole
        groups = [group for group in self._measured() if group.filters]

        def judge(progress: Progress) -> dict[tuple[Filter, ...], Verdict]:
            slices = [group.rows for group in groups if group.rows is not None]
            verdicts = judge_slices(evaluator, whole(slicing), slices, progress)
            return {group.filters: verdict for group, verdict in zip(groups, verdicts, strict=True)}

        # Even on few rows they wait for a drag to pause, or the slices would jump about.
        inputs = slicing, evaluator.decision_inputs
        return evaluator.cached("slice verdicts", inputs, judge, Pace.DEBOUNCED)

    @property
    def _is_small(self) -> bool:
        return len(self.analysis.dataset) <= FEW_ROWS and self.evaluator.pace is Pace.INSTANT

    def _is_quick(self, work_per_slice: int) -> bool:
        """Return whether that much work on every slice fits within a frame of a drag."""
        work = len(self.slicing().groups) * work_per_slice
        return work <= _MOST_IN_A_FRAME and are_instant(self.analysis)

    def applies(self) -> bool:
        if not self.slice_spec.columns:
            return False
        if (wanted := self.slice_spec.reference) and not self._named_reference():
            names = display.listing(f"“{group.name}”" for group in self.slicing().groups)
            text = N_("There is no slice “{name}” to take ratios against, only {names}.")
            raise Problem(_(text, name=wanted, names=names))
        try:
            return bool(self._measured())
        except NoSlices:
            return False

    def blocks(self) -> Iterator[Block]:
        slices = self.slices()
        for view in self.views:
            # Over many periods, the other tables would bury the rest of the report.
            is_asked = view == "metrics" or (view == "ratios" and self.slice_spec.reference)
            if is_asked or not slices.slicing.every:
                yield from ((table := self.table(slices, view)), table.note)
        for section in task_sections(self):
            yield from section.group_blocks(slices.slicing.column, slices.groups)
        yield Plots(self.analysis, [partial(self.chart, slices)])

    def summary(self) -> Json:
        if not self.applies():
            return {}
        slices, records = self.slices(), []
        calibrations = self.calibrations() if "calibration" in self.views else {}
        for group in (group for group in self._current(with_intervals=True) if group.filters):
            verdict, record = slices.verdicts[group.filters], group_summary(self, group)
            record |= {"p": verdict.p, "worse": verdict.is_worse, "kind": verdict.kind}
            if slices.reference:
                estimates = list(ratios(group, slices.reference))
                record["ratios"] = {ratio.metric: ratio.value for ratio in estimates}
                record["ratio_intervals"] = {ratio.metric: ratio.interval for ratio in estimates}
            if fit := calibrations.get(group.filters):
                shares = {"predicted": fit.predicted, "observed": fit.observed}
                record["calibration"] = {**fit.figures, **shares, "intervals": fit.intervals}
            records.append(record)
        return {"slices": records, "reference": slices.reference and slices.reference.name}

    def methods(self) -> Iterator[str]:
        yield _(
            "A slice is marked when its errors exceed chance, given its own true classes, by the "
            "one-sided tests of the slice search, with Holm's correction over the slices. With two "
            "classes, misses and false alarms are tested apart too."
        )
        if not self.analysis.is_aggregate:
            yield _("A ratio's interval is Donner and Zou's (MOVER), from those of its two rates.")
        if self.slicing().every:
            yield _(
                "A time counts on the date that it is written with, in its own zone. Weeks start "
                "on Monday and are numbered as in ISO 8601."
            )
