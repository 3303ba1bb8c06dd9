"""Slow results that panes ask for while drawing, and that fill in from the background."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from engine.analysis.all_classes import are_quick, intervals_of_classes
from engine.analysis.analysis import Analysis
from engine.analysis.parts import Part, fold_groups, parts_of, split_groups
from engine.analysis.uncertainty import Intervals, are_instant, optimism_of
from engine.base.errors import Problem
from engine.base.progress import Progress, silent
from engine.base.translation import _
from engine.decisions.optimism import Optimism
from engine.inference.bootstrap import Resampled, resample
from engine.inference.class_intervals import ClassIntervals

from .jobs import Jobs

T = TypeVar("T")


def once_still(work: Callable[[], T], progress: Progress) -> T:
    """In mid-drag the next frame would drop the result, so leave the processor to that frame."""
    time.sleep(0.04)
    progress(_("Counting"), None)
    return work()


class Results:
    def __init__(self, jobs: Jobs, arrived: Callable[[], None]) -> None:
        self._jobs, self._arrived = jobs, arrived
        self._slots: dict[str, tuple[object, Any]] = {}

    def get(
        self, name: str, inputs: object, work: Callable[[Progress], T], at_once: bool = False
    ) -> T | None:
        """The result for exactly these inputs, or `None` until it is ready. May raise `Problem`."""
        if name not in self._slots or self._slots[name][0] != inputs:
            if at_once:
                self._jobs.cancel(name)
                self._slots[name] = inputs, work(silent)
            else:
                self._slots[name] = inputs, None
                keep = partial(self._keep, name, inputs)
                self._jobs.start(name, work, keep, keep, is_announced=False)
        result: T | None = self._slots[name][1]
        if isinstance(result, Problem):
            raise Problem(str(result))
        return result

    def resampled(self, one: Analysis) -> Resampled | None:
        work = partial(resample, one.ranking, one.conditions)
        return self.get(f"bootstrap {one.model}", (one.ranking, one.conditions.prevalence), work)

    def optimism(self, one: Analysis) -> Optimism | None:
        return (self._optimism(one) or [None])[0]

    def intervals(self, one: Analysis) -> Intervals | None:
        """`None` until those of exactly this threshold are ready, so that none is ever stale."""
        found = self._optimism(one)
        if found is None:
            return None
        work = partial(Intervals.of, one, found[0])
        if are_instant(one):
            return work()
        inputs = one.sample, one.threshold, one.conditions, found[0] is None
        return self.get(f"intervals {one.model}", inputs, partial(once_still, work))

    def class_intervals(self, one: Analysis) -> ClassIntervals | None:
        work = partial(intervals_of_classes, one)
        return self.get(f"class intervals {one.model}", one.confusion, work, are_quick(one))

    def _optimism(self, one: Analysis) -> list[Optimism | None] | None:
        """In a list, to tell there being none from its not being ready."""
        if not one.is_tuned_here:
            return [None]
        inputs = one.ranking, one.settings.policy.rule, one.conditions
        return self.get(f"optimism {one.model}", inputs, lambda step: [optimism_of(one, step)])

    def parts(self, one: Analysis, kind: str, of_all_classes: bool = False) -> list[Part] | None:
        """The model on each of its `"splits"` or `"folds"`."""

        def work(progress: Progress) -> list[Part]:
            groups = split_groups(one) if kind == "splits" else fold_groups(one)
            return parts_of(one, groups, of_all_classes, progress)

        name, inputs = (
            f"{kind} {one.model} {of_all_classes}",
            (one.sample, one.conditions.prevalence, one.conditions.cost_columns),
        )
        return self.get(name, inputs, work, one.dataset.is_small and not of_all_classes)

    def clear(self) -> None:
        for name in self._slots:
            self._jobs.cancel(name)
        self._slots.clear()

    def _keep(self, name: str, inputs: object, result: object) -> None:
        self._slots[name] = inputs, result
        self._arrived()
