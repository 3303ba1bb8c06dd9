"""The top of a report: what is being judged, and what a reader should know about it."""

from collections.abc import Iterator
from dataclasses import asdict

from ...base.translation import _
from ..corrections import describe_corrections
from ..section import Block, Heading, Json, Section, subset_summary
from ..slices.section import SlicesSection
from ..slices.slicing import Slicing
from ..tasks import leading_section
from ..unlabelled.section import describe_assumption
from . import descriptions

_MOST_OMISSIONS = 40


class DatasetSection(Section):
    @property
    def _slicing(self) -> Slicing | None:
        is_sliced = self.slice_spec.columns and self.analysis.evaluation.row_count
        return self.sibling(SlicesSection).slicing() if is_sliced else None

    def notes(self) -> list[str]:
        slicing = self._slicing
        of_slices = [slicing.note] if slicing and slicing.note else []
        dataset = self.analysis.dataset
        return [
            *describe_corrections(dataset),
            *descriptions.describe_counting(self.analysis),
            *dataset.notes,
            *of_slices,
            *leading_section(self).notes(),
        ]

    def remarks(self) -> list[str]:
        """Return what is assumed of unlabelled rows, the notes, and each gap in the outputs."""
        dataset = self.analysis.dataset
        gaps = [gap for gap in dataset.omissions if gap.column in dataset.columns.outputs]
        assumed = filter(None, [describe_assumption(self.analysis)])
        return [
            *assumed,
            *self.notes(),
            *map(descriptions.describe_omission, gaps[:_MOST_OMISSIONS]),
        ]

    def blocks(self) -> Iterator[Block]:
        analysis, dataset = self.analysis, self.analysis.dataset
        yield " ".join(descriptions.describe_dataset(analysis))
        # Unlabelled rows that an estimate stands for are not left out.
        gaps = [gap for gap in dataset.omissions if not (gap.is_of_labels and dataset.strata)]
        yield from map(descriptions.describe_omission, gaps[:_MOST_OMISSIONS])
        yield from descriptions.describe_subset(analysis)
        yield from descriptions.describe_unknown(analysis)
        if conditions := analysis.conditions.describe():
            yield _("Conditions in force: {conditions}.", conditions=conditions)
        yield from self.notes()

    def summary(self) -> Json:
        analysis, dataset, slicing = self.analysis, self.analysis.dataset, self._slicing
        return {
            "task": analysis.task.value,
            "rows": descriptions.rows_judged(analysis),
            "skipped_rows": dataset.skipped_rows,
            "missing": [
                {"column": omission.column, "rows": len(omission.lines), "reason": omission.reason}
                for omission in dataset.omissions
            ],
            "label": dataset.label,
            "columns": [
                {"name": column.name, "role": column.role.value, "reason": column.reason}
                for column in dataset.roles
            ],
            "weight": None if dataset.counting else dataset.sampling.weight_column,
            "cluster": dataset.sampling.cluster_column,
            "per_cluster": dataset.merging and dataset.merging.how,
            "follow_up": dataset.follow_up and asdict(dataset.follow_up),
            "clusters": analysis.evaluation.cluster_count,
            **subset_summary(analysis.subset),
            "every": slicing and slicing.every,
            "notes": self.notes(),
            **leading_section(self).header(),
        }

    def methods(self) -> Iterator[str]:
        yield _("A dash is a metric that is undefined (0/0).")


class ModelHeadingSection(Section):
    def blocks(self) -> Iterator[Block]:
        yield Heading(self.analysis.name)
        yield from descriptions.describe_scored_rows(self.analysis)

    def summary(self) -> Json:
        analysis = self.analysis
        summary: Json = {"name": analysis.name}
        if (grid := analysis.sample.model.grid) and not analysis.is_aggregate:
            roc, pr = analysis.ranking.grid_errors(analysis.conditions)
            summary["grid"] = {"cells": len(grid.means), "roc_auc": roc, "average_precision": pr}
        return summary
