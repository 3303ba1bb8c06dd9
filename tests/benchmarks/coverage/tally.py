"""Runs a trial many times, and counts how often the engine was wrong."""

import math
import zlib
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

LEAST_COVERAGE, MOST_FALSE_CLAIMS = 0.93, 0.05


@dataclass
class Record:
    """Of one interval or claim in one design."""

    errors: list = field(default_factory=list)
    """For each sample in which the interval was shown or the claim could have been made."""
    widths: list = field(default_factory=list)
    usual: list = field(default_factory=list)
    """Whether the usual method held the truth in those samples, and its width."""
    withheld: int = 0
    is_claim: bool = False
    is_ours: bool = True
    """A standard method is there to be compared with, and may fall short."""

    @property
    def error_rate(self):
        return float(np.mean(self.errors))

    @property
    def falls_short(self):
        """By more than two standard errors of the simulation."""
        allowed = MOST_FALSE_CLAIMS if self.is_claim else 1 - LEAST_COVERAGE
        margin = 2 * math.sqrt(allowed * (1 - allowed) / len(self.errors))
        return self.is_ours and self.error_rate > allowed + margin


class Tally:
    def __init__(self):
        self.records = defaultdict(Record)

    def interval(self, name, detail, bounds, truth, usual=None):
        record = self.records[name, detail]
        record.is_ours = not name.endswith("(standard)")
        if bounds is None:
            record.withheld += 1
        elif not math.isnan(truth):
            low, high = bounds
            record.errors.append(not low - 1e-9 <= truth <= high + 1e-9)
            if usual is not None:
                record.usual.append((usual[0] - 1e-9 <= truth <= usual[1] + 1e-9, np.ptp(usual)))
            is_ratio = detail.startswith("lr_") or detail.endswith("_ratio")
            record.widths.append((high / low if low else math.inf) if is_ratio else high - low)

    def claim(self, name, detail, is_false):
        record = self.records[name, detail]
        record.is_claim = True
        record.errors.append(bool(is_false))


def simulate(trial, design, samples):
    """The records by name and detail, but for intervals that were hardly ever shown."""
    random, tally = np.random.default_rng(zlib.crc32(design.name.encode())), Tally()
    for _ in range(samples):
        trial(design, random, tally)
    return {key: one for key, one in tally.records.items() if len(one.errors) >= samples / 4}
