"""Slow results that panes ask for while drawing, and that fill in from the background."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, QTimer, Signal

from engine.analysis.analysis import Analysis
from engine.analysis.results import Pace, Pending, Results
from engine.base.errors import Problem
from engine.base.progress import Progress, silent
from engine.base.translation import _
from engine.decisions.optimism import Optimism
from engine.evaluators.groups import GroupResult, fold_groups, parts_of, split_groups
from engine.evaluators.multiclass import are_quick, intervals_of_classes
from engine.evaluators.multilabel import label_policies
from engine.evaluators.uncertainty import Intervals, are_instant, optimism_of
from engine.inference.bootstrap import Resampled, resample
from engine.inference.class_intervals import ClassIntervals

from .jobs import Jobs

T = TypeVar("T")
_label_inputs: WeakKeyDictionary[Analysis, object] = WeakKeyDictionary()


def debounced(work: Callable[[], T], progress: Progress) -> T:
    """In mid-drag the next frame would drop the result, so leave the processor to that frame."""
    time.sleep(0.04)
    progress(_("Counting"), None)
    return work()


def label_inputs(one: Analysis) -> object:
    """What a model's figures on all labels depend on. It is asked many times in a frame."""
    if one not in _label_inputs:
        policies, partial_fpr = label_policies(one), one.partial_fpr
        _label_inputs[one] = one.evaluation, one.model, policies, one.conditions, partial_fpr
    return _label_inputs[one]


class BackgroundResults(QObject, Results):
    stopped_changed = Signal(bool)
    """Whether some work was cancelled, and so will not arrive until `resume`."""

    def __init__(self, jobs: Jobs, arrived: Callable[[], None]) -> None:
        super().__init__(jobs)
        self._jobs, self._arrived = jobs, arrived
        self._awaited: set[str] = set()
        # Queued, so that a job that has ended has delivered its result by then.
        self._review = QTimer(self, singleShot=True, interval=0)
        self._review.timeout.connect(lambda: self.stopped_changed.emit(bool(self._stopped())))
        jobs.changed.connect(self._review.start)
        self._slots: dict[str, tuple[object, Any]] = {}

    def get(
        self,
        name: str,
        inputs: object,
        compute: Callable[[Progress], T],
        pace: Pace = Pace.BACKGROUND,
        waiting: str = "",
    ) -> T:
        def boxed(progress: Progress) -> tuple[T]:
            work = partial(compute, progress)
            return (debounced(work, progress) if pace is Pace.DEBOUNCED else work(),)

        if box := self.poll(name, inputs, boxed, pace is Pace.INSTANT, pace is Pace.LONG):
            return box[0]
        raise Pending(waiting or _("Counting…"))

    def poll(
        self,
        name: str,
        inputs: object,
        work: Callable[[Progress], T],
        at_once: bool = False,
        is_announced: bool = False,
    ) -> T | None:
        """The result for exactly these inputs, or `None` until it is ready. May raise `Problem`.

        Names that differ only in a number, such as a model's, are worked out one after another."""
        if name not in self._slots or self._slots[name][0] != inputs:
            if at_once:
                self._jobs.cancel(name)
                self._slots[name] = inputs, work(silent)
            else:
                self._slots[name] = inputs, None
                keep = partial(self._keep, name, inputs)
                queue = " ".join(word for word in name.split() if not word.isdigit())
                self._jobs.start(name, work, keep, keep, is_announced, queue)
                if is_announced:
                    self._awaited.add(name)
        result: T | None = self._slots[name][1]
        if result is None:
            self._jobs.still_want(name)
        if isinstance(result, Problem):
            raise Problem(str(result))
        return result

    def resampled(self, one: Analysis) -> Resampled | None:
        work = partial(resample, one.ranking, one.conditions)
        return self.poll(f"bootstrap {one.model}", (one.ranking, one.conditions.prevalence), work)

    def resampled_together(self, models: list[Analysis]) -> list[Resampled | None]:
        """None of them until all are ready, so that a plot of many is not redrawn for each."""
        found = [self.resampled(one) for one in models]
        is_awaited = any(self._jobs.is_busy(f"bootstrap {one.model}") for one in models)
        return [None] * len(models) if is_awaited else found

    def optimism(self, one: Analysis) -> Optimism | None:
        return (self._optimism(one) or [None])[0]

    def intervals(self, one: Analysis) -> Intervals | None:
        """`None` until those of exactly this threshold are ready, so that none is ever stale."""
        found = self._optimism(one)
        if found is None:
            return None
        work = partial(Intervals.of, one, found[0])
        name = f"intervals {one.model}"
        inputs = one.sample, one.threshold, one.conditions, found[0]
        if are_instant(one):
            return self.poll(name, inputs, lambda _progress: work(), at_once=True)
        return self.poll(name, inputs, partial(debounced, work))

    def class_intervals(self, one: Analysis) -> ClassIntervals | None:
        work = partial(intervals_of_classes, one)
        return self.poll(f"class intervals {one.model}", one.confusion, work, are_quick(one))

    def of_labels(
        self, kind: str, one: Analysis, also: object, work: Callable[[Progress], T]
    ) -> T | None:
        """Work on all of a model's labels, which is long enough to be announced."""
        name, inputs = f"label {kind} {one.model}", (label_inputs(one), also)
        return self.poll(name, inputs, work, is_announced=True)

    def _stopped(self) -> list[str]:
        return [name for name in self._awaited if not self._jobs.is_busy(name)]

    def resume(self) -> None:
        for name in self._stopped():
            self._awaited.remove(name)
            del self._slots[name]
        self._review.start()
        self._arrived()

    def _optimism(self, one: Analysis) -> list[Optimism | None] | None:
        """In a list, to tell there being none from its not being ready."""
        if not one.is_tuned_here:
            return [None]
        inputs = one.ranking, one.policy.rule, one.conditions
        return self.poll(f"optimism {one.model}", inputs, lambda step: [optimism_of(one, step)])

    def parts(
        self, one: Analysis, kind: str, of_all_classes: bool = False
    ) -> list[GroupResult] | None:
        """The model on each of its `"splits"` or `"folds"`."""

        def work(progress: Progress) -> list[GroupResult]:
            groups = split_groups(one) if kind == "splits" else fold_groups(one)
            return parts_of(one, groups, of_all_classes, progress)

        name, inputs = (
            f"{kind} {one.model} {of_all_classes}",
            label_inputs(one)
            if one.is_multilabel
            else (one.sample, one.conditions.prevalence, one.conditions.cost_columns),
        )
        if one.is_multilabel:
            return self.of_labels(kind, one, None, work)
        return self.poll(name, inputs, work, one.dataset.is_small and not of_all_classes)

    def clear(self) -> None:
        for name in self._slots:
            self._jobs.cancel(name)
        self._slots.clear()
        self._awaited.clear()

    def _keep(self, name: str, inputs: object, result: object) -> None:
        self._slots[name] = inputs, result
        self._awaited.discard(name)
        self._arrived()
