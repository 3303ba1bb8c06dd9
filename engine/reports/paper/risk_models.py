"""What TRIPOD asks of a risk model: its coefficients, and its calibration."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...analysis.analysis import Analysis
from ...base import display
from ...base.translation import _
from ...inference.distributions import student_p, student_t
from ...sections.calibration.section import (
    CalibrationSection,
    calibration_cells,
    calibration_notes,
)
from ...sections.table import Cell, number_cell, p_cell, table_of
from .paper import Exhibit, as_exhibits
from .table import Column, side_by_side

_OF_CALIBRATION = "observed_to_expected", "intercept", "slope", "brier"


def coefficients(analysis: Analysis) -> Iterator[Exhibit]:
    """Yield the table of a combined model's terms, with intervals if it was fitted here."""
    formula, fit = analysis.sample.model.combination, analysis.sample.model.fit
    if not formula:
        return
    rows, notes = [], [_("An odds ratio is for one unit more of its term; log is the natural one.")]
    terms = [(_("Intercept"), formula.intercept), *formula.coefficients]
    for index, (name, value) in enumerate(terms):
        error, freedom = (fit.errors[index], fit.degrees_of_freedom) if fit else (np.nan, np.inf)
        margin = error * student_t(freedom)
        with np.errstate(over="ignore"):
            ratio, low, high = np.exp([value, value - margin, value + margin]).tolist()
        odds = number_cell(ratio, display.brief, (low, high) if fit else None)
        rows.append(
            {
                "": Cell(name),
                _("Coefficient"): Cell(display.metric_text(display.exact(value)), value),
                _("Standard error"): number_cell(error, display.brief),
                _("Odds ratio (95% CI)"): odds if index else Cell(""),
                "p": p_cell(student_p(value / error, freedom) if fit else np.nan),
            }
        )
    bases = [f"{term.column} = {term.levels[0][0]}" for term in formula.predictors if term.levels]
    if bases:
        notes.append(_("Reference categories: {categories}.", categories=", ".join(bases)))
    title = _("Logistic regression of {model}", model=analysis.name)
    yield Exhibit(title, table_of(title, rows, ""), " ".join(notes))


def calibration(sections: Sequence[CalibrationSection]) -> list[Exhibit]:
    """Return the usual metrics of each model, before and after any recalibration."""
    columns, notes = list[Column](), list[str]()
    for section in sections:
        model, calibrations = section.analysis.name, section.calibrations()
        headers = (
            [f"{model}: {_('Before')}", f"{model}: {_('After')}"]
            if calibrations.before
            else [model]
        )
        for header, reliability in zip(headers, calibrations.in_order, strict=True):
            columns.append((header, calibration_cells(reliability, _OF_CALIBRATION)))
        notes += calibration_notes(calibrations)
    title = sections[0].analysis.conditions.at_prevalence(_("Calibration"))
    tables = side_by_side(_("{title}, with 95% CI", title=title), columns)
    return as_exhibits(tables, *dict.fromkeys(notes))
