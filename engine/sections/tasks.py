"""Which sections each task has."""

from ..dataset.dataset import Task
from ..evaluators.groups import GroupResult
from .abstention.section import AbstentionSection
from .calibration.recalibration import RecalibrationSection
from .calibration.section import CalibrationSection
from .classes.section import ClassesSection
from .labels.section import LabelsSection
from .section import Json, Section
from .task_section import TaskSection
from .threshold.section import ThresholdSection

_SECTIONS: dict[Task, tuple[type[Section], ...]] = {
    Task.BINARY: (RecalibrationSection, ThresholdSection, CalibrationSection),
    Task.MULTICLASS: (RecalibrationSection, ClassesSection, CalibrationSection, AbstentionSection),
    Task.MULTILABEL: (LabelsSection,),
}


def task_sections(beside: Section) -> list[Section]:
    """Return the sections on a model's own results, for the same analysis as another section."""
    return [beside.sibling(kind) for kind in _SECTIONS[beside.analysis.task]]


def leading_section(beside: Section) -> TaskSection:
    return next(section for section in task_sections(beside) if isinstance(section, TaskSection))


def group_summary(beside: Section, group: GroupResult) -> Json:
    """Return the JSON of a split, a fold or a slice."""
    estimates = group.estimates
    summary = {"value": group.name, "rows": estimates.row_count, "n": estimates.size}
    summary |= estimates.as_json()
    for section in task_sections(beside):
        summary |= section.group_summary(group)
    return summary
