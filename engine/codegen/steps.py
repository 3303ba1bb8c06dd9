"""A decision as a few steps of arithmetic and cases, which SQL and Python then both spell.

It mirrors `Decider.decide` and `read_output`. Where reading rounds a score, the threshold is moved
to the very cell at which the decision turns, so that a row on a threshold comes out the same.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..analysis.decider import CLEARED, FLAGGED, Decider
from ..analysis.decision import Target
from ..analysis.policy import FittedPolicy
from ..base.numerals import SINGLE_DECIMALS, widened
from ..metrics.calibrators import EDGE, Calibrator
from ..reading.layouts.confidence import from_confidence
from ..reading.score_source import Cell, Column, ScoreSource
from . import formulas
from .formulas import LARGEST, MAX_EXPONENT
from .languages import Cases, Language

_BOOLEANS = dict.fromkeys(("true", "True", "TRUE", "t", "1", "1.0"), True)
_BOOLEANS |= dict.fromkeys(("false", "False", "FALSE", "f", "0", "0.0"), False)


def requirements(decider: Decider, source: ScoreSource, language: Language) -> list[str]:
    """Return the conditions that a row is this model's, and has all of its output."""
    is_of_model = [language.is_among(key.column, key.cells) for key in source.stack]
    conditions = [*is_of_model, *map(language.is_score, source.scores)]
    for column in source.scores:
        conditions += formulas.are_no_codes(language, column, source.no_score_codes)
    conditions += formulas.requirements(language, source)
    if source.prediction:
        spellings = _spellings(source, decider.decision.classes)
        conditions.append(language.is_among(source.prediction, list(spellings)))
    return conditions


def _spellings(source: ScoreSource, classes: Sequence[str]) -> dict[Cell, str]:
    """Return the class that each cell of a hard prediction stands for."""
    meanings = {seen.cell: seen.meaning for seen in source.spellings if seen.meaning}
    meanings = {name: name for name in classes if name not in meanings.values()} | meanings
    sides = {(_BOOLEANS.get(str(cell)), name) for cell, name in meanings.items()}
    if len(sides) == 2 and (by_side := dict(sides)).keys() == {True, False}:
        # A database and its export may each spell true and false in their own way.
        return {text: by_side[side] for text, side in _BOOLEANS.items()}
    return meanings


@dataclass(frozen=True, eq=False)
class Steps:
    """The expressions that decide one target, in one language."""

    decider: Decider
    target: Target
    source: ScoreSource
    language: Language

    def decision(self) -> Cases:
        names = list(map(self.language.literal, self.decider.values(self.target)))
        if self.target is None:
            return self._by_top_score(names)
        cases = [(self._reaches(self._policy.threshold), names[FLAGGED])]
        if rule_out := self._policy.rule_out:
            cases.append((self._reaches(rule_out.threshold), names[-1]))
        return [*cases, ("", names[CLEARED])]

    def probability(self) -> Cases | None:
        calibrator = self.decider.policies.calibrator(self.target)
        if calibrator is None:
            return None
        if self.target is None:
            return [("", self._tempered(calibrator))]
        return formulas.calibrated(self.language, calibrator, self._score)

    @property
    def _classes(self) -> tuple[str, ...]:
        return self.decider.decision.classes

    @property
    def _positive(self) -> str:
        assert self.target is not None
        return self.target

    @property
    def _policy(self) -> FittedPolicy:
        return self.decider.policies.by_target[self._positive]

    @cached_property
    def _are_cells_rounded(self) -> bool:
        """Whether 32 bits must be rounded outright, since moving a threshold will not do."""
        source = self.source
        is_mixed = len({column.holds == "rounded 32 bits" for column in source.scores}) > 1
        return bool(source.conversion or source.inputs) or (is_mixed and self.target is None)

    def _cell(self, column: Column) -> str:
        is_rounded = self._are_cells_rounded and column.holds == "rounded 32 bits"
        number = self.language.score(column)
        return self.language.rounded(number, SINGLE_DECIMALS) if is_rounded else number

    @cached_property
    def _by_class(self) -> dict[str, str]:
        """The expression for the score of each class."""
        return dict(zip(self.source.scored, map(self._cell, self.source.scores), strict=False))

    @cached_property
    def _top(self) -> str:
        return self.language.named("top", [("", self.language.highest([*self._by_class.values()]))])

    @cached_property
    def _total(self) -> str:
        """The denominator of the softmax, added up in the order in which reading does."""
        names = sorted(self._by_class, key=self._classes.index)
        return self.language.named("total", [("", " + ".join(map(self._power, names)))])

    def _power(self, name: str) -> str:
        score = self._by_class[name]
        return self._share_of_top(score, f"{score} - {self._top}")

    def _share_of_top(self, score: str, exponent: str) -> str:
        language = self.language
        cases = [(f"{score} {language.equals} {self._top}", language.number(1))]
        cases += [
            (f"{exponent} < -{MAX_EXPONENT}", language.number(0)),
            ("", f"{language.exp}({exponent})"),
        ]
        return language.choice(cases)

    @cached_property
    def _score(self) -> str:
        """The positive class's score, as the window has it."""
        language, source, saving = self.language, self.source, self.source.saving
        if source.combination:
            score = formulas.combined(language, source, self._cell)
        else:
            score = self._read_score(saving.positive if saving else self._positive)
        return formulas.saving(language, source, score, self._cell) if saving else score

    def _read_score(self, positive: str) -> str:
        language, source = self.language, self.source
        if source.prediction:
            share = language.score(source.scores[0])
            share += f" / {language.number(100)}" if source.is_percent_confidence else ""
            return language.named(
                "score", [(self._predicts(positive), share), ("", f"1 - {share}")]
            )
        if not source.scored:
            return self._cell(source.scores[0])
        if positive not in source.scored:  # a class that it never learnt
            return language.number(-LARGEST)
        score = self._by_class[positive]
        if source.conversion == "softmax":
            return language.named("score", [("", f"{self._power(positive)} / {self._total}")])
        if source.conversion == "margin":
            [other] = (other for name, other in self._by_class.items() if name != positive)
            tie = f"{score} {language.equals} {other}", language.number(0)
            return language.named("score", [tie, ("", f"{score} - {other}")])
        return score

    def _predicts(self, name: str) -> str:
        """Return the condition that the hard prediction is this class."""
        assert self.source.prediction
        spellings = _spellings(self.source, self._classes)
        cells = [cell for cell, meaning in spellings.items() if meaning == name]
        return (
            self.language.is_among(self.source.prediction, cells) if cells else self.language.never
        )

    def _reaches(self, limit: float) -> str:
        """Return the condition that the score is at `limit` or beyond it, on the positive side."""
        language, source, is_lower = self.language, self.source, self._policy.lower_is_positive
        if source.inputs:
            return self._compared(self._score, "<=" if is_lower else ">=", limit, None)
        if source.is_hard(self._classes):
            return self._predicts(self._positive)
        if source.prediction:
            sides = (self._confidence_reaches(name, limit) for name in self._classes)
            return language.either(sides)
        if source.scored and self._positive not in source.scored:
            return language.always if is_lower or limit == -math.inf else language.never
        column = source.scores[source.scored.index(self._positive) if source.scored else 0]
        return self._compared(self._score, "<=" if is_lower else ">=", limit, column)

    def _confidence_reaches(self, predicted: str, limit: float) -> str:
        source, is_lower = self.source, self._policy.lower_is_positive
        whole = 100.0 if source.is_percent_confidence else 1.0
        is_positive = predicted == self._positive

        def reaches(confidence: float) -> bool:
            both = from_confidence(np.array([confidence, whole]), np.zeros(2, int))
            score = both[0 if is_positive else 1][0]
            return bool(self._policy.reaches(score, limit))

        sign, ends = (">=", (0, whole)) if is_positive != is_lower else ("<=", (whole, 0))
        column, language = source.scores[0], self.language
        is_sure = self._compared(language.score(column), sign, _boundary(reaches, *ends), column)
        return language.both((self._predicts(predicted), is_sure))

    def _compared(self, score: str, sign: str, limit: float, column: Column | None) -> str:
        """Return the comparison. Infinity has no standard literal: the largest float stands in."""
        language, way = self.language, -1 if sign == "<=" else 1
        if way * limit == -math.inf:
            return language.never if sign == "<" else language.always
        if math.isinf(limit):
            beyond = {">=": ">", "<=": "<", "<": "<="}[sign]
            return f"{score} {beyond} {language.number(way * LARGEST)}"
        if column and column.holds == "rounded 32 bits" and not self._are_cells_rounded:
            limit = way * _float32_limit(way * limit)
        return f"{score} {sign} {language.number(limit)}"

    def _by_top_score(self, names: Sequence[str]) -> Cases:
        language, source, classes = self.language, self.source, self._classes
        if source.prediction:
            cases = [(self._predicts(name), names[index]) for index, name in enumerate(classes)]
        else:
            cases = [
                (f"{self._by_class[name]} {language.equals} {self._top}", names[index])
                for index, name in enumerate(classes)
                if name in self._by_class
            ]
        if abstaining := self.decider.policies.abstaining:
            top = language.score(source.scores[0]) if source.prediction else self._top
            top = f"1 / {self._total}" if source.conversion else top
            cases.insert(
                0, (self._compared(top, "<", abstaining.least, source.scores[0]), names[-1])
            )
        return cases

    def _tempered(self, calibrator: Calibrator) -> str:
        """Return the top class's probability after temperature scaling."""
        language, top, slope = self.language, self._top, self.language.number(calibrator.slope)
        whole, terms = calibrator.scale.top, []

        def at_least(value: str, least: str) -> str:
            return language.choice([(f"{value} > {least}", value), ("", least)])

        for score in self._by_class.values():
            gap = f"({score} - {top})"
            if self.source.conversion:
                gap = at_least(gap, f"{language.log}({language.number(EDGE)} * {self._total})")
            elif whole:
                least = language.number(whole * EDGE)
                gap = f"{language.log}({at_least(score, least)} / {at_least(top, least)})"
            terms.append(self._share_of_top(score, f"{slope} * {gap}"))
        return f"1 / ({' + '.join(terms)})"


def _boundary(holds: Callable[[float], bool], far: float, near: float) -> float:
    """Bisect for the number nearest to `far` at which `holds`, which holds from there to `near`."""
    onward = math.copysign(math.inf, near - far)
    if holds(far) or not holds(near):
        return -onward if holds(far) else onward
    while (middle := (far + near) / 2) not in (far, near):
        far, near = (far, middle) if holds(middle) else (middle, near)
    return near


def _float32_limit(limit: float) -> float:
    """Return a limit that 0.7 as a float32 reaches if 0.7 does, though it is just under 0.7."""
    if abs(limit) > float(np.finfo(np.float32).max) / 2:
        return limit
    single = np.float32(limit)
    around = np.array([np.nextafter(single, -np.inf), single, np.nextafter(single, np.inf)])
    exact = around.astype(np.float32).astype(float)
    reach = widened(around.astype(np.float32), rounds=True) >= limit
    return limit if np.array_equal(reach, exact >= limit) else float(exact[reach][0])
