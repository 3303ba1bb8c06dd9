"""What a report holds of all labels at once, and the order in which a readable one says it."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...analysis.analysis import Analysis
from ...base.progress import Progress
from ...evaluators.label_comparison import LabelComparison, compare_labels
from ...evaluators.label_uncertainty import LabelUncertainty, uncertainty_of_labels
from ...evaluators.multilabel import label_figures
from ...metrics.multilabel import LabelFigures
from ..comparison import verdicts
from ..table import ResultTable
from . import sentences as label_sentences
from . import tables as label_tables

_MOST_CALIBRATED = 50


@dataclass(frozen=True)
class LabelFindings:
    figures: LabelFigures
    uncertainty: LabelUncertainty
    wants_calibration: bool
    """Whether the JSON assesses each label's probabilities, which costs more than all the rest."""


@dataclass(frozen=True)
class LabelPairFindings:
    a: int
    b: int
    comparison: LabelComparison


def find_labels(analysis: Analysis, progress: Progress, is_thorough: bool = False) -> LabelFindings:
    figures = label_figures(analysis, progress)
    uncertainty = uncertainty_of_labels(analysis, figures, progress)
    wants_calibration = is_thorough or len(figures.names) <= _MOST_CALIBRATED
    return LabelFindings(figures, uncertainty, wants_calibration)


def find_label_pairs(analysis: Analysis, progress: Progress) -> list[LabelPairFindings]:
    found = compare_labels(analysis, progress)
    return [LabelPairFindings(a, b, one) for (a, b), one in found.items() if a < b]


def label_blocks(analysis: Analysis, found: LabelFindings) -> Iterator[ResultTable | str]:
    figures, uncertainty = found.figures, found.uncertainty
    yield label_sentences.describe_labels(figures)
    yield label_sentences.describe_thresholds(analysis)
    yield from label_sentences.qualify_labels(analysis, figures, uncertainty)
    yield label_tables.averages_table(analysis, figures, uncertainty)
    yield label_tables.overall_table(analysis, figures, uncertainty)
    yield label_tables.labels_table(analysis, uncertainty, is_exact=True)


def label_pair_blocks(
    analysis: Analysis, pair: LabelPairFindings, figures: list[LabelFigures]
) -> Iterator[ResultTable | str]:
    a, b = (analysis.evaluation.model_names[at] for at in (pair.a, pair.b))
    found = pair.comparison
    yield verdicts.differences_table(analysis, a, b, found.differences)
    shared = verdicts.on_shared_rows(found.rows, max(own.rows for own in figures))
    yield " ".join([*label_sentences.on_labels(found, a, b), *(shared if found.rows else ())])
    yield label_tables.pair_table(analysis, (a, b), (figures[pair.a], figures[pair.b]))


def labels_for_clipboard(analysis: Analysis, progress: Progress) -> str:
    found = find_labels(analysis, progress)
    sheets = (
        label_tables.labels_table(analysis, found.uncertainty, progress=progress, is_exact=True),
        label_tables.averages_table(analysis, found.figures, found.uncertainty),
        label_tables.overall_table(analysis, found.figures, found.uncertainty),
    )
    return "\n".join(sheet.for_clipboard() for sheet in sheets)
