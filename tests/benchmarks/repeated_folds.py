"""How often unnamed repeats are asked about: `python -m tests.benchmarks.repeated_folds`."""

import sys
from itertools import product

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from engine import load
from engine.reading.ambiguities import Question

DESIGNS = (5, 1), (10, 1), (20, 1), (30, 1), (2, 5), (5, 2), (5, 3), (5, 5), (5, 10)
LEARNERS = {"scores": LogisticRegression, "a tree's classes": DecisionTreeClassifier}


def out_of_fold(splitter, learner=LogisticRegression, rows=300, seed=0):
    """Return scikit-learn's predictions with the folds numbered on, and each row's `id`."""
    dice = np.random.default_rng(seed)
    truth = dice.permutation(rows) % 2
    features, parts = dice.normal(size=(rows, 5)) + 0.5 * truth[:, None], []
    for fold, (train, test) in enumerate(splitter.split(features, truth)):
        model = learner().fit(features[train], truth[train])
        output = {"score": model.predict_proba(features[test])[:, 1]}
        if learner is DecisionTreeClassifier:
            output = {"prediction": model.predict(features[test])}
        parts.append(pl.DataFrame({"id": test, "label": truth[test], **output, "fold": fold}))
    return pl.concat(parts)


def repeats_offered(table, **options):
    """Return the numbers of repeats that the reader offers, or none if it asks nothing."""
    try:
        load(table, **options)
    except Question as question:
        return [answer.options["repeats"] for answer in question.ambiguities[0].answers]
    return []


def main(samples=20):
    splitters = RepeatedKFold, RepeatedStratifiedKFold
    for (name, learner), splitter in product(LEARNERS.items(), splitters):
        for folds, repeats in DESIGNS:
            offers = []
            for seed in range(int(samples)):
                splits = splitter(n_splits=folds, n_repeats=repeats, random_state=seed)
                offers.append(repeats_offered(out_of_fold(splits, learner, seed=seed).drop("id")))
            asked, first = np.mean([(bool(o), o[:1] == [repeats]) for o in offers], axis=0)
            design = f"{name:16} {splitter.__name__:23} {repeats:2} x {folds:2} folds"
            print(f"{design}: asked {asked:4.0%}, with the right answer first {first:4.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
