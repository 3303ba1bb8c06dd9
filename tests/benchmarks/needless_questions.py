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
    "models: `run` of two": lambda r, n: stacked(r, n, "run", [17, 42]),
    "models: `x` of two": lambda r, n: stacked(r, n, "x", "ab"),
    "models: `x` of three": lambda r, n: stacked(r, n, "x", "abc"),
}


def share_asked(design, rows, samples):
    random, asked = np.random.default_rng(0), 0
    for _ in range(samples):
        frame = DESIGNS[design](random, rows)
        try:
            load(frame[random.permutation(len(frame))])
        except Question as question:
            asked += "exactly as many" in str(question)
    return asked / samples


if __name__ == "__main__":
    samples, sizes = int(sys.argv[1]) if sys.argv[1:] else 200, (60, 120, 600, 3000)
    print("Design", *sizes, sep=" | ")
    for name in DESIGNS:
        shares = (f"{share_asked(name, rows, samples):.1%}" for rows in sizes)
        print(name, *shares, sep=" | ", flush=True)
