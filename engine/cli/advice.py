"""The command line's wording of a question that offers whole readings."""

from ..base.errors import Problem
from ..base.translation import _
from ..reading.ambiguities import Ambiguity, Answer, Question
from .options import option_for, with_advice


def with_answers(problem: Problem) -> str:
    """Return the problem's text, with the options that answer each of its questions."""
    if not isinstance(problem, Question):
        return with_advice(problem)
    return "\n".join(map(_with_readings, problem.ambiguities))


def _with_readings(ambiguity: Ambiguity) -> str:
    if not any(answer.reading for answer in ambiguity.answers):
        return with_advice(Question(ambiguity))
    lines = f"{ambiguity.text} {_('Answer with one of:')}", *map(_line, ambiguity.answers)
    return "\n  ".join(lines)


def _line(answer: Answer) -> str:
    typed = " ".join(option_for(part.field).written(part.value) for part in answer.parts)
    meanings = answer.reading, *(_(option_for(part.field).help) for part in answer.unspoken)
    return f"{typed} ({'; '.join(filter(None, meanings))})"
