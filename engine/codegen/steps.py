"""A decision as a few steps of arithmetic and cases, which SQL and Python then both spell.

It mirrors `Decider.decide` and `read_output`. Where reading rounds a score, the threshold is moved
to the very cell at which the decision turns, so that a row on a threshold comes out the same.
"""

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Protocol

import numpy as np

from ..analysis.decider import CLEARED, FLAGGED, Decider
from ..metrics.calibrators import EDGE, Calibrator
from ..metrics.scales import ScoreScale
from ..reading.classes import is_numeral
from ..reading.layouts.confidence import from_confidence
from ..reading.score_source import SINGLE_DECIMALS, Cell, Column, ScoreSource

Cases = list[tuple[str, str]]
"""Conditions with their values. The first that holds wins; the last has none."""
_LARGEST = sys.float_info.max
_FARTHEST = 700
"""Past this, `EXP` overflows or underflows, which some databases take for an error."""
_MOST_COMPARED = 10
_WHOLES = {ScoreScale.PROBABILITY: 1, ScoreScale.PERCENT: 100}


class Language(Protocol):
    """Each method returns an expression."""

    always: str
    never: str
    equals: str
    exp: str
    log: str

    def number(self, value: float) -> str: ...
    def text(self, value: str) -> str: ...
    def score(self, column: Column) -> str: ...
    def is_score(self, score: str) -> str: ...
    def is_among(self, column: Column, cells: Sequence[Cell | None]) -> str: ...
    def rounded(self, value: str, decimals: int) -> str: ...
    def both(self, conditions: Iterable[str]) -> str: ...
    def either(self, conditions: Iterable[str]) -> str: ...
    def choice(self, cases: Cases) -> str: ...
    def named(self, name: str, cases: Cases) -> str:
        """A value that is worked out once, before the expressions that use it."""


@dataclass(frozen=True, eq=False)
class Steps:
    decider: Decider
    source: ScoreSource
    language: Language

    def requirements(self) -> list[str]:
        """A row that fails any of these has no decision."""
        say, source = self.language, self.source
        found = [say.is_among(key.column, key.cells) for key in source.stack]
        found += [say.is_score(say.score(column)) for column in source.scores]
        if source.prediction:
            found.append(self._predicts(*self.decider.classes))
        return found

    def decision(self) -> Cases:
        decider = self.decider
        names = list(map(self.language.text, decider.outcomes))
        if decider.positive is None:
            return self._by_top_score(names)
        cases = [(self._reaches(decider.threshold), names[FLAGGED])]
        if decider.rule_out is not None:
            cases.append((self._reaches(decider.rule_out), names[-1]))
        return [*cases, ("", names[CLEARED])]

    def probability(self) -> Cases | None:
        calibrator = self.decider.calibrator
        if calibrator is None:
            return None
        if self.decider.positive is None:
            return [("", self._tempered(calibrator))]
        return self._between_knots(calibrator) if calibrator.knots else self._logistic(calibrator)

    @property
    def _positive(self) -> str:
        assert self.decider.positive is not None
        return self.decider.classes[self.decider.positive]

    @cached_property
    def _are_cells_rounded(self) -> bool:
        """Whether 32 bits must be rounded outright, since moving a threshold will not do."""
        is_mixed = len({one.holds == "rounded 32 bits" for one in self.source.scores}) > 1
        return self.source.conversion is not None or (is_mixed and self.decider.positive is None)

    @cached_property
    def _by_class(self) -> dict[str, str]:
        say, found = self.language, {}
        for name, column in zip(self.source.scored, self.source.scores, strict=False):
            found[name] = say.score(column)
            if self._are_cells_rounded and column.holds == "rounded 32 bits":
                found[name] = say.rounded(found[name], SINGLE_DECIMALS)
        return found

    @cached_property
    def _top(self) -> str:
        """There is no `GREATEST` that every database knows, so it is found in rounds."""
        scores = list(self._by_class.values())
        while len(scores) > _MOST_COMPARED:
            starts = range(0, len(scores), _MOST_COMPARED)
            scores = [self._highest(scores[at : at + _MOST_COMPARED]) for at in starts]
        return self._highest(scores)

    def _highest(self, scores: Sequence[str]) -> str:
        cases = [
            (self.language.both(f"{score} >= {other}" for other in scores[at + 1 :]), score)
            for at, score in enumerate(scores)
        ]
        return self.language.named("top", cases)

    @cached_property
    def _total(self) -> str:
        """The denominator of the softmax, added up in the order in which reading does."""
        names = sorted(self._by_class, key=self.decider.classes.index)
        return self.language.named("total", [("", " + ".join(map(self._power, names)))])

    def _power(self, name: str) -> str:
        score = self._by_class[name]
        return self._share_of_top(score, f"{score} - {self._top}")

    def _share_of_top(self, score: str, exponent: str) -> str:
        say = self.language
        cases = [(f"{score} {say.equals} {self._top}", say.number(1))]
        cases += [(f"{exponent} < -{_FARTHEST}", say.number(0)), ("", f"{say.exp}({exponent})")]
        return say.choice(cases)

    @cached_property
    def _score(self) -> str:
        """The positive class's, as the window has it."""
        say, source, positive = self.language, self.source, self._positive
        if source.prediction:
            share = say.score(source.scores[0])
            share += f" / {say.number(100)}" if source.is_percent_confidence else ""
            return say.named("score", [(self._predicts(positive), share), ("", f"1 - {share}")])
        if not source.scored:
            return say.score(source.scores[0])
        if positive not in source.scored:  # a class that it never learnt
            return say.number(-_LARGEST)
        own = self._by_class[positive]
        if source.conversion == "softmax":
            return say.named("score", [("", f"{self._power(positive)} / {self._total}")])
        if source.conversion == "margin":
            [other] = (score for name, score in self._by_class.items() if name != positive)
            tie = f"{own} {say.equals} {other}", say.number(0)
            return say.named("score", [tie, ("", f"{own} - {other}")])
        return own

    def _reaches(self, limit: float) -> str:
        say, source, is_lower = self.language, self.source, self.decider.lower_is_positive
        if source.is_hard(self.decider.classes):
            return self._predicts(self._positive)
        if source.prediction:
            sides = (self._confidence_reaches(name, limit) for name in self.decider.classes)
            return say.either(sides)
        if source.scored and self._positive not in source.scored:
            return say.always if is_lower or limit == -math.inf else say.never
        column = source.scores[source.scored.index(self._positive) if source.scored else 0]
        return self._compared(self._score, "<=" if is_lower else ">=", limit, column)

    def _confidence_reaches(self, predicted: str, limit: float) -> str:
        source, is_lower = self.source, self.decider.lower_is_positive
        whole = 100.0 if source.is_percent_confidence else 1.0
        is_positive = predicted == self._positive

        def reaches(confidence: float) -> bool:
            both = from_confidence(np.array([confidence, whole]), np.zeros(2, int))
            score = both[0 if is_positive else 1][0]
            return bool(score <= limit if is_lower else score >= limit)

        sign, ends = (">=", (0, whole)) if is_positive != is_lower else ("<=", (whole, 0))
        column, say = source.scores[0], self.language
        is_sure = self._compared(say.score(column), sign, _turn(reaches, *ends), column)
        return say.both((self._predicts(predicted), is_sure))

    def _compared(self, score: str, sign: str, limit: float, column: Column | None) -> str:
        """No literal for infinity is standard, so the largest number stands beside it."""
        say, way = self.language, -1 if sign == "<=" else 1
        if way * limit == -math.inf:
            return say.never if sign == "<" else say.always
        if math.isinf(limit):
            beyond = {">=": ">", "<=": "<", "<": "<="}[sign]
            return f"{score} {beyond} {say.number(way * _LARGEST)}"
        if column and column.holds == "rounded 32 bits" and not self._are_cells_rounded:
            limit = way * _for_rounded_singles(way * limit)
        return f"{score} {sign} {say.number(limit)}"

    def _predicts(self, *names: str) -> str:
        source = self.source
        assert source.prediction
        cells = [one.cell for one in source.spellings if one.meaning in names]
        seen = {one.meaning for one in source.spellings}
        for name in (name for name in names if name not in seen):
            if source.prediction.holds == "text":
                cells.append(name)
            elif any(isinstance(one.cell, bool) for one in source.spellings):
                cells += {True, False} - {one.cell for one in source.spellings}
            elif is_numeral(name):
                cells.append(int(name) if name.lstrip("-").isdigit() else float(name))
        return self.language.is_among(source.prediction, cells) if cells else self.language.never

    def _by_top_score(self, names: Sequence[str]) -> Cases:
        say, source, classes = self.language, self.source, self.decider.classes
        if source.prediction:
            return [(self._predicts(name), names[at]) for at, name in enumerate(classes)]
        cases = [
            (f"{self._by_class[name]} {say.equals} {self._top}", names[at])
            for at, name in enumerate(classes)
            if name in self._by_class
        ]
        if (least := self.decider.least_confidence) is not None:
            top = f"1 / {self._total}" if source.conversion else self._top
            cases.insert(0, (self._compared(top, "<", least, source.scores[0]), names[-1]))
        return cases

    def _between_knots(self, calibrator: Calibrator) -> Cases:
        number, score = self.language.number, self._score
        points = list(zip(calibrator.knots, calibrator.heights, strict=True))
        cases = [(f"{score} < {number(points[0][0])}", number(points[0][1]))]
        for (left, low), (right, high) in pairwise(points):
            value = number(low)
            if high != low and right > left:
                along = f"({score} - {number(left)}) / {number(min(right - left, _LARGEST))}"
                value += f" + {number(high - low)} * {along}"
            cases.append((f"{score} < {number(right)}", value))
        return [*cases, ("", number(points[-1][1]))]

    def _logistic(self, calibrator: Calibrator) -> Cases:
        say, margin, cases = self.language, self._score, Cases()
        farthest = math.inf
        if whole := _WHOLES.get(calibrator.scale):
            ends = whole * EDGE, whole * (1 - EDGE)
            least, most = map(say.number, calibrator.probabilities(np.array([0.0, whole])))
            cases.append((f"{margin} <= {say.number(ends[0])}", least))
            cases.append((f"{margin} >= {say.number(ends[1])}", most))
            margin = f"{say.log}({margin} / ({say.number(whole)} - {margin}))"
            farthest = abs(calibrator.slope * math.log(EDGE)) + abs(calibrator.intercept)
        logit = say.number(calibrator.intercept)
        if calibrator.slope:
            logit = f"{say.number(calibrator.slope)} * {margin} + {logit}"
        if farthest > _FARTHEST:
            cases.append((f"{logit} < -{_FARTHEST}", say.number(0)))
            cases.append((f"{logit} > {_FARTHEST}", say.number(1)))
        return [*cases, ("", f"1 / (1 + {say.exp}(-({logit})))")]

    def _tempered(self, calibrator: Calibrator) -> str:
        """The top class's probability: one over the sum of each class's share of it."""
        say, top, slope = self.language, self._top, self.language.number(calibrator.slope)
        whole, terms = _WHOLES.get(calibrator.scale), []

        def at_least(value: str, least: str) -> str:
            return say.choice([(f"{value} > {least}", value), ("", least)])

        for score in self._by_class.values():
            gap = f"({score} - {top})"
            if self.source.conversion:
                gap = at_least(gap, f"{say.log}({say.number(EDGE)} * {self._total})")
            elif whole:
                least = say.number(whole * EDGE)
                gap = f"{say.log}({at_least(score, least)} / {at_least(top, least)})"
            terms.append(self._share_of_top(score, f"{slope} * {gap}"))
        return f"1 / ({' + '.join(terms)})"


def _turn(holds: Callable[[float], bool], far: float, near: float) -> float:
    """The number nearest to `far` for which it holds, given that it holds from there to `near`."""
    onward = math.copysign(math.inf, near - far)
    if holds(far) or not holds(near):
        return -onward if holds(far) else onward
    while (middle := (far + near) / 2) not in (far, near):
        far, near = (far, middle) if holds(middle) else (middle, near)
    return near


def _for_rounded_singles(limit: float) -> float:
    """A limit that the 32 bits of 0.7 reach if 0.7 does, though they may be just under it."""
    if abs(limit) > float(np.finfo(np.float32).max) / 2:
        return limit
    single = np.float32(limit)
    around = np.array([np.nextafter(single, -np.inf), single, np.nextafter(single, np.inf)])
    exact = around.astype(np.float32).astype(float)
    rounded = exact.round(SINGLE_DECIMALS)
    reach = np.where(rounded.astype(np.float32) == exact, rounded, exact) >= limit
    return limit if np.array_equal(reach, exact >= limit) else float(exact[reach][0])
