"""Short ways to a report, its slices and a comparison."""

from engine.analysis.results import Results
from engine.dataset.grouping import SliceSpec
from engine.evaluators.tasks import evaluator_of
from engine.reports.report import Report
from engine.sections.calibration.section import CalibrationSection
from engine.sections.section import ReportOptions
from engine.sections.slice_search.search import find_weak_slices
from engine.sections.slices.section import SlicesSection


def report_of(analysis, by=None, every=None, **options):
    return Report(analysis, Results(), ReportOptions(by and SliceSpec((by,), every), **options))


def sliced(analysis, by, **options):
    return report_of(analysis, by, **options).sibling(SlicesSection)


def compared(analysis):
    """The first model against the second."""
    return evaluator_of(analysis).comparison(0, 1)


def searched(analysis, *progress):
    return find_weak_slices(evaluator_of(analysis), *progress)


def reliability_chart(analysis):
    return CalibrationSection(analysis, Results()).reliability_chart()


def decision_chart(analysis):
    return CalibrationSection(analysis, Results()).decision_chart()
