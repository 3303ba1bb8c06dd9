"""Confident mistakes as a table to export, and as a report words them."""

from collections.abc import Iterable, Iterator
from functools import partial

import polars as pl

from ...analysis.analysis import Analysis
from ...base import display
from ...base.errors import Problem
from ...base.progress import Progress
from ...base.spelling import unused_name
from ...base.translation import _, in_english, ngettext
from ...dataset.subset import ALL_ROWS
from ..rows.listing import Listing
from ..rows.outcomes import Outcomes
from ..rows.selections import LabelErrors
from ..section import Block, Json, Section
from ..table import Cell, ResultTable, count_cell
from .search import CONFIDENT, Suspects

_MOST_REPORTED = 10


class LabelErrorsSection(Section):
    def listing(self) -> Listing | None:
        """Return the model's confident mistakes.

        `None` for a model with no confidence to go by, unless no model has any.
        """
        self.analysis.dataset.check_has_rows()
        listings = self.results.get(
            "label errors", self.analysis.evaluation, partial(_of_each_model, self.analysis)
        )
        return listings[self.analysis.model]

    def applies(self) -> bool:
        return self.options.label_errors

    def blocks(self) -> Iterator[Block]:
        if (listing := self.listing()) is None or listing.suspects is None:
            return
        yield describe_mistakes(listing.suspects)
        rows, surest = [], _surest(listing, listing.suspects)
        for row, mistake in zip(listing.rows(0, _MOST_REPORTED), surest, strict=True):
            blame = _("Likely label error") if row.is_label_error else ""
            label = Cell(row.true_class or mistake["given_label"], aside=blame)
            confidence = Cell(row.outcome, mistake["confidence"])
            rows.append([count_cell(mistake["row"]), label, Cell(row.suggested), confidence])
        if rows and self.options.shows_rows:
            headers = _("Row"), _("Label"), _("Model says"), _("Confidence")
            yield ResultTable(_("The most confident mistakes"), headers, rows)

    def summary(self) -> Json:
        listing = self.listing() if self.applies() else None
        if listing is None or (suspects := listing.suspects) is None:
            return {}
        counts = {"rows": len(listing), "likely_label_errors": suspects.label_error_count}
        first = _surest(listing, suspects)
        return {"label_errors": counts | {"fitted": suspects.is_fitted, "first": first}}


def _of_each_model(analysis: Analysis, progress: Progress) -> list[Listing | None]:
    listings: list[Listing | None] = []
    problems = []
    for model in analysis.each_model():
        try:
            listings.append(LabelErrors().listing(model, progress))
        except Problem as problem:
            listings.append(None)
            problems.append(problem)
    if len(problems) == len(listings):
        raise problems[0]
    return listings


def label_errors_table(listings: Iterable[Listing | None]) -> pl.DataFrame:
    """Return each model's confident mistakes in turn, with what it takes to find each row again."""
    return pl.concat(_table(listing) for listing in listings if listing is not None)


def _table(listing: Listing) -> pl.DataFrame:
    analysis, frame = listing.analysis, listing.frame()
    added = [_row_numbers(listing)]
    if len(analysis.dataset.models) > 1:
        added.append(pl.Series("doubted_by", [analysis.name] * frame.height, pl.String))
    if analysis.subset != ALL_ROWS:
        with in_english():
            subset = analysis.subset.describe()
        added.append(pl.Series("rows", [subset] * frame.height, pl.String))
    return frame.hstack([cells.alias(unused_name(cells.name, frame.columns)) for cells in added])


def _row_numbers(listing: Listing, stop: int | None = None) -> pl.Series:
    """Return the rows' numbers in the table as it was read, from 1."""
    rows, source_rows = listing.indices(0, stop), listing.analysis.dataset.columns.rows
    return pl.Series("row", rows if source_rows is None else source_rows[rows], pl.Int64) + 1


def describe_mistakes(suspects: Suspects) -> str:
    """Return how many confident mistakes there are, and whose fault they are likely to be."""
    count, errors = len(suspects.rows), suspects.label_error_count
    lead = ngettext(
        "In {n} row the model is wrong with a confidence of {least} or more.",
        "In {n} rows the model is wrong with a confidence of {least} or more.",
        count,
        n=display.count(count),
        least=display.stated_percent(CONFIDENT),
    )
    sentences = [lead]
    if errors:
        blame = ngettext(
            "{n} is a likely label error: every model contradicts its label, beyond chance.",
            "{n} are likely label errors: every model contradicts their labels, beyond chance.",
            errors,
            n=display.count(errors),
        )
        sentences += [blame, _("Look before you relabel: models can share a mistake.")]
    elif count and suspects.model_count > 1:
        sentences.append(_("The other models give no reason to blame the labels."))
    elif count:
        sentences.append(_("Telling a wrong label from a wrong model takes a second model."))
    if count and suspects.is_fitted:
        sentences.append(_("The confidences are probabilities that were fitted to the scores."))
    return " ".join(sentences)


def _surest(listing: Listing, suspects: Suspects) -> list[Json]:
    rows, keys = listing.indices(0, _MOST_REPORTED), Outcomes.suspect_columns[1:]
    columns = [suspects.column(key, rows, listing.label_names) for key in keys]
    return pl.DataFrame([_row_numbers(listing, _MOST_REPORTED), *columns]).to_dicts()
