"""The one protocol through which every page and report gets its numbers, whatever the task."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple, Self, TypeVar

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.one_vs_rest import within
from ..analysis.recalibration import recalibrated
from ..analysis.results import Pace, Results, if_ready
from ..base.arrays import Floats, Ints, Mask
from ..base.progress import Progress, silent
from ..base.translation import _
from ..dataset.subset import Subset
from ..inference.calibration import assess_calibration
from ..inference.paired import Difference
from ..inference.slice_errors import Errors
from ..metrics.calibrators import Method
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.registry import AREAS, USUAL
from .calibration import Calibrations, ObservedShares
from .comparison import Comparison, Pair
from .estimates import Estimates
from .groups import Group, GroupResult, fold_groups, split_groups

T = TypeVar("T")


class Columns(NamedTuple):
    """The metrics that a task's tables and lists show, by key, with the usual one first."""

    models: tuple[str, ...]
    folds: tuple[str, ...]
    """The columns of the tables of splits and of folds."""
    slices: tuple[str, ...]
    choices: tuple[str, ...]
    """The choices wherever a single metric is shown."""


@dataclass(frozen=True)
class Evaluator(ABC):
    """The model in view, judged for one task. Get one from `evaluator_of`.

    It is cheap to make. Methods that take `rows` or `progress` touch rows, and are for background
    work. The others keep whatever is slow in `results`, and so may raise `Pending` in the window.
    Rows are indices into the dataset, and `None` stands for all of them.
    """

    analysis: Analysis
    results: Results = field(default_factory=Results)

    columns: ClassVar[Columns]
    compared: ClassVar[tuple[str, ...]]
    """The metrics that `comparison` tests. The first ranks the models."""
    ranked_without_scores: ClassVar[str]
    tests_classes_apart: ClassVar[bool] = False
    """Whether misses and false alarms are tested apart too, in looking for weak slices."""
    calibration_method: ClassVar[Method] = "platt"
    """The usual way to turn the scores into probabilities."""

    def of_model(self, model: int) -> Self:
        return replace(self, analysis=self.analysis.of_model(model))

    def each_model(self) -> list[Self]:
        return [self.of_model(model) for model in range(self.analysis.model_count)]

    def shown(self, usual: Sequence[str], picked: Sequence[str] = USUAL) -> tuple[str, ...]:
        """Return the metrics of a table whose usual ones are given, once others may be picked."""
        return tuple(usual)

    def available(self, keys: Iterable[str]) -> tuple[str, ...]:
        """Return those of the metrics that the model has. Hard predictions have no areas."""
        is_hard = self.analysis.is_hard
        return tuple(key for key in keys if not (is_hard and key.endswith(AREAS)))

    @property
    def conditions(self) -> Conditions:
        """The prevalence and the costs that the estimates assume."""
        return AS_IN_FILE

    def cached(
        self,
        name: str,
        inputs: object,
        compute: Callable[[Progress], T],
        pace: Pace = Pace.BACKGROUND,
        waiting: str = "",
    ) -> T:
        """Return a result that each model has one of, as `Results.get` does."""
        return self.results.get(f"{name} {self.analysis.model}", inputs, compute, pace, waiting)

    # Rows

    @property
    def rows(self) -> Ints | None:
        """The rows on which the model is being judged."""
        return self.analysis.sample.rows

    def judged_rows(self, rows: Ints | None) -> Ints | None:
        """Return those of the rows that have a truth and the model's output."""
        return self.analysis.sample.on(rows).rows

    @abstractmethod
    def is_right(self, rows: Ints | None) -> Mask:
        """Return whether the model gets each of some judged rows right."""

    @abstractmethod
    def true_classes(self, rows: Ints | None) -> Ints:
        """Return each row's class, so that no slice is blamed for holding more of a harder one."""

    def confidence(self, rows: Ints) -> Floats | None:
        """Return how sure the model is of each row; `None` if no one number says so."""
        return None

    def errors(self, rows: Ints | None) -> tuple[Ints | None, Errors]:
        """Return those of the rows that are judged and have weight, and the errors on them."""
        sampling, rows = self.analysis.dataset.sampling, self.judged_rows(rows)
        if sampling.weights is not None and not sampling.weights.all():
            rows = within(rows, np.asarray(sampling.weights > 0))
        sampling = sampling.on_rows(rows)
        is_wrong, classes = ~self.is_right(rows), self.true_classes(rows)
        return rows, Errors(is_wrong, classes, sampling.weights, sampling.shared_clusters)

    # Estimates

    @property
    @abstractmethod
    def inputs(self) -> object:
        """What the results of `measure` depend on."""

    @property
    def decision_inputs(self) -> object:
        """What `is_right` depends on."""
        return self.inputs

    @property
    def pace(self) -> Pace:
        """How long a pass over the rows takes."""
        return Pace.BACKGROUND

    @abstractmethod
    def estimates(self) -> Estimates:
        """Return the metrics on the judged rows, with whichever intervals are ready."""

    @abstractmethod
    def measure(self, rows: Ints | None, is_slice: bool, progress: Progress = silent) -> Estimates:
        """Return the metrics on any rows. Averages get their intervals only in a slice."""

    def current(self, group: GroupResult, with_intervals: bool) -> GroupResult:
        """Return a measured group at the threshold as it is now. Only intervals may touch rows."""
        return group

    def measure_groups(
        self, groups: Sequence[Group], progress: Progress = silent
    ) -> list[GroupResult]:
        """Return the metrics on each of the groups in which the model has a row."""
        measured = []
        for done, (name, rows, filters) in enumerate(groups):
            progress(_("Judging each group of rows"), done / len(groups))
            estimates = self.measure(rows, bool(filters), progress)
            if estimates.row_count:
                measured.append(GroupResult(name, rows, filters, estimates))
        return measured

    def splits(self, with_intervals: bool = False) -> list[GroupResult]:
        if self.analysis.dataset.split is None:
            return []
        return self._groups("splits", lambda: split_groups(self.analysis), with_intervals)

    def folds(self, with_intervals: bool = False) -> list[GroupResult]:
        folds, rows = self.analysis.dataset.folds, self.analysis.evaluation.rows
        if folds is None:
            return []
        return self._groups("folds", lambda: fold_groups(folds, rows), with_intervals)

    def _groups(
        self, name: str, groups: Callable[[], list[Group]], with_intervals: bool
    ) -> list[GroupResult]:
        measured = self.cached(
            name, self.inputs, lambda progress: self.measure_groups(groups(), progress), self.pace
        )
        return self.cached(
            f"current {name} with intervals" if with_intervals else f"current {name}",
            (self.inputs, self.decision_inputs, self.analysis.conditions),
            lambda _progress: [self.current(group, with_intervals) for group in measured],
            Pace.DEBOUNCED if with_intervals else Pace.INSTANT,
        )

    # Probabilities

    @property
    def gives_probabilities(self) -> bool:
        """Whether the model's own scores are probabilities."""
        return self.analysis.sample.ranking.as_probabilities is not None

    @property
    def has_decision_curve(self) -> bool:
        """Whether the scores would give a decision curve, if they were probabilities."""
        return False

    @property
    def can_abstain(self) -> bool:
        return False

    def calibrations(self, progress: Progress) -> Calibrations:
        """Assess the probabilities after and before any recalibration. There must be some."""
        rankings = recalibrated(self.analysis, progress), self.analysis.ranking.as_probabilities
        assessed = (
            assess_calibration(ranking, self.conditions, progress)
            for ranking in rankings
            if ranking
        )
        return Calibrations(False, *assessed)

    def observed_shares(self) -> ObservedShares:
        return ObservedShares.of(False, self.analysis.ranking, self.conditions)

    # Comparisons

    def comparison(self, a: int, b: int) -> Comparison:
        """Return model a against model b. Each pair is tested once, whichever way it is shown."""
        return self._compare(a, b) if a < b else self._compare(b, a).negated()

    def _compare(self, a: int, b: int) -> Comparison:
        pairs = if_ready(self._every_pair)
        return pairs[a, b] if pairs else Comparison(dict.fromkeys(self.compared))

    @abstractmethod
    def _every_pair(self) -> Mapping[Pair, Comparison]: ...

    @property
    def ranked_by(self) -> str:
        """The metric that says which model is best."""
        has_scores = sum(not model.is_hard for model in self.analysis.dataset.models) > 1
        return self.compared[0] if has_scores else self.ranked_without_scores

    def leads(self) -> dict[Pair, Difference | None]:
        """Return each earlier model's lead over each later one, in the metric that ranks them."""
        key = self.ranked_by
        return {pair: tests.differences[key] for pair, tests in self._every_pair().items()}

    @abstractmethod
    def compared_by_slice(self, a: int, b: int) -> tuple[str, ...]:
        """Return the metrics by which two models are compared in a slice, the usual one first."""

    @property
    def tuning_rows(self) -> Iterable[Subset | None]:
        """The rows that each threshold behind `is_right` was tuned on."""
        return ()

    def is_tuned_within(self, split: str | None) -> bool:
        """Return whether a threshold was tuned on rows of that split, or with `None` of any."""
        return any(
            rows and (split is None or rows.split in (None, split)) for rows in self.tuning_rows
        )
