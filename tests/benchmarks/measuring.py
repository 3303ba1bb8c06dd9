"""Data, clocks and tables for the benchmarks."""

import os
import subprocess
import sys
import time

import numpy as np

from tests.oracle import ROOT


def predictions(rows, prevalence=0.1, seed=0):
    """Labels, and probabilities with hardly a tie."""
    random = np.random.default_rng(seed)
    labels = random.random(rows) < prevalence
    return labels.astype(np.int8), 1 / (1 + np.exp(1 - random.normal(size=rows) - 1.5 * labels))


def best_of(times, work):
    """The shortest time in seconds, and the result."""
    durations = []
    for _ in range(times):
        began = time.perf_counter()
        result = work()
        durations.append(time.perf_counter() - began)
    return min(durations), result


def whole_process(*words):
    """A fresh Python's output and peak memory in MB."""
    # A process forked from this one would start with this one's peak, so a small one goes between.
    between = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-S", "-c", between, sys.executable, *map(os.fspath, words)]
    output, _, peak = subprocess.check_output(command, text=True, cwd=ROOT).strip().rpartition("\n")
    return output, int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.1f} ms"


def times(slow, quick):
    return f"{slow / quick:.{0 if slow > 20 * quick else 1 if slow > 3 * quick else 2}f}×"


def print_table(headers, rows):
    """As Markdown, ready for the docs."""
    print()
    for row in (headers, ["---"] * len(headers), *rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
