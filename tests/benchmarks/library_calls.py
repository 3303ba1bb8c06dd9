"""Print the processor time of the library's calls on `all.csv`, for the table of features."""

import json
import sys
import time

import engine as limen
from tests.benchmarks.feature_inputs import BINARY


def calls(kind):
    """Each takes an analysis that has worked nothing out yet."""
    chosen = {"model": "m2_score"} if kind == "models" else {}

    def save_and_open(analysis):
        analysis.save("library.limen")
        limen.open("library.limen")

    def resample(analysis):
        limen.resample(analysis.ranking), limen.optimism(analysis.ranking, limen.Rule("f1"))

    def as_code(analysis):
        limen.as_sql(analysis, **chosen), limen.as_python(analysis, **chosen)

    every = {
        "`summarise`": limen.summarise,
        "`metrics`, `plot`": lambda analysis: (analysis.metrics(), analysis.plot()),
        "`save`, `open`": save_and_open,
        "`label_errors`": limen.label_errors,
        "`apply`": lambda analysis: limen.apply(analysis, "all.csv", **chosen),
        "`check_batch`": lambda analysis: limen.check_batch(analysis, "all.csv"),
        "`as_sql`, `as_python`": as_code,
    }
    binary = {
        "`reliability`": lambda analysis: limen.reliability(analysis).band(),
        "`resample`, `optimism`": resample,
    }
    return every | binary if kind in BINARY else every


def main(kind):
    began = time.process_time()
    dataset = limen.load("all.csv")
    limen.analyse(dataset)
    seconds = {"`load`, `analyse`": time.process_time() - began}
    for name, call in calls(kind).items():
        analysis, began = limen.analyse(dataset), time.process_time()
        call(analysis)
        seconds[name] = time.process_time() - began
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(sys.argv[1])
