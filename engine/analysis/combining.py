"""Combining columns by logistic regression, as a model that is judged on rows it never saw."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice

import numpy as np

from ..base import display
from ..base.arrays import Floats, Ints, Mask
from ..base.errors import Problem
from ..base.numerals import Mark
from ..base.progress import Progress, silent
from ..base.spelling import unused_name
from ..base.translation import _
from ..dataset.combination import (
    check_logarithm,
    combined_scores,
    features,
    predictor_of,
    scores_of_features,
)
from ..dataset.dataset import Dataset, Sampling, Task
from ..dataset.expected_saving import savings_in, with_savings
from ..dataset.formulas import Combination, Fit, Predictor
from ..dataset.model import Model
from ..dataset.roles import Role
from ..dataset.subset import Subset
from ..metrics.scales import ScoreScale
from .cross_fitting import assign_folds
from .one_vs_rest import OneVsRest

COMBINED = "combined"
"""The model's name. Programs ask for it, so it is not translated."""
_MOST_COEFFICIENTS, _FEWEST_EVENTS, _EVENTS_TO_A_COEFFICIENT = 100, 10, 10
_NO_PENALTY, _SLIGHT_PENALTY = 1e7, 1e4
"""Values of scikit-learn's C. A finite one keeps a fold's fit finite where its classes part."""
_DIGITS = 6
"""Coefficients are rounded, so that the formula that is shown is the one that ships."""


@dataclass(frozen=True, eq=False)
class _Design:
    """The rows that a regression is fitted on. A line is an intercept and then coefficients."""

    terms: Floats
    """Ones, and then each feature standardised, in shape (terms, rows)."""
    is_positive: Mask
    weights: Floats

    def on(self, members: Mask) -> "_Design":
        terms = self.terms.compress(members, axis=1)
        return _Design(terms, self.is_positive[members], self.weights[members])

    def fit(self, line: Floats, c: float = _NO_PENALTY) -> Floats:
        """Return the line with the least log loss, starting from that one."""
        from sklearn.linear_model import LogisticRegression  # slow to load

        regression = LogisticRegression(C=c, solver="newton-cholesky", tol=1e-10, warm_start=True)
        regression.intercept_, regression.coef_ = line[:1], line[None, 1:]
        with warnings.catch_warnings(action="ignore"):  # separation is looked for apart
            regression.fit(self.terms[1:].T, self.is_positive, self.weights / self.weights.mean())
        return np.append(regression.intercept_, regression.coef_)

    def information(self, risks: Floats) -> Floats:
        scaled = self.terms * np.sqrt(self.weights * risks * (1 - risks))
        return np.asarray(scaled @ scaled.T)

    def covariance(self, line: Floats, sampling: Sampling) -> tuple[Floats, float]:
        """Return that of a fit, with its degrees of freedom. In a survey it is the sandwich."""
        risks = ScoreScale.LOGIT.to_probability(line @ self.terms)
        inverse = np.linalg.pinv(self.information(risks), hermitian=True)
        if not sampling.is_survey:
            return inverse.astype(float), np.inf
        influence = inverse @ self.terms * self.weights * (self.is_positive - risks)
        if sampling.clusters is not None:
            influence = np.array([np.bincount(sampling.clusters, row) for row in influence])
        units = sampling.cluster_count or len(risks)
        return influence @ influence.T * units / max(units - 1, 1), units - 1


@dataclass(frozen=True, eq=False)
class _Features:
    """The predictors, with a column of `matrix` for each coefficient that they need."""

    predictors: list[Predictor]
    matrix: Floats
    owners: list[str]
    """The data's column behind each of the matrix's."""

    @staticmethod
    def read(dataset: Dataset, terms: Sequence[str], mark: Mark | None) -> "_Features":
        predictors = [_predictor(term, dataset, mark) for term in terms]
        owners = [term.column for term in predictors for _name in term.feature_names]
        if len(owners) > _MOST_COEFFICIENTS:
            raise Problem(_("The limit is {limit} coefficients.", limit=_MOST_COEFFICIENTS))
        _check_vary(term.column for term in predictors if len(term.levels) == 1)
        columns = [
            values for term in predictors for values in features(term, dataset.columns, mark)
        ]
        return _Features(predictors, np.array(columns).T, owners)

    def among(self, members: Mask) -> list[str]:
        return list(dict.fromkeys(compress(self.owners, members)))

    def formula(self, positive: str, line: Floats) -> Combination:
        numbers = (float(f"{number:.{_DIGITS}g}") for number in line)
        intercept = next(numbers)
        fitted = (
            replace(term, coefficients=tuple(islice(numbers, len(term.feature_names))))
            for term in self.predictors
        )
        return Combination(positive, intercept, tuple(fitted))

    def describe_gaps(self) -> Iterator[str]:
        counts = dict(zip(self.owners, np.isnan(self.matrix).sum(axis=0).tolist(), strict=True))
        if gaps := [f"{name} ({display.count(count)})" for name, count in counts.items() if count]:
            yield _(
                "A row with a gap, or with text for a number, has no combined score. Gaps: {gaps}.",
                gaps=display.listing(gaps),
            )


def combinable(dataset: Dataset) -> tuple[list[str], list[str]]:
    """Return the columns that can be combined: the models' own, and then the others."""
    columns = dataset.columns
    others = {role.name for role in dataset.roles if role.role in (Role.FEATURE, Role.UNUSED)}
    markers = [name for name in columns.names if name in columns.outputs]
    return markers, [name for name in columns.spare if name in others]


def with_combination(
    dataset: Dataset, terms: Sequence[str], mark: Mark | None, progress: Progress = silent
) -> Dataset:
    """Return the dataset with the regression on those terms as its last model.

    It is fitted outside the judged split, or on all rows. Those rows are scored out of fold.
    """
    if dataset.task is not Task.BINARY or dataset.positive is None:
        raise Problem(_("Combining needs two outcomes, and one score for each model."))
    if dataset.sampling.is_counted:
        raise Problem(_("Combining needs a row for each case, and these rows are counts."))
    progress(_("Combining"), None)
    inputs = _Features.read(dataset, terms, mark)
    rows, is_judged = _fitted_rows(dataset, np.asarray(~np.isnan(inputs.matrix).any(axis=1)))
    positive = dataset.classes.index(dataset.positive)
    sample = OneVsRest(dataset, dataset.models[0], positive, False, rows)
    cautions = *_check_events(sample, inputs), *inputs.describe_gaps()
    raw = inputs.matrix.T.take(rows, axis=1).T  # with each feature together in memory
    _check_vary(inputs.among(np.ptp(raw, axis=0) == 0))
    centre, spread = raw.mean(axis=0), raw.std(axis=0)
    ones, weights = np.ones(len(rows)), sample.sampling.weights
    standardised = np.vstack((ones, ((raw - centre) / spread).T))
    design = _Design(standardised, sample.is_positive, ones if weights is None else weights)
    line = _checked_fit(design, inputs)
    to_raw = np.diag(np.append(1, 1 / spread))
    to_raw[0, 1:] = -centre / spread
    formula = inputs.formula(dataset.positive, to_raw @ line)
    covariance, freedom = design.covariance(line, sample.sampling)
    errors = np.sqrt(np.diag(to_raw @ covariance @ to_raw.T)).tolist()
    scores = scores_of_features(formula, inputs.matrix.T)
    scores[rows] = _out_of_fold(design, line, sample, raw, progress)
    fit = Fit(rows, is_judged, cautions, errors, freedom)
    return _with_model(dataset, Model("", "", scores, combination=formula, fit=fit))


def with_formula(dataset: Dataset, combination: Combination, mark: Mark | None) -> Dataset:
    """Return new data with a model by a formula that was fitted elsewhere."""
    scores = combined_scores(combination, dataset.columns, mark)
    return _with_model(dataset, Model("", "", scores, combination=combination))


def _with_model(dataset: Dataset, model: Model) -> Dataset:
    assert model.combination
    terms = ",".join(predictor.term for predictor in model.combination.predictors)
    names = [other.name for other in dataset.read_models]
    model = replace(
        model,
        id=f"{COMBINED}:{terms}",
        name=unused_name(COMBINED, names),
        scale=ScoreScale.PROBABILITY,
    )
    return with_savings(dataset.with_derived((*dataset.read_models, model)), savings_in(dataset))


def _predictor(term: str, dataset: Dataset, mark: Mark | None) -> Predictor:
    predictor = predictor_of(term, dataset.columns, mark)
    if predictor.column == dataset.label:
        raise Problem(_("“{column}” is the truth, so it cannot be combined.", column=dataset.label))
    codes = {model.id: model.no_score_codes for model in dataset.read_models}
    predictor = replace(predictor, no_score_codes=codes.get(predictor.column, ()))
    if predictor.is_log:
        check_logarithm(predictor, dataset.columns, mark)
    return predictor


def _fitted_rows(dataset: Dataset, is_complete: Mask) -> tuple[Ints, bool]:
    """Return the rows to fit on, and whether they are the judged ones for want of others."""
    members = is_complete if dataset.labelled is None else is_complete & dataset.labelled
    if (weights := dataset.sampling.weights) is not None:
        members = members & (weights > 0)
    rows, judged = np.flatnonzero(members), Subset.headline(dataset).rows(dataset)
    others = rows[:0] if judged is None else rows[~np.isin(rows, judged, kind="table")]
    return (others, False) if len(others) else (rows, True)


def _check_events(sample: OneVsRest, inputs: _Features) -> Iterator[str]:
    """Refuse too few events, and yield a caution if they are few."""
    events = int(np.bincount(sample.is_positive, minlength=2).min())
    count = len(inputs.owners)
    if events < (fewest := max(_FEWEST_EVENTS, count + 1)):
        text = _(
            "There are too few events to combine these. The rarer outcome needs {fewest} complete "
            "rows to fit on, and has {count}.",
            count=events,
            fewest=fewest,
        )
        raise Problem(" ".join((text, *inputs.describe_gaps())))
    if events < _EVENTS_TO_A_COEFFICIENT * count:
        yield _(
            "With {events} events for {count} coefficients the formula is overfitted. Its metrics "
            "allow for that, but fewer columns may do better.",
            events=events,
            count=count,
        )


def _check_vary(constant: Iterable[str]) -> None:
    for column in constant:
        text = _(
            "“{column}” does not vary in the rows to fit on, or a category is absent there.",
            column=column,
        )
        raise Problem(text)


def _checked_fit(design: _Design, inputs: _Features) -> Floats:
    """Return the fit on all rows, unless some coefficient has no one finite value."""
    strengths, directions = np.linalg.eigh(design.terms[1:] @ design.terms[1:].T)
    if strengths[0] < 1e-10 * strengths[-1]:
        twins = inputs.among(abs(directions[:, 0]) > 1e-3)
        text = _("{columns} say the same. Leave one out.", columns=display.listing(twins))
        raise Problem(text)
    # Where the classes part completely, only the penalty stops a coefficient from growing.
    held = design.fit(np.zeros(len(design.terms)), _SLIGHT_PENALTY)
    line = design.fit(held)
    if not np.allclose(line @ design.terms, held @ design.terms, rtol=0.1, atol=1):
        growth = abs(line - held)[1:]
        text = _(
            "Some or all outcomes are told apart perfectly by {columns} (separation), so a "
            "regression has no finite answer. Leave such a column out, or merge a rare category.",
            columns=display.listing(inputs.among(growth > growth.max() / 3)),
        )
        raise Problem(text)
    return line


def _out_of_fold(
    design: _Design, line: Floats, sample: OneVsRest, raw: Floats, progress: Progress
) -> Floats:
    # Any number will do that tells unlike rows apart, whatever their order.
    keys = np.einsum("ij,j->i", np.arcsinh(raw, order="C"), np.sqrt(2 + np.arange(raw.shape[1])))
    assignment = assign_folds(sample, design.is_positive, design.is_positive, keys)
    folds, logits = np.empty(len(keys), int), np.empty(len(keys))
    folds[assignment.indices] = assignment.folds
    for fold in (numbers := np.flatnonzero(np.bincount(folds))):
        progress(_("Combining"), fold / len(numbers))
        rest = design.on(folds != fold)
        if rest.is_positive.all() or not rest.is_positive.any():
            raise Problem(
                _("An outcome is in too few clusters to judge a combination out of fold.")
            )
        logits[folds == fold] = rest.fit(line) @ design.on(folds == fold).terms
    return np.asarray(ScoreScale.LOGIT.to_probability(logits))
