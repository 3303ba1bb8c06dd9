"""A report: a list of sections, which the text, the HTML page and the JSON all read."""

import math
from collections.abc import Iterator
from typing import Any

from ..sections.batch.section import BatchSection
from ..sections.comparison.section import ComparisonSection
from ..sections.corrections import CorrectionsSection
from ..sections.dataset.section import DatasetSection, ModelHeadingSection
from ..sections.folds.section import FoldsSection
from ..sections.label_errors.section import LabelErrorsSection
from ..sections.plan import PlanSection
from ..sections.section import Block, Json, Section
from ..sections.slice_search.section import SliceSearchSection
from ..sections.slices.gains_section import GainsSection
from ..sections.slices.section import SlicesSection
from ..sections.tasks import task_sections
from ..sections.unlabelled.section import UnlabelledSection


class Report(Section):
    """The section that holds all the others. Each result is computed when it is first read."""

    def blocks(self) -> Iterator[Block]:
        for section in self._readable():
            yield from section.blocks()

    def methods(self) -> list[str]:
        sentences = (text for section in self._readable() for text in section.methods())
        return list(dict.fromkeys(sentences))

    def summary(self) -> Json:
        """Return the whole report as data that is ready for strict JSON."""
        summary = self.sibling(DatasetSection).summary()
        summary["models"] = [_merged(model._of_model()) for model in self.each_model()]
        strict: Json = _strict(summary | _merged(self._across_models()))
        return strict

    def _of_model(self) -> list[Section]:
        opening = [*map(self.sibling, (ModelHeadingSection, BatchSection))]
        if self._lacks_labels:
            return opening
        on_labels = UnlabelledSection, CorrectionsSection
        details = PlanSection, SliceSearchSection, FoldsSection, SlicesSection, LabelErrorsSection
        return [
            *opening,
            *map(self.sibling, on_labels),
            *task_sections(self),
            *map(self.sibling, details),
        ]

    def _across_models(self) -> list[Section]:
        return [] if self._lacks_labels else [*map(self.sibling, (ComparisonSection, GainsSection))]

    @property
    def _lacks_labels(self) -> bool:
        return bool(self.options.drifts) and not self.analysis.dataset.has_labels

    def _readable(self) -> Iterator[Section]:
        of_models = (section for model in self.each_model() for section in model._of_model())
        sections = self.sibling(DatasetSection), *of_models, *self._across_models()
        return (section for section in sections if section.applies())


def _merged(sections: list[Section]) -> Json:
    return {key: value for section in sections for key, value in section.summary().items()}


def _strict(value: Any) -> Any:
    """Return plain data. JSON has no NaN, which becomes null, nor infinity, which becomes text."""
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, float):
        if math.isnan(value):
            return None
        return str(value) if math.isinf(value) else float(value)
    return value.tolist() if hasattr(value, "tolist") else value
