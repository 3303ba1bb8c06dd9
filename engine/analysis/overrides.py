"""What a command line or a script says about thresholds and rows, before there is a dataset."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from ..base import display
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.spelling import find_name
from ..base.translation import _
from ..dataset.dataset import Dataset
from ..dataset.expected_saving import SAVING, savings_in
from ..dataset.grouping import SliceSpec
from ..dataset.subset import Filter, Subset
from ..decisions.confidence_rules import ConfidenceRule
from ..decisions.objectives import OBJECTIVES
from ..decisions.rules import Rule
from ..metrics.calibrators import Method
from ..reading.ambiguities import question
from .analysis import Analysis
from .confidence import check_on_scale
from .decision import Decision, Target
from .policy import KEEP, Keep, PolicySpec
from .ranking_by_saving import ranked_by_saving
from .settings import Settings

T = TypeVar("T")


def no_direction_for_all_classes() -> Problem:
    return Problem(
        _(
            "With all classes at once the highest score wins, so lower cannot mean positive. "
            "Negate the scores, or name one class as the positive one."
        )
    )


@dataclass(frozen=True)
class Overrides:
    """Options that override the settings. Whatever they leave out stays as it is.

    They hold for every model and, while all labels are judged at once, for each label.
    """

    lower_is_positive: bool = False
    threshold: float | None = None
    rule: Rule | None = None
    conditions: Mapping[str, Any] = field(default_factory=dict)
    where: tuple[str, ...] = ()
    split: str | None = None
    partial_fpr: float | None = None
    at_fpr: float | None = None
    calibrate: Method | None = None
    rule_out: float | Rule | None = None
    abstain_under: float | ConfidenceRule | None = None
    slices: SliceSpec | None = None
    rank_by: str | None = None

    @property
    def moves_threshold(self) -> bool:
        thresholds = self.threshold, self.rule, self.rule_out
        return any(threshold is not None for threshold in thresholds) or self.lower_is_positive

    def replaces_limit(self, decision: Decision) -> bool:
        """Whether they set anew the threshold, or the least confidence, by which it ships."""
        if decision.is_by_top_score:
            return self.abstain_under is not None
        return self.threshold is not None or self.rule is not None

    def analysed(
        self, settings: Settings, dataset: Dataset, progress: Progress = silent
    ) -> Analysis:
        """Return the dataset's analysis under the settings, as overridden."""
        if not self.rank_by:
            return Analysis.of(dataset, self._applied(settings, dataset), None, progress)
        if self.rank_by != SAVING:
            raise Problem(_("Rows can be ranked only by “saving”."))
        # A number is in the units of the saving, while a rule serves for its model too.
        rule_out = self.rule_out if isinstance(self.rule_out, Rule) else None
        for_all = replace(self, threshold=None, rule_out=rule_out, rank_by=None)
        analysis = ranked_by_saving(for_all.analysed(settings, dataset, progress), progress)
        numbers = PolicySpec(
            _or_keep(self.threshold), KEEP if rule_out else _or_keep(self.rule_out)
        )
        settings = analysis.settings
        for model in range(len(savings_in(analysis.dataset))):
            settings = settings.requesting(numbers, model)
        return Analysis.of(analysis.dataset, settings, analysis.evaluation, progress)

    def _applied(self, settings: Settings, dataset: Dataset) -> Settings:
        self._check(settings.targets, dataset)
        conditions = replace(settings.conditions, **self.conditions)
        settings = replace(
            settings.with_conditions(conditions, may_tune=False),
            subset=self._subset(settings.subset, dataset),
            partial_fpr=settings.partial_fpr if self.partial_fpr is None else self.partial_fpr,
            at_fpr=settings.at_fpr if self.at_fpr is None else self.at_fpr,
        )
        if self.slices:
            columns = tuple(map(dataset.columns.find, self.slices.columns))
            bands = {dataset.columns.find(name): edges for name, edges in self.slices.bands.items()}
            settings = settings.slicing(replace(self.slices, columns=columns, bands=bands))
        spec = PolicySpec(
            self.rule or _or_keep(self.threshold),
            _or_keep(self.rule_out),
            _or_keep(self.calibrate),
            _or_keep(self.abstain_under),
            self.lower_is_positive or KEEP,
        )
        for index, model in enumerate(dataset.models):
            # A formula already points to the positive class, whichever way its inputs do.
            settings = settings.requesting(
                replace(spec, lower_is_positive=KEEP) if model.is_derived else spec, index
            )
        return settings

    def _check(self, targets: tuple[Target, ...], dataset: Dataset) -> None:
        """Raise `Problem` for an option that means nothing for the targets or the models."""
        scored = [model for model in dataset.models if not model.is_hard]
        if self.moves_threshold and not scored:
            raise Problem(_("Hard predictions have no scores, so no threshold and no direction."))
        if self.calibrate and not scored:
            raise Problem(_("Hard predictions have no scores to recalibrate."))
        if None in targets and self.lower_is_positive:
            raise no_direction_for_all_classes()
        if None in targets and (self.moves_threshold or self.conditions):
            text = _("A threshold, a rule and conditions are about one class.")
            raise question(text, "positive")
        if self.slices and self.slices.reference and (None in targets or len(targets) > 1):
            raise question(_("Ratios to a reference are about one class."), "positive")
        if self.abstain_under is None:
            return
        if None not in targets:
            raise Problem(_("Abstaining is for three or more classes, judged all at once."))
        confident = [model for model in dataset.models if model.has_confidence]
        if not confident:
            raise Problem(_("Hard predictions have no confidence to abstain under."))
        if not isinstance(self.abstain_under, ConfidenceRule):
            for model in confident:
                check_on_scale(self.abstain_under, model)

    def _subset(self, subset: Subset, dataset: Dataset) -> Subset:
        if self.split is not None:
            if dataset.split is None:
                raise Problem(_("{name} has no splits.", name=dataset.name))
            name = find_name(self.split, dataset.split.names)
            if name is None:
                names = display.listing(dataset.split.names)
                raise Problem(
                    _("There is no split “{name}”, only {names}.", name=self.split, names=names)
                )
            subset = subset.in_split(dataset, name)
        filters = (Filter.parse(text, dataset.columns) for text in self.where)
        return subset.narrowed(dataset, *filters)


def _or_keep(option: T | None) -> T | Keep:
    return KEEP if option is None else option


def with_band(
    overrides: Overrides,
    rule_out: float | Rule | str | None,
    rule_in: float | Rule | str | None,
    confidence: float | None = None,
    is_saved: bool = False,
) -> Overrides:
    """Return the overrides with a rule-out and a rule-in threshold, each a number or a rule.

    Each rule that can take the guarantee gets it. A saved analysis may have a band already.
    """
    if rule_out is None and rule_in is None:
        return overrides
    if rule_out is None and not is_saved:
        raise Problem(_("A rule-in threshold needs a rule-out threshold too."))
    if rule_in is not None and (overrides.threshold is not None or overrides.rule):
        raise Problem(_("The rule-in threshold is the one that flags, so give it only once."))
    lenient, strict = _read(rule_out, confidence), _read(rule_in, confidence)
    if isinstance(strict, Rule):
        overrides = replace(overrides, rule=strict)
    elif strict is not None:
        overrides = replace(overrides, threshold=strict)
    is_guaranteed = any(
        isinstance(end, Rule) and end.confidence for end in (lenient, overrides.rule)
    )
    if confidence is not None and not is_guaranteed:
        raise Problem(_("Neither threshold has a rule that can be guaranteed."))
    return replace(overrides, rule_out=lenient)


def _read(end: float | Rule | str | None, confidence: float | None) -> float | Rule | None:
    if end is None or isinstance(end, Rule):
        return end
    if not isinstance(end, str):
        if math.isnan(end):
            raise Problem(_("A threshold must be a number or a rule."))
        return float(end)
    if re.fullmatch(r"\s*[-+−]?([0-9.,].*|inf|infinity)", end, re.IGNORECASE):
        return display.read_number(end, "threshold", is_option=True)
    rule = Rule.parse(end)
    can_guarantee = any(OBJECTIVES[bound.key].can_guarantee for bound in rule.bounds)
    return replace(rule, confidence=confidence) if can_guarantee else rule
