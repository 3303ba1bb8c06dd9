"""Which columns hold models' outputs, for a truth that gives each row one class.

Values come first: a score is the column that a saved prediction is a cut of, and a column that
restates another is no second model. Names decide only what that leaves open.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from ...base import display
from ...base.translation import _
from .. import conventions, limits
from ..ambiguities import Answer, Question, question
from ..conventions import STATISTIC_WORDS, names_a_model, pieces, share_a_pattern, tokens, words
from ..options import ReadOptions
from ..profile import Profile
from ..schema import ModelColumns
from . import values
from .class_scores import Family, FamilyFinder, class_in_name
from .labels import is_bookkeeping
from .predictions import Predictions
from .proposal import Evidence

_NEARLY = 0.1
"""The misfit of a cut that thresholds set fold by fold, or rounding, could explain."""
_MOST_MARKERS = 4
_VERSION_WORDS = conventions.OUTPUT_WORDS | {"old", "new", "v", "other", "second", "final"}
"""How `old_score` and `score_b` begin, unlike the `sentiment_score` of a feature."""


def is_everyday(column: Profile) -> bool:
    """Whether its only claim to be a score is a word that features have too: `merchant_risk`."""
    output_words = tokens(column.name) & (conventions.OUTPUT_WORDS | conventions.MACHINE_WORDS)
    return bool(output_words) and output_words <= conventions.EVERYDAY_WORDS


def _rules_out_unnamed(column: Profile) -> bool:
    """Whether unnamed columns are features beside it, as beside `prob` but not beside `svm`."""
    output_words = tokens(column.name) & (conventions.SCORE_WORDS | conventions.PREDICTION_WORDS)
    return bool(output_words) and (column.is_plain or (column.is_share and not is_everyday(column)))


def _claim(column: Profile) -> tuple[bool, ...]:
    """Return a key that orders columns by how much they look like a score."""
    return not is_everyday(column), column.is_share, column.is_plain, column.is_fractional


def nearest_names(name: str, others: Sequence[str]) -> list[str]:
    """Return those of `others` that share the most words with `name`."""
    shared_words = {other: len(set(pieces(other)) & set(pieces(name))) for other in others}
    return [other for other in others if shared_words[other] == max(shared_words.values())]


class ClassOutputs:
    """Finds the models among a table's free columns, given the hard predictions there."""

    def __init__(self, predictions: Predictions, options: ReadOptions) -> None:
        self.predictions, self.options = predictions, options
        self.columns, self.classes = predictions.columns, predictions.classes
        self.likely, self.owner = predictions.likely, predictions.owner
        self.is_binary = len(self.classes.names) <= 2
        has_lists = any(column.lists_classes for column in self.columns)
        indices = list(map(predictions.indices, self.likely))
        self.finder = FamilyFinder(self.classes, options, indices, has_lists)

    @cached_property
    def numeric(self) -> list[Profile]:
        """The columns that could rank the rows."""
        predictions = self.predictions
        taken = {*predictions.possible, *predictions.coded}
        return [
            c
            for c in self.columns
            if c.is_numeric and c not in taken and not conventions.is_index_name(c.name)
            if c.is_fractional or not predictions.is_verdict(c)
            if c.is_plain or not (is_bookkeeping(c) or predictions.copies_truth(c))
            if c.value_count < 2 or not any(values.is_copy(c, other) for other in predictions.named)
        ]

    def evidence(self, column: Profile) -> Evidence | None:
        """Return what a numeric column's name says for it as a score; `None` if it is none."""
        name, is_output = column.name, conventions.is_output_name(column.name)
        # The probability of the true class is a leak, unless a class is called `true`.
        says_true = words(name) & conventions.EXPLICIT_TRUTH_WORDS
        is_leak = says_true and not class_in_name(name, self.classes)
        if is_leak or self.owner(name) & STATISTIC_WORDS:
            return None
        is_of_model, is_raw = names_a_model(name), bool(tokens(name) & conventions.RAW_WORDS)
        is_sure = is_output and (column.is_plain or is_of_model or is_raw)
        if column.is_share:
            is_of_class = self.classes.find(name, by_meaning=False) is not None
            is_sure |= is_of_class or is_of_model or bool(tokens(name) & conventions.FORECAST_WORDS)
        if column.is_fractional and is_sure:
            return Evidence.NAME
        return Evidence.HINT if is_output else Evidence.VALUES

    def class_above(self, score: Profile, prediction: Profile) -> int | None:
        """Return the class that is predicted above some threshold of the score, if there is one."""
        if not self.is_binary:
            return None
        fit = values.cut_misfit(score.numbers, self.predictions.indices(prediction))
        tolerance = _NEARLY if conventions.is_output_name(score.name) else 0
        return fit[1] if fit and fit[0] <= tolerance else None

    def is_saved_with(self, prediction: Profile, name: str, scores: Sequence[Profile]) -> bool:
        """Whether a prediction was made from a model's scores."""
        is_theirs = self.owner(prediction.name) <= self.owner(name)
        if self.class_above(scores[-1], prediction) is not None:
            # A rival that mostly agrees is nearly a cut too, but the model has one in its own name.
            own = (c for c in self.likely if set() < self.owner(c.name) <= self.owner(name))
            return is_theirs or all(self.class_above(scores[-1], c) is None for c in own)
        if len(scores) > 1:
            if values.top_classes(scores, self.predictions.indices(prediction)):
                return True
        elif scores[0].is_upper_half or not self.is_binary or self.options.score_of:
            return is_theirs or len(self.likely) == 1 or not self.owner(name)  # as its confidence
        return is_theirs and prediction in self.predictions.named

    def as_given(self, columns: Sequence[Profile]) -> list[ModelColumns]:
        """Return the models in the columns that the user named as scores, in that order."""
        families = replace(self.finder, has_class_lists=False).find(columns)
        whole = (self._completed(family, columns) for family in families)
        model_of = {column.name: family.model for family in whole for column in family.columns}
        models = (model_of.get(c.name) or ModelColumns(c.name, c.name) for c in columns)
        return list({model.scores: model for model in models}.values())

    def scored_models(self) -> list[ModelColumns]:
        """Return the models with scores: none if there are only hard predictions, or nothing."""
        families = self._families()
        if not families:
            return list(map(self._lone_model, self._lone_scores()))
        members = {column for family in families for column in family.columns}
        are_named = any(family.is_named_as_scores for family in families)
        rivals = [
            self._lone_model(column)
            for column in (self.numeric if self.is_binary else ())
            if column not in members and self.evidence(column) == Evidence.NAME
            if names_a_model(column.name) or not column.is_upper_half
            if self.owner(column.name) or not are_named
            if not any(self._restates(column, member) for member in members)
        ]
        position = {column.name: index for index, column in enumerate(self.columns)}
        models = *(family.model for family in families), *rivals
        return sorted(models, key=lambda model: position[model.scores[0]])

    def hard_models(self, scored: Sequence[ModelColumns], saved: Sequence[str]) -> list[Profile]:
        """Return the predictions that are models of their own, beside any that are `scored`."""
        predictions = self.predictions
        likely = [column for column in self.likely if column.name not in saved]
        if scored:
            doubtful = [c for c in likely if c not in predictions.named and names_a_model(c.name)]
            if doubtful and not saved and self.is_binary:
                used = [c for c in self.columns if any(c.name in m.scores for m in scored)]
                raise self._ask(used + likely, used, likely)
            return [c for c in likely if c in predictions.named or c in doubtful]
        unsure = [c for c in predictions.possible if len(c.classes) >= len(self.classes.names)]
        unsure = [c for c in unsure if not (c in likely or predictions.named or predictions.coded)]
        # With no features in sight, one more column of the classes is one more model.
        is_family = not likely and all(share_a_pattern(c.name, unsure[0].name) for c in unsure)
        are_models = len(likely) > 1 or (is_family and (len(unsure) == 1 or not self.is_binary))
        if self.is_binary and len(likely) == 1 and not predictions.coded:
            return likely
        if not unsure or (are_models and not self.numeric):
            return [*likely, *unsure, *predictions.coded]
        groups = [likely + unsure, likely] if likely else [*([c] for c in unsure[::-1][:4]), unsure]
        scores = [[c] for c in self.numeric if not likely and _rules_out_unnamed(c)]
        raise self._ask(*groups, *scores[:2])

    def _ask(self, *readings: Sequence[Profile], among: Sequence[Profile] = ()) -> Question:
        """Return the question of which columns are the models, with an answer for each reading."""
        answers = []
        for columns in filter(None, readings):
            are_hard = all(column in self.predictions.possible for column in columns)
            hard = tuple(c.name for c in columns if are_hard or c in self.likely)
            scores = tuple(c.name for c in columns if c.name not in hard)
            answer = Answer("predictions", hard)
            also = (answer, Answer("are_separate_models", True)) if hard else ()
            answers.append(Answer("scores", scores, also) if scores else answer)
        listed = {*among, *(column for columns in readings for column in columns)}
        names = display.listing(column.name for column in self.columns if column in listed)
        text = _("The score could be in any of {columns}.", columns=names)
        if answers[0].field == "predictions":
            text = _("The predictions could be in any of {columns}.", columns=names)
        return question(text, *dict.fromkeys(answers), "scores", "predictions")

    def _families(self) -> list[Family]:
        # A tree's probabilities may all be 0 or 1, and so look like predictions.
        flags = (c for c in self.predictions.possible if c.is_numeric and c not in self.likely)
        columns = [*self.numeric, *flags]
        sure = [
            c
            for c in columns
            if self.is_binary and c.is_fractional and _rules_out_unnamed(c) and not c.is_upper_half
            if c.key not in conventions.CONFIDENCE_NAMES - {"prediction"}
        ]
        has_plain_score = any(column.is_fractional and column.is_plain for column in columns)
        families = [
            self._completed(family, columns)
            for family in self.finder.find(columns, is_strict=bool(sure))
            if not self.owner(family.stem) & STATISTIC_WORDS
            # One-hot features and labels add up to 1 just as probabilities do.
            if any(column.is_fractional for column in family.columns)
            or (family.is_named_as_scores and not has_plain_score)
        ]
        exact = (f for f in families if {*f.members} == {*self.classes.names})
        whole = [f for f in exact if not f.is_by_position and values.sum_to_one(f.columns)]
        if any(not family.may_be_features for family in families):
            families = [f for f in families if not f.may_be_features or f in whole]
        elif families and not self.finder.is_predicted_from(family := families[0]):
            others = [column for column in sure if column not in family.columns]
            if (others and not self.classes.are_distinctive) or family not in whole:
                raise self._ask(others or self.likely, others + family.columns)
        return [f for f in families if not tokens(f.stem) & conventions.RAW_WORDS] or families

    def _completed(self, family: Family, columns: Sequence[Profile]) -> Family:
        """Return it with the columns, named otherwise, that make its scores add up to 1."""
        lacks_some = len(family.members) < len(self.classes.names)
        others = {class_in_name(c.name, self.classes): c for c in columns if lacks_some}
        members = {name: c for name, c in others.items() if name and c.is_share} | family.members
        is_whole = lacks_some and values.sum_to_one(list(members.values()))
        return replace(family, members=members) if is_whole else family

    def _lone_model(self, score: Profile) -> ModelColumns:
        """Return a score as a model, for the class that the predictions or its name show."""
        above = {self.class_above(score, prediction) for prediction in self.likely} - {None}
        named = {self.classes.find(piece, by_meaning=False) for piece in pieces(score.name)}
        about = class_in_name(score.name, self.classes) if len(named - {None}) < 2 else None
        if len(above) == 1 and not score.is_upper_half:
            about = self.classes.names[above.pop() or 0]
        return ModelColumns(score.name, score.name, about=about)

    def _lone_scores(self) -> list[Profile]:
        predictions, evidence = self.predictions, {c: self.evidence(c) for c in self.numeric}
        named = [column for column in self.numeric if (evidence[column] or 0) > Evidence.VALUES]
        if not self.is_binary and (predictions.possible or predictions.coded):
            return self._confidences(named)
        unnamed = [column for column in self.numeric if evidence[column] == Evidence.VALUES]
        cut = self._cut_scores(named, unnamed)
        sure = [*cut, *(column for column in named if evidence[column] == Evidence.NAME)]
        if not sure and (hinted := [c for c in named if c.is_upper_half or not self._is_uncut(c)]):
            best = [column for column in hinted if _claim(column) == max(map(_claim, hinted))]
            sure = [c for c in hinted if c in best or _is_kin(c, best, on_any_scale=True)]
        chosen = self._distinct([*sure, *(column for column in named if _is_kin(column, sure))])
        shares = [column for column in unnamed if column.is_share and column not in chosen]
        if len(chosen) > 1 and all(column.is_share for column in unnamed):
            # Among several models and no features, a share that moves with one is one more.
            rest = [c for c in named + shares if c.is_share and c not in chosen]
            rest = [c for c in rest if not any(values.restates(c, score) for score in chosen)]
            chosen += [c for c in rest if any(values.move_together(c, score) for score in chosen)]
        if chosen and (cut or not shares or any(map(_rules_out_unnamed, chosen))):
            return self._of_one_task(chosen, cut)
        if not chosen and (self.likely or predictions.coded or not self.numeric):
            return []
        [first, *others] = self.numeric
        if not others and (first.is_fractional or not predictions.possible):
            return [first]
        by_claim = sorted(self.numeric, key=lambda column: (column in chosen, _claim(column)))
        alone = [[column] for column in (*by_claim[::-1][:3], *predictions.possible[-2:])]
        markers = self.numeric if not chosen and len(self.numeric) <= _MOST_MARKERS else []
        raise self._ask([*chosen, *shares], chosen, markers, *alone, among=self.numeric)

    def _confidences(self, named: Sequence[Profile]) -> list[Profile]:
        """Return each prediction's confidence: all that one score can be among many classes."""
        scores = [c for c in named if self.evidence(c) == Evidence.NAME or _rules_out_unnamed(c)]
        scores = [c for c in scores if not is_everyday(c) and (c.is_fractional or c.is_upper_half)]
        scores.sort(key=lambda column: display.natural_order(column.name))
        scores.sort(key=lambda c: (c.key in conventions.CONFIDENCE_NAMES, _claim(c)), reverse=True)
        chosen = []
        for prediction in self.likely:
            theirs = [c for c in scores if self.owner(c.name) == self.owner(prediction.name)]
            chosen += (theirs or (scores if len(self.likely) == 1 else []))[:1]
        return list(dict.fromkeys(chosen))

    def _cut_scores(self, named: Sequence[Profile], unnamed: Sequence[Profile]) -> list[Profile]:
        """Return the columns that some prediction is a cut of, whatever their names."""
        continuous, cut = [column for column in unnamed if column.is_fractional], []
        for prediction in self.likely:
            scores = [c for c in named if self.class_above(c, prediction) is not None]
            others = (c for c in continuous if self.class_above(c, prediction) is not None)
            # Where several unnamed ones are, they are features that part the classes.
            cut += scores or (only if len(only := list(others)) == 1 else [])
        return cut

    def _is_uncut(self, column: Profile) -> bool:
        """Whether there are rows enough to show that a prediction was not made from it."""
        return any(values.cut_misfit(column.numbers, index) for index in self.finder.predictions)

    def _distinct(self, columns: Sequence[Profile]) -> list[Profile]:
        """Return the scores, plain names first, less any that restates another as a logit does."""
        limits.check_models(len(columns) // 3)
        kept: list[Profile] = []
        by_name = sorted(set(columns), key=lambda column: (len(column.name), column.name))
        for column in sorted(by_name, key=lambda c: (not c.is_share, c.is_upper_half)):
            if not any(self._restates(column, score) for score in kept):
                kept.append(column)
        return sorted((c for c in self.numeric if c in kept), key=lambda c: not c.is_plain)

    def _restates(self, column: Profile, score: Profile) -> bool:
        is_theirs = self.owner(column.name) - {"max", "top"} <= self.owner(score.name)
        return score.is_share and is_theirs and values.restates(column, score)

    def _of_one_task(self, chosen: list[Profile], cut: Sequence[Profile]) -> list[Profile]:
        """Ask where only some scores are tied to the truth by name, or to a prediction."""
        truth = self.predictions.truth
        subject = conventions.subject_of(truth.name) if truth else frozenset()
        ours = [column for column in chosen if subject and subject <= words(column.name)]
        if not ours:
            tied = [c for c in chosen if c in cut or (c.is_upper_half and self.likely)]
            ours = [c for c in chosen if not tied or c in tied or _is_kin(c, tied)]
        if any(column.is_plain for column in chosen):
            hinted = (column for column in ours if self.evidence(column) == Evidence.HINT)
            ours = list(set(ours) - {c for c in hinted if pieces(c.name)[0] not in _VERSION_WORDS})
        others = [c for c in chosen if c not in (*ours, *cut) and self.owner(c.name)]
        others = [column for column in others if not names_a_model(column.name)]
        if others and len(others) < len(chosen):
            raise self._ask([column for column in chosen if column not in others], chosen)
        return chosen


def _is_kin(column: Profile, sure: Sequence[Profile], on_any_scale: bool = False) -> bool:
    """Whether a doubtful score has the pattern and the range of one that is surely a model's."""
    return not is_everyday(column) and any(
        column.is_fractional == other.is_fractional
        and (on_any_scale or column.is_share == other.is_share)
        and share_a_pattern(column.name, other.name)
        for other in sure
    )
