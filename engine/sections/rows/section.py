"""The results that the Rows pane shows. No report has them."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from ...analysis.results import Pace
from ...base.translation import _
from ..section import Section
from .listing import Listing, Sort
from .pictures import Pictures, find_pictures
from .search import Matches, is_quick, search
from .selections import EVERY_ROW, Mistakes, Selection, list_rows


class RowsSection(Section):
    def pictures(self, folder: Path) -> Pictures | None:
        dataset = self.analysis.dataset
        return self.results.get(
            "pictures",
            dataset,
            lambda _progress: find_pictures(dataset.columns, folder),
            waiting=_("Finding the rows…"),
        )

    def matches(self, text: str) -> Matches:
        sample = self.analysis.sample
        pace = Pace.INSTANT if is_quick(sample.dataset.columns) else Pace.BACKGROUND
        return self.results.get("row search", (sample, text), partial(search, sample, text), pace)

    def listing(self, selection: Selection, sort: Sort | None, text: str) -> Listing:
        """Return the selected rows, narrowed to those that hold `text`."""
        analysis = self.analysis
        analysis.dataset.check_has_rows()
        selection = selection or (Mistakes() if analysis.is_aggregate else EVERY_ROW)
        matches = self.matches(text) if text else None
        source = analysis if selection.follows_threshold else (analysis.sample, analysis.task)
        listing = self.results.get(
            "rows",
            (source, selection, sort, matches),
            partial(list_rows, analysis, selection, sort, matches),
            Pace.INSTANT if selection.is_instant(analysis, sort) else Pace.BACKGROUND,
        )
        if selection.follows_threshold:
            return listing
        return self.results.get(
            "rows at this threshold",
            (listing, analysis),
            lambda _progress: replace(listing, analysis=analysis),
            Pace.INSTANT,
        )
