"""How often one sample is asked whether it is stacked models, and how often those go unasked.

python -m tests.benchmarks.needless_questions [SAMPLES]
"""

import sys

import numpy as np
import polars as pl

from engine import load
from engine.reading.ambiguities import Question


def sample(random, rows, **columns):
    labels = (random.random(rows) < 0.3).astype(int)
    scores = 1 / (1 + np.exp(random.normal(0.5 - labels)))
    return pl.DataFrame({"label": labels, "score": scores, **columns})


def dealt(random, rows, *values):
    return random.permutation(np.resize(values, rows))


def stratified(random, rows, name, **columns):
    frame = sample(random, rows, **columns).sort("label")
    frame = frame.with_columns(label=(np.arange(rows) >= rows // 10 * 6).astype(int))
    return frame.with_columns(pl.Series(name, np.resize([1, 2], rows)))


def stacked(random, rows, name, values, **columns):
    cases = sample(random, rows // len(values), **columns)
    return pl.concat(
        cases.with_columns(pl.lit(value).alias(name), score=random.beta(1 + cases["label"], 2))
        for value in values
    )


def ages(random, rows):
    return random.integers(20, 90, rows)


def uneven(random, rows, name, values, **columns):
    """One sample, on which the AUC is 0.92 for the first value and 0.64 for the others."""
    groups, labels = random.choice(values, rows), (random.random(rows) < 0.3).astype(int)
    scores = 1 / (1 + np.exp(random.normal(0.5 - labels * np.where(groups == values[0], 2, 0.5))))
    return pl.DataFrame({"label": labels, "score": scores, name: groups, **columns})


def gapped(random, rows, name, **columns):
    """A good and a poor model of the same cases, each lacking a tenth of them."""
    labels = (random.random(rows // 2) < 0.3).astype(int)
    runs = (
        pl.DataFrame(
            {"label": labels, "score": random.normal(skill * labels), name: run, **columns}
        )
        for run, skill in (("a", 2), ("b", 0.5))
    )
    return pl.concat(runs).filter(random.random(rows) > 0.1)


def tasks(random, rows):
    """Each patient has two of five tasks, and the model knows only how common each is."""
    task = np.concatenate([random.permutation(5)[:2] for _ in range(rows // 2)])
    share = 0.1 + 0.2 * task
    labels, scores = (random.random(rows) < share).astype(int), random.normal(share, 0.05)
    patients = np.arange(rows) // 2
    return pl.DataFrame({"label": labels, "score": scores, "patient_id": patients, "x": task})


DESIGNS = {
    "`x` at random": lambda r, n: sample(r, n, x=r.choice(["a", "b"], n)),
    "`variant` at random": lambda r, n: sample(r, n, variant=r.choice(["a", "b"], n)),
    "`sex`, `site`, `arm` in equal shares": lambda r, n: sample(
        r, n, sex=dealt(r, n, 1, 2), site=dealt(r, n, 1, 2, 3), arm=dealt(r, n, "a", "b")
    ),
    "stratified `fold`": lambda r, n: stratified(r, n, "fold"),
    "stratified `x`, beside an age": lambda r, n: stratified(r, n, "x", age=ages(r, n)),
    "`x` in equal shares, beside an age": lambda r, n: sample(
        r, n, x=dealt(r, n, "a", "b"), age=ages(r, n)
    ),
    "`x` in equal shares, alone": lambda r, n: sample(r, n, x=dealt(r, n, "a", "b")),
    "weaker at one `site`": lambda r, n: uneven(r, n, "site", ["a", "b"]),
    "weaker for one `x`": lambda r, n: uneven(r, n, "x", ["a", "b"], age=ages(r, n)),
    "weaker for one `x`, with patients": lambda r, n: uneven(
        r, n, "x", ["a", "b", "c"], patient_id=r.integers(0, n // 3, n)
    ),
    "weaker for one `method`": lambda r, n: uneven(r, n, "method", ["a", "b"], age=ages(r, n)),
    "weaker for one `app_version`": lambda r, n: uneven(r, n, "app_version", ["a", "b"]),
    "models with gaps: `variant`": lambda r, n: gapped(r, n, "variant"),
    "models with gaps: `x`, beside a BMI": lambda r, n: gapped(
        r, n, "x", bmi=r.normal(27, 4, n // 2).round(2).astype(str)
    ),
    "tasks: `x`, with patients": tasks,
    "models: `run` of two": lambda r, n: stacked(r, n, "run", [17, 42]),
    "models: `x` of two": lambda r, n: stacked(r, n, "x", "ab"),
    "models: `x` of three": lambda r, n: stacked(r, n, "x", "abc"),
}


def share_asked(design, rows, samples):
    random, asked = np.random.default_rng(0), 0
    for _ in range(samples):
        frame = DESIGNS[design](random, rows)
        try:
            load(frame[random.permutation(len(frame))], scores="score")
        except Question:
            asked += 1
    return asked / samples


if __name__ == "__main__":
    samples, sizes = int(sys.argv[1]) if sys.argv[1:] else 200, (60, 120, 600, 3000)
    print("Design", *sizes, sep=" | ")
    for name in DESIGNS:
        shares = (f"{share_asked(name, rows, samples):.1%}" for rows in sizes)
        print(name, *shares, sep=" | ", flush=True)
