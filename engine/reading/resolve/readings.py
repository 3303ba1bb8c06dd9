"""Turn a question about one column into a choice among whole readings, each of which was tried.

An answer is followed through the questions that it leads to. What fails on the way is not offered,
and what is offered opens the file.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from ...base import display
from ...base.errors import Problem
from ...base.translation import _
from ..ambiguities import LOWER_IS_POSITIVE, ROLE_FIELDS, Ambiguity, Answer
from ..options import ReadOptions
from ..schema import Schema

Trial = Callable[[ReadOptions], Schema]
"""Resolves the table under other options."""

_MOST_FOLLOW_UPS = 5
_MOST_OFFERED = 8
_MOST_FOR_AN_ANSWER = 4
_MOST_TRIALS_FOR_AN_ANSWER = 12


def with_whole_readings(
    ambiguity: Ambiguity, schema: Schema, options: ReadOptions, trial: Trial
) -> Ambiguity:
    """Return one of a schema's ambiguities, with the readings that each ready answer leads to."""
    others = {other.text for other in schema.ambiguities if other is not ambiguity}
    answers: list[Answer] = []
    for answer in ambiguity.answers:
        if answer.value is None:
            answers.append(answer)
        elif len(answers) < _MOST_OFFERED:
            answers += islice(_Search(options, trial, others).follow(answer), _MOST_FOR_AN_ANSWER)
        elif answer.field == "label":  # the others' readings must not crowd out the truth
            answers += islice(_Search(options, trial, others).follow(answer), 1)
    if not any(answer.also or answer.field in ROLE_FIELDS for answer in answers if answer.reading):
        answers = [replace(answer, reading="") for answer in answers]  # the question says it all
    return replace(ambiguity, answers=tuple(answers) or ambiguity.answers)


class _Search:
    """Follows one answer through later questions, but for those that are `asked` beside it."""

    def __init__(self, options: ReadOptions, trial: Trial, asked: set[str]) -> None:
        self.options, self.trial, self.asked = options, trial, asked
        self.trials_left = _MOST_TRIALS_FOR_AN_ANSWER

    def follow(self, answer: Answer) -> Iterator[Answer]:
        self.trials_left -= 1
        try:
            schema = self.trial(answer.applied_to(self.options))
        except Problem:
            return
        follow_ups = [other for other in schema.ambiguities if other.text not in self.asked]
        if not follow_ups:
            yield replace(answer, reading=_describe(schema, answer))
        elif len(answer.also) < _MOST_FOLLOW_UPS:
            answered = {part.field for part in answer.parts}
            for then in follow_ups[0].ready:
                if self.trials_left > 0 and answered.isdisjoint(part.field for part in then.parts):
                    yield from self.follow(replace(answer, also=(*answer.also, *then.parts)))


def _describe(schema: Schema, answer: Answer) -> str:
    """Return a reading in plain words."""
    names = (model.prediction if model.is_confidence else model.name for model in schema.models)
    models = display.listing(names, 4)
    clauses = [_("Judge {models} against “{truth}”", models=models, truth=schema.label or "")]
    if schema.positive and not schema.is_multilabel:
        clauses.append(_("{value} is positive", value=schema.positive))
    if LOWER_IS_POSITIVE in answer.parts:
        clauses.append(_("lower scores mean positive"))
    if order := answer.options.get("class_order"):
        clauses.append(_("the scores are for {classes}", classes=display.listing(order, 4)))
    if any(model.is_confidence for model in schema.models):
        clauses.append(_("the score is the confidence in the predicted class"))
    if schema.excluded:
        clauses.append(_("{classes} is left out", classes=display.listing(sorted(schema.excluded))))
    return "; ".join(clauses)
