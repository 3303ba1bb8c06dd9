"""What every feature offers to the window, the readable reports and the JSON."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from ..analysis.analysis import Analysis
from ..analysis.results import Results
from ..charts.chart import Chart
from ..dataset.grouping import SliceSpec
from ..dataset.subset import Subset
from ..evaluators.evaluator import Evaluator
from ..evaluators.groups import GroupResult
from ..evaluators.tasks import evaluator_of
from ..metrics.registry import USUAL
from .batch.drift import Drift
from .table import ResultTable

Json = dict[str, Any]
AnySection = TypeVar("AnySection", bound="Section")


@dataclass(frozen=True)
class ReportOptions:
    """What was asked for beyond the usual report."""

    by: SliceSpec | None = None
    """Slices in place of the analysis's own."""
    bootstrap: bool = False
    find_slices: bool = False
    label_errors: bool = False
    goals: Sequence[tuple[str, float]] = ()
    """Each metric to plan a sample size for, with its half-width or gap."""
    metrics: Sequence[str] = USUAL
    """The keys of the metrics that tables show."""
    plotted_metric: str | None = None
    """The key of the metric in the plot of slices; `None` for the usual one."""
    drifts: Sequence[Drift] = ()
    """Each model's comparison with a saved analysis, for each batch so far."""
    shows_rows: bool = True
    """Whether it may have tables and plots from which single rows can be read."""

    @property
    def has_picked_metrics(self) -> bool:
        return tuple(self.metrics) != USUAL


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Plots:
    """Charts side by side. Only a report that can draw makes them."""

    analysis: Analysis
    charts: Sequence[Callable[[], Chart]]
    """Each may raise `Problem` if the data cannot feed it, and is then left out."""
    is_live: bool = False
    """Whether they follow a threshold, which a page may let the reader drag in the first."""


Block = Heading | ResultTable | Plots | str


@dataclass(frozen=True)
class Section:
    """One feature of one analysis. It is cheap to make, since `results` holds the slow parts.

    A subclass has a method for each result, and that method alone says what the result depends
    on. Panes call those methods, and a report calls those below.
    """

    analysis: Analysis
    results: Results
    options: ReportOptions = ReportOptions()

    @property
    def evaluator(self) -> Evaluator:
        return evaluator_of(self.analysis, self.results)

    @property
    def slice_spec(self) -> SliceSpec:
        return self.options.by or self.analysis.settings.view.slices

    def sibling(self, kind: type[AnySection]) -> AnySection:
        """Return another section of the same analysis, which shares this one's results."""
        return kind(self.analysis, self.results, self.options)

    def each_model(self) -> list[Self]:
        return [replace(self, analysis=model) for model in self.analysis.each_model()]

    def applies(self) -> bool:
        """Return whether a readable report of this analysis has this section."""
        return True

    def blocks(self) -> Iterable[Block]:
        """Return the sentences, tables and plots of a readable report."""
        return ()

    def summary(self) -> Json:
        """Return the keys that this section adds to the JSON, whether or not it applies."""
        return {}

    def group_blocks(self, heading: str, groups: Sequence[GroupResult]) -> Iterable[Block]:
        """Return what this section adds under a table of splits, folds or slices."""
        return ()

    def group_summary(self, group: GroupResult) -> Json:
        """Return the keys that this section adds to the JSON of a split, a fold or a slice."""
        return {}

    def methods(self) -> Iterable[str]:
        """Return sentences on how the results were computed."""
        return ()


def subset_summary(subset: Subset) -> Json:
    """Return a subset's split and its filters, as the JSON names them."""
    filters = ", ".join(condition.describe() for condition in subset.filters)
    return {"split": subset.split, "slice": filters or None}
