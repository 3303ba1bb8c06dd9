"""Everything that the window shows, as one frozen record."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from engine.analysis.analysis import Analysis
from engine.charts.score_axes import Spacing
from engine.dataset.dataset import Corrections
from engine.documents.revising import OpenQuestion
from engine.documents.study import Study
from engine.metrics.registry import CLINICAL, FEW, TEXTBOOK
from engine.reading.options import ReadOptions
from engine.sections.batch.drift import Drift
from engine.sections.rows.listing import Sort
from engine.sections.rows.selections import Selection


@dataclass(frozen=True)
class Notice:
    """A message at the foot of the window. A newer one of the same kind takes its place."""

    kind: str
    text: str
    action: tuple[str, Callable[[], None]] | None = None
    other_action: tuple[str, Callable[[], None]] | None = None


@dataclass(frozen=True, eq=False)
class Batch:
    """A file of new rows, with each model's drift under the `terms` of its first check."""

    path: Path
    options: ReadOptions = field(default_factory=ReadOptions)
    terms: object = None
    drifts: Sequence[Drift] = ()


@dataclass(frozen=True)
class State:
    study: Study | None = None
    analysis: Analysis | None = None
    corrections: Corrections = field(default_factory=dict)
    """The labels as last given, which the analysis catches up with."""
    question: OpenQuestion | None = None
    """What stands in the way of a new reading. The last analysis stays meanwhile."""
    selection: Selection = None
    search: str = ""
    """Narrows what Rows lists and exports, and no metric."""
    sort: Sort | None = None
    rows_as_table: bool = False
    """Whether rows are listed as a table even where they have pictures."""
    page: str = "overview"
    topic: str = "lesson"
    """The part of Learn that is in view."""
    typed_counts: tuple[str, ...] = ()
    """The layout and the four cells that were typed in Learn."""
    pointed_metric: str | None = None
    slice_metric: str | None = None
    pair: tuple[int, int] | None = None
    """The challenger and its baseline; `None` for the best model and the runner-up."""
    picked_row: int | None = None
    """The digit that is being looked at, by its row in the dataset."""
    notices: tuple[Notice, ...] = ()
    hint: str = ""
    """The status bar's text under the Overview of an example. Marked with `N_`."""
    status: str = ""
    """Takes the hint's place until the next edit."""
    is_sklearn_layout: bool = False
    shows_intervals: bool = False
    is_log: bool = False
    is_log_fpr: bool = False
    spacing: Spacing | None = None
    """The spacing of the axis of the scores; `None` for whichever shows them best."""
    shows_f1_curves: bool = False
    is_clinical: bool = False
    metrics: tuple[str, ...] = ()
    """The keys of those that the user picked, if any."""
    shows_calibration: bool = False
    """Which half of Decide is in view."""
    begun_rule: str | None = None
    """An objective that was picked in the toolbar, and whose bound is yet to be typed."""
    batches: tuple[Batch, ...] = ()
    batch: Batch | None = None
    baseline: Path | None = None
    """The saved analysis that batches are checked against, if what is open is itself a batch."""

    @property
    def usual_metrics(self) -> tuple[str, ...]:
        return CLINICAL if self.is_clinical else TEXTBOOK if self.hint else FEW

    @property
    def shown_metrics(self) -> tuple[str, ...]:
        return self.metrics or self.usual_metrics
