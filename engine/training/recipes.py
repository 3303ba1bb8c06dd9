"""The two recipes, from images to a table of predictions.

`quick` scales pixels to [0, 1], fits on the training images and scores the test images.
`textbook` is that of Géron's Hands-On Machine Learning (3rd edition, chapter 3): raw pixels, and
every training image scored out of fold by unshuffled stratified 3-fold.
"""

import base64
import warnings
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Floats, Ints
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.translation import _
from ..reading.conventions import MNIST_COLUMN, PIXELS_COLUMN
from . import strokes
from .datasets import ImageSet, from_idx, from_openml, mnist
from .hyperplanes import remember
from .processes import run_in_processes

MODELS = {"sgd": "SGDClassifier", "forest": "RandomForestClassifier"}
RECIPES = ("quick", "textbook")
_FOLDS = 3
_SEED = 42
_TRAINING_ROWS, _TEST_ROWS = 60_000, 10_000


@dataclass(frozen=True)
class Plan:
    digit: int | None = 5
    """The class to detect; `None` tells all classes apart."""
    models: tuple[str, ...] = ("sgd",)
    recipe: str = "quick"
    idx_folder: Path | None = None
    openml: str | None = None
    is_quick_in_folds: bool = False
    """Whether `quick` scores the images that `textbook` does, so that the two can be compared."""
    negative: str = ""
    """The name of the other digits' class, if it is not the usual "not 5"."""

    @property
    def is_in_folds(self) -> bool:
        return self.recipe == "textbook" or self.is_quick_in_folds

    @property
    def is_mnist(self) -> bool:
        return self.idx_folder is None and self.openml is None

    @property
    def name(self) -> str:
        source = self.idx_folder.name if self.idx_folder else self.openml or "mnist"
        recipe = f"{self.recipe}-folds" if self.is_quick_in_folds else self.recipe
        return f"{source}-{'all' if self.digit is None else self.digit}-{recipe}"

    @property
    def detector_classes(self) -> tuple[str, str]:
        return f"{self.digit}", self.negative or f"not {self.digit}"

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes that it tells apart in MNIST."""
        return tuple("0123456789") if self.digit is None else self.detector_classes

    def for_table(self, rows: int, classes: tuple[str, ...]) -> "Plan":
        """Return the plan that scores a table's images and names its classes alike, if any can."""
        negative = next((name for name in classes if name.endswith(f" {self.digit}")), "")
        needs_folds = self.is_mnist and self.recipe == "quick" and rows == _TRAINING_ROWS
        return replace(self, is_quick_in_folds=needs_folds, negative=negative)

    def check_can_join(self, name: str, rows: int, classes: tuple[str, ...]) -> None:
        """Refuse before the training, rather than after it, a model that could not be added."""
        scored_rows = _TRAINING_ROWS if self.is_in_folds else _TEST_ROWS
        if self.is_mnist and (rows, classes) != (scored_rows, self.classes):
            text = _(
                "This task and recipe score {own_rows} images as {own_classes}, so they cannot be "
                "compared with {name}, which has {rows} of {classes}.",
                own_rows=display.count(scored_rows),
                own_classes=display.listing(self.classes),
                name=name,
                rows=display.count(rows),
                classes=display.listing(classes),
            )
            raise Problem(text)

    def images(self) -> ImageSet:
        if self.idx_folder:
            return from_idx(self.idx_folder)
        return from_openml(self.openml) if self.openml else mnist()


def train(plan: Plan, progress: Progress = silent) -> pl.DataFrame:
    """Return one row for each image scored, in columns that Limen opens with no options."""
    if plan.is_mnist:
        table = _describe_rows(plan)
    else:  # apart, so that a download can be cancelled too
        [table] = run_in_processes(
            [partial(_describe_rows, plan)], _("Reading the images"), progress
        )
    folds = range(_FOLDS if plan.is_in_folds else 1)
    fits = [partial(_fit, plan, model, fold) for model in plan.models for fold in folds]
    results = iter(run_in_processes(fits, _("Training"), progress))
    for model in plan.models:
        rows, scores, classes, planes = zip(*(next(results) for _fold in folds), strict=True)
        if model == "sgd":
            remember(plan.name, np.stack(planes, axis=1))
        in_order = np.concatenate(scores)[np.concatenate(rows).argsort()]
        names = [f"{model}_score_{name}" for name in classes[0]] if plan.digit is None else [model]
        table = table.hstack(pl.DataFrame(in_order, schema=names, orient="row"))
    return table


def _describe_rows(plan: Plan) -> pl.DataFrame:
    """Return the columns other than scores: each image's index, label and properties."""
    source = plan.images()
    classes, sizes = np.unique(source.labels[: source.training_rows], return_counts=True)
    if plan.digit is not None and plan.digit not in classes:
        raise Problem(_("No training image is of class {label}.", label=plan.digit))
    if len(classes) < (3 if plan.digit is None else 2) or sizes.min() < _FOLDS:
        raise Problem(
            _(
                "There are too few classes, or fewer than {fewest} images of one of them.",
                fewest=_FOLDS,
            )
        )
    split = source.training_rows
    rows = np.arange(split) if plan.is_in_folds else np.arange(split, len(source.labels))
    labels = source.labels[rows].astype(np.int64)
    columns: dict[str, Any] = {MNIST_COLUMN if plan.is_mnist else "index": rows}
    if plan.digit is None:
        columns["label"] = labels
    else:
        columns["digit" if plan.is_mnist else "category"] = labels
        columns["label"] = np.where(labels == plan.digit, *plan.detector_classes)
    if plan.is_mnist:
        images = source.images[rows]
        columns |= {"ink": strokes.ink(images), "slant": strokes.slant(images)}
    else:  # the file carries its own pictures, so it needs nothing else to open
        columns[PIXELS_COLUMN] = [base64.b64encode(image).decode() for image in source.images[rows]]
    return pl.DataFrame(columns)


class _Fit(NamedTuple):
    rows: Ints
    scores: Floats
    """The scores of those rows, with a column for each class that is detected."""
    classes: Ints
    planes: Floats | None
    """A linear model's weights for raw pixels and then its bias, a row for each such class."""


def _fit(plan: Plan, model: str, fold: int) -> _Fit:
    """Fit one model on one fold, and score the rest. It runs in a child process."""
    from scipy.sparse import csr_matrix
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import SGDClassifier
    from sklearn.model_selection import StratifiedKFold
    from sklearn.preprocessing import StandardScaler

    warnings.simplefilter("ignore", ConvergenceWarning)  # the recipes fix the estimators' settings
    source = plan.images()
    pixels, split = source.images.reshape(len(source.labels), -1), source.training_rows
    truth = source.labels if plan.digit is None else source.labels == plan.digit
    centre, scale = np.zeros(pixels.shape[1]), np.ones(pixels.shape[1])
    planes = None
    if plan.is_in_folds:
        train_rows, test_rows = list(StratifiedKFold(_FOLDS).split(pixels[:split], truth[:split]))[
            fold
        ]
    else:
        train_rows, test_rows = np.arange(split), np.arange(split, len(truth))
    if plan.recipe == "quick":
        scale *= 255
        inputs = csr_matrix(pixels) / 255 if model == "sgd" else pixels / np.float32(255)
    else:
        inputs = pixels[:split]
        if plan.digit is None and model == "sgd":
            scaler = StandardScaler()
            inputs = scaler.fit_transform(inputs.astype(np.float64))
            centre, scale = scaler.mean_, scaler.scale_
    if model == "sgd":
        estimator = SGDClassifier(random_state=_SEED, n_jobs=-1)
        estimator.fit(inputs[train_rows].astype(np.float64), truth[train_rows])
        scores = estimator.decision_function(inputs[test_rows].astype(np.float64))
        weights = estimator.coef_ / scale
        planes = np.column_stack((weights, estimator.intercept_ - weights @ centre))
    else:
        estimator = RandomForestClassifier(random_state=_SEED, n_jobs=-1)
        estimator.fit(inputs[train_rows], truth[train_rows])
        # Threads would add up the trees' votes in a different order each time.
        scores = estimator.set_params(n_jobs=1).predict_proba(inputs[test_rows])
    scores = scores.reshape(len(test_rows), -1)
    return _Fit(
        test_rows, scores if plan.digit is None else scores[:, -1:], estimator.classes_, planes
    )
