"""The files that the random walk opens."""

import numpy as np
import polars as pl


def tables(seed):
    """Ordinary files and degenerate ones, by name."""
    dice, rows = np.random.default_rng(seed), 240
    label, site = (dice.random(rows) < 0.3).astype(int), dice.choice(["n", "s", "w"], rows)
    margin = (dice.normal(size=rows) + label).round(1) * 146_000.123
    prob = 1 / (1 + np.exp(-dice.normal(size=rows) - 2 * label + 1))
    classes = dice.choice(["cat", "dog", "owl"], rows)
    shares = dice.dirichlet([1, 1, 1], rows).T
    age, fold = dice.integers(18, 90, rows), dice.integers(1, 5, rows)
    split = dice.choice(["train", "val", "test"], rows)
    about = {"site": site, "age": age, "amount": dice.lognormal(4, 1, rows).round(2)}
    by_class = dict(zip(["prob_cat", "prob_dog", "prob_owl"], shares, strict=True))
    two = {"label": label, "a_score": margin, "b_score": prob}
    gaps = {
        "a_score": pl.Series(margin).scatter(range(0, rows, 7), None),
        "b_score": pl.Series(prob).scatter(np.flatnonzero(site == "n"), None),
    }
    made = {
        "splits": two | about | {"split": split},
        "folds": two | about | {"fold": fold},
        "gaps": two | gaps | about | {"split": split, "fold": fold},
        "stacked": {"id": range(rows), **two, "b_score": gaps["b_score"], **about, "fold": fold},
        "weighted folds": two | about | {"fold": fold, "w": dice.integers(0, 5, rows)},
        "class folds": {"label": classes, "fold": fold} | by_class | about,
        "class splits": {"label": classes, "split": split} | by_class | about,
        "two models": {"label": label, "a_score": margin, "b_score": prob, "site": site},
        "counts": {"label": label, "score": prob.round(1), "w": dice.integers(0, 9, rows)},
        "fractions": {"label": label, "score": prob, "w": dice.random(rows), "site": site},
        "class margins": {"label": classes, "split": split}
        | {name.replace("prob", "score"): 30 * share - 4 for name, share in by_class.items()},
        "classes": {"label": classes, "site": site} | by_class,
        "hard": {"label": classes, "predicted": dice.choice(["cat", "dog"], rows)},
        "one class": {"label": [0] * 5, "score": prob[:5], "site": site[:5]},
        "one row": {"label": [1], "score": [0.7]},
        "constant": {"label": label, "score": [0.25] * rows},
        "separable": {"label": label, "a_score": label + prob / 2, "b_score": -label + prob / 2},
        "extreme": {"label": [1, 0, 1, 0, 1], "score": [np.inf, -np.inf, 1e300, 1e-300, -0.5]},
    }
    return {name: pl.DataFrame(columns) for name, columns in made.items()}


def stacked(table):
    """With a row for each model's score of each case."""
    models = ["a_score", "b_score"]
    others = [name for name in table.columns if name not in models]
    return table.unpivot(
        models, index=others, variable_name="model", value_name="score"
    ).drop_nulls()
