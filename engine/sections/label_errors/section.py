"""Likely label errors as a table to export, and as a report words them."""

from collections.abc import Iterable, Iterator
from functools import partial

import polars as pl

from ...analysis.analysis import Analysis
from ...base import display
from ...base.arrays import Ints
from ...base.errors import Problem
from ...base.progress import Progress
from ...base.spelling import unused_name
from ...base.translation import _, in_english, ngettext
from ...dataset.subset import ALL_ROWS
from ..rows.listing import Listing
from ..rows.selections import LabelErrors
from ..section import Block, Json, Section
from ..table import Cell, ResultTable, count_cell

_MOST_REPORTED = 10


class LabelErrorsSection(Section):
    def listing(self) -> Listing | None:
        """Return the model's likely label errors.

        `None` for a model with no confidence to go by, unless no model has any.
        """
        listings = self.results.get(
            "label errors", self.analysis.evaluation, partial(_of_each_model, self.analysis)
        )
        return listings[self.analysis.model]

    def applies(self) -> bool:
        return self.options.label_errors

    def blocks(self) -> Iterator[Block]:
        if (listing := self.listing()) is not None:
            yield from label_error_blocks(listing)

    def summary(self) -> Json:
        listing = self.listing() if self.applies() else None
        if listing is None or listing.suspects is None:
            return {}
        counts = {"rows": len(listing), "fitted": listing.suspects.is_fitted}
        return {"label_errors": counts | {"first": _likeliest(listing)}}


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
    """Return each model's label errors in turn, with what it takes to find each row again."""
    return pl.concat(_table(listing) for listing in listings if listing is not None)


def _table(listing: Listing) -> pl.DataFrame:
    analysis, frame = listing.analysis, listing.frame()
    added = [pl.Series("row", _row_numbers(listing), pl.Int64)]
    if len(analysis.dataset.models) > 1:
        added.append(pl.Series("doubted_by", [analysis.name] * frame.height, pl.String))
    if analysis.subset != ALL_ROWS:
        with in_english():
            subset = analysis.subset.describe()
        added.append(pl.Series("rows", [subset] * frame.height, pl.String))
    return frame.hstack([cells.alias(unused_name(cells.name, frame.columns)) for cells in added])


def _row_numbers(listing: Listing, stop: int | None = None) -> Ints:
    """Return the rows' numbers in the table as it was read, from 1."""
    rows, source_rows = listing.indices(0, stop), listing.analysis.dataset.columns.rows
    return (rows if source_rows is None else source_rows[rows]) + 1


def describe_label_errors(listing: Listing) -> str:
    assert listing.suspects is not None
    count = len(listing.suspects)
    if not count:
        return _("No confident prediction contradicts a label.")
    lead = ngettext(
        "A confident prediction contradicts the label in {n} row.",
        "A confident prediction contradicts the label in {n} rows.",
        count,
        n=display.count(count),
    )
    sentences = [lead, _("Look before you relabel: it may be the model that is wrong.")]
    if listing.suspects.is_fitted:
        sentences.append(_("The confidences are probabilities that were fitted to the scores."))
    return " ".join(sentences)


def label_error_blocks(listing: Listing) -> Iterator[ResultTable | str]:
    yield describe_label_errors(listing)
    if listing.suspects:
        rows = [
            [
                count_cell(error["row"]),
                Cell(row.true_class or error["given_label"]),
                Cell(row.suggested),
                Cell(row.outcome, error["confidence"]),
            ]
            for row, error in zip(listing.rows(0, _MOST_REPORTED), _likeliest(listing), strict=True)
        ]
        headers = _("Row"), _("Label"), _("Suggested"), _("Confidence")
        yield ResultTable(_("The likeliest label errors"), headers, rows)


def _likeliest(listing: Listing) -> list[Json]:
    suspects, names = listing.suspects, listing.label_names
    assert suspects is not None
    return [
        {
            "row": number,
            "given_label": names[suspects.given[rank]],
            "suggested_label": names[suspects.suggested[rank]],
            "confidence": float(suspects.confidence[rank]),
        }
        for rank, number in enumerate(_row_numbers(listing, _MOST_REPORTED).tolist())
    ]
