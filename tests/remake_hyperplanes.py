"""Fit the examples' SGD models again, and ship their weights if the scores are the same."""

import numpy as np
import polars as pl

from engine.base.examples import EXAMPLES
from engine.training import hyperplanes
from engine.training.recipes import Plan, train

if __name__ == "__main__":
    detectors = []
    for plan, example in ((Plan(recipe="textbook"), EXAMPLES[0]), (Plan(None), EXAMPLES[1])):
        table = train(plan)
        assert table.equals(pl.read_csv(example.path).select(table.columns)), example.path
        detectors += hyperplanes._fitted[plan.name]
    np.savez_compressed(hyperplanes.SHIPPED, *detectors)
