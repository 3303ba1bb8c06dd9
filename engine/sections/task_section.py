"""What the leading section of each task tells the features that all tasks share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from ..evaluators.estimates import Estimates
from .section import Block, Json, Section
from .table import Cell, ResultTable, estimate_cells


class TaskSection(Section, ABC):
    """A model's own results. Comparisons and slices ask it for whatever depends on the task."""

    @abstractmethod
    def header(self) -> Json:
        """Return the keys at the top of the JSON that say what is judged."""

    def notes(self) -> Iterable[str]:
        """Return warnings for the top of a report."""
        return ()

    @abstractmethod
    def describe_task(self) -> Iterable[str]:
        """Return what is judged, for the small print of a chart that has no threshold to drag."""

    @abstractmethod
    def clipboard_tables(self) -> Sequence[ResultTable]:
        """Return the tables that Copy the metrics copies, once their intervals are ready."""

    def model_cells(self) -> dict[str, Cell]:
        """Return this model's row in the table of models, by heading."""
        keys = self.evaluator.available(self.evaluator.columns.models)
        return estimate_cells(self.evaluator.estimates(), keys)

    def slice_cells(self, estimates: Estimates) -> dict[str, Cell]:
        """Return what a table of slices shows before the metrics, by heading."""
        return {}

    def comparison_plots(self) -> Iterable[Block]:
        """Return the plots of all the models together."""
        return ()

    def pair_details(self, a: int, b: int) -> Iterable[Block]:
        """Return any further tables on two models."""
        return ()
