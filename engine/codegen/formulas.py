"""The arithmetic of calibrators and derived models, in the order in which Limen does it."""

import math
import sys
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from ..metrics.calibrators import EDGE, Calibrator
from ..metrics.scales import ScoreScale
from ..reading.score_source import Cell, Column, ScoreSource
from .languages import Cases, Language

LARGEST = sys.float_info.max
MAX_EXPONENT = 700
"""Past this, `EXP` overflows or underflows, which some databases take for an error."""

Number = Callable[[Column], str]
"""Returns the expression for a column's number."""


def are_no_codes(language: Language, column: Column, codes: tuple[float, ...]) -> Iterator[str]:
    """Yield the conditions that a cell is none of the numbers that stand for a gap."""
    for code in map(language.number, codes):
        yield language.either(f"{language.score(column)} {sign} {code}" for sign in "<>")


def requirements(language: Language, source: ScoreSource) -> Iterator[str]:
    """Yield the conditions that a row has all that the formulas read."""
    predictors = source.combination.predictors if source.combination else ()
    for predictor, column in zip(predictors, source.inputs, strict=False):
        if predictor.levels:
            yield language.is_among(column, _cells(sum(predictor.levels, ())))
            continue
        yield language.is_score(column)
        yield from are_no_codes(language, column, predictor.no_score_codes)
        yield from [f"{language.score(column)} > 0"] if predictor.is_log else []
    for cost in source.inputs[len(predictors) :]:
        yield from (language.is_score(cost), f"{language.score(cost)} >= 0")


def _cells(spellings: tuple[str, ...]) -> list[Cell]:
    return [{"true": True, "false": False}.get(text, text) for text in spellings]


def combined(language: Language, source: ScoreSource, number: Number) -> str:
    assert source.combination
    terms, zero = [language.number(source.combination.intercept)], language.number(0)
    for predictor, column in zip(source.combination.predictors, source.inputs, strict=False):
        coefficients = list(map(language.number, predictor.coefficients))
        if predictor.levels:
            tests = (language.is_among(column, _cells(level)) for level in predictor.levels[1:])
            terms.append(language.choice([*zip(tests, coefficients, strict=True), ("", zero)]))
            continue
        value = number(column)
        if predictor.is_log:  # a database may work this out even for a row that gets no decision
            value = language.choice([(f"{value} > 0", f"{language.log}({value})"), ("", zero)])
        terms.append(f"{coefficients[0]} * {value}")
    logit = language.named("logit", [("", " + ".join(terms))])
    return language.named("combined", calibrated(language, Calibrator(ScoreScale.LOGIT), logit))


def saving(language: Language, source: ScoreSource, risk: str, number: Number) -> str:
    assert source.saving
    columns = source.saving.columns
    if calibrator := source.saving.calibrator:
        risk = language.named("risk", calibrated(language, calibrator, risk))
    cells = dict(zip(columns, map(number, source.inputs[-len(columns) :]), strict=True))
    miss, alarm = (
        cells[cost] if isinstance(cost, str) else language.number(cost)
        for cost in (source.saving.cost_fn, source.saving.cost_fp)
    )
    return language.named("saving", [("", f"{risk} * {miss} - (1 - {risk}) * {alarm}")])


def calibrated(language: Language, calibrator: Calibrator, score: str) -> Cases:
    return (_between_knots if calibrator.knots else _logistic)(language, calibrator, score)


def _between_knots(language: Language, calibrator: Calibrator, score: str) -> Cases:
    number = language.number
    points = list(zip(calibrator.knots, calibrator.heights, strict=True))
    cases = [(f"{score} < {number(points[0][0])}", number(points[0][1]))]
    for (left, low), (right, high) in pairwise(points):
        value = number(low)
        if high != low and right > left:
            along = f"({score} - {number(left)}) / {number(min(right - left, LARGEST))}"
            value += f" + {number(high - low)} * {along}"
        cases.append((f"{score} < {number(right)}", value))
    return [*cases, ("", number(points[-1][1]))]


def _logistic(language: Language, calibrator: Calibrator, logit: str) -> Cases:
    cases, farthest = Cases(), math.inf
    if whole := calibrator.scale.top:
        ends = whole * EDGE, whole * (1 - EDGE)
        least, most = map(language.number, calibrator.probabilities(np.array([0.0, whole])))
        cases.append((f"{logit} <= {language.number(ends[0])}", least))
        cases.append((f"{logit} >= {language.number(ends[1])}", most))
        logit = f"{language.log}({logit} / ({language.number(whole)} - {logit}))"
        farthest = abs(calibrator.slope * math.log(EDGE)) + abs(calibrator.intercept)
    slope, intercept = map(language.number, (calibrator.slope, calibrator.intercept))
    if (calibrator.slope, calibrator.intercept) != (1, 0):
        logit = f"{slope} * {logit} + {intercept}" if calibrator.slope else intercept
    if farthest > MAX_EXPONENT:
        cases.append((f"{logit} < -{MAX_EXPONENT}", language.number(0)))
        cases.append((f"{logit} > {MAX_EXPONENT}", language.number(1)))
    return [*cases, ("", f"1 / (1 + {language.exp}(-({logit})))")]
