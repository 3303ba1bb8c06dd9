"""An evaluation with its thresholds: all that the window shows and a report prints."""

from dataclasses import dataclass, replace
from functools import cached_property

from ..base import display
from ..base.arrays import Mask
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..dataset.dataset import Predictions
from ..decisions.rules import choose
from ..metrics.conditions import Conditions
from ..metrics.counts import Counts
from ..metrics.ranking import Ranking
from ..metrics.thresholds import default_threshold
from .evaluation import Evaluation, Focus
from .settings import Policy, Settings

CLEARLY_REVERSED = 0.4


@dataclass(frozen=True, eq=False)
class Analysis:
    """Cheap to make and to ask: a new threshold touches no row."""

    evaluation: Evaluation
    settings: Settings

    @property
    def predictions(self) -> Predictions:
        return self.evaluation.predictions

    @property
    def conditions(self) -> Conditions:
        return self.settings.conditions

    @property
    def model(self) -> int:
        return self.settings.model

    @property
    def name(self) -> str:
        return self.evaluation.model_names[self.model]

    @property
    def ranking(self) -> Ranking:
        return self.evaluation.rankings[self.model]

    @property
    def threshold(self) -> float:
        threshold = self.settings.cut.threshold
        assert threshold is not None, "analyse() settles every threshold"
        return threshold

    @cached_property
    def counts(self) -> Counts:
        return self.ranking.at(self.threshold)

    @property
    def average_precision(self) -> float:
        return self.ranking.average_precision_in(self.conditions)

    @property
    def is_multiclass(self) -> bool:
        return self.settings.positive is None

    @property
    def is_tuned_here(self) -> bool:
        return self.settings.is_tuned_here(self.settings.cut)

    def figure(self, key: str) -> float:
        return float(self.conditions.figure(key, self.counts))

    def of_model(self, model: int) -> "Analysis":
        return Analysis(self.evaluation, replace(self.settings, model=model))

    def each_model(self) -> "list[Analysis]":
        return [self.of_model(model) for model in range(len(self.settings.cuts))]

    def reversed_models(self) -> "list[Analysis]":
        """Those whose AUC is so far under 0.5 that their direction is probably wrong."""
        scored = (one for one in self.each_model() if not one.ranking.is_hard)
        return [one for one in scored if one.ranking.roc_auc < CLEARLY_REVERSED]

    def is_right(self, model: int) -> Mask:
        """For each row. Unlike the rest of this class, it does touch them all."""
        one, scores = self.of_model(model), self.evaluation.scores(model)
        flagged = scores >= one.threshold if one.ranking.sign > 0 else scores <= one.threshold
        return flagged == self.evaluation.is_positive  # type: ignore[no-any-return]

    def can_adopt(self, settings: Settings) -> bool:
        """Whether these settings need no work beyond what is done already."""
        return (
            Focus.of(settings, self.predictions) == self.evaluation.focus
            and settings.conditions.prevalence == self.conditions.prevalence
            and all(cut.threshold is not None for cut in settings.cuts)
        )

    def headline(self) -> str:
        predictions, rows = self.predictions, len(self.evaluation.is_positive)
        parts = [predictions.name, display.plural(rows, "row")]
        if predictions.choices.weight:
            parts[-1] += f" weighted by {predictions.choices.weight}"
        if len(predictions.classes) > 2:
            parts.append(f"{len(predictions.classes):,} classes")
        return " · ".join([*parts, f"{display.percent(self.counts.prevalence)} positive"])

    def describe_rule(self) -> str:
        positive, cut = self.evaluation.class_names[0], self.settings.cut
        if self.ranking.is_hard:
            return f"Predict {positive} where {self.name} says so."
        chosen = f", chosen for {cut.rule.describe()}" if cut.rule else ""
        elsewhere = ""
        if cut.rule and not self.is_tuned_here:
            tuned_on = cut.tuned_on.describe() if cut.tuned_on else "all rows"
            elsewhere = f" on {tuned_on if cut.is_tuned else 'earlier data'}"
        test = f"{self.name} {self.ranking.operator} {display.exact(self.threshold)}"
        return f"Predict {positive} when {test}{chosen}{elsewhere}."


def analyse(
    predictions: Predictions,
    settings: Settings | None = None,
    previous: Evaluation | None = None,
    progress: Progress = silent,
) -> Analysis:
    """Evaluate, unless `previous` already does, and settle every threshold that is still open."""
    settings = settings or Settings.initial(predictions)
    if len(settings.cuts) != len(predictions.models):
        raise Problem(
            f"There are thresholds for {display.plural(len(settings.cuts), 'model')}, but "
            f"{predictions.name} has {len(predictions.models)}."
        )
    # Hard predictions have one reading, whatever was asked of the models that have scores.
    pairs = zip(predictions.models, settings.cuts, strict=True)
    fixed = (cut if model.predicted is None else Policy(0.5) for model, cut in pairs)
    settings = replace(settings, cuts=tuple(fixed))
    evaluation = Evaluation.of(predictions, Focus.of(settings, predictions), previous, progress)
    cuts = []
    for name, ranking, cut in zip(
        evaluation.model_names, evaluation.rankings, settings.cuts, strict=True
    ):
        progress("Measuring the curves", None)
        # These are remembered, so that nobody who draws them has to wait.
        _ = ranking.roc_auc_variance, ranking.average_precision_in(settings.conditions)
        try:
            cuts.append(_settled(cut, ranking, settings))
        except Problem as problem:
            raise Problem(
                f"{name}: {problem}" if len(settings.cuts) > 1 else str(problem)
            ) from None
    return Analysis(evaluation, replace(settings, cuts=tuple(cuts)))


def _settled(cut: Policy, ranking: Ranking, settings: Settings) -> Policy:
    if cut.threshold is not None:
        return cut
    if cut.rule is None:
        return replace(cut, threshold=default_threshold(ranking))
    threshold = choose(ranking, cut.rule, settings.conditions)
    return replace(cut, threshold=threshold, is_tuned=True, tuned_on=settings.slice)
