"""Write the made-up example of judged answers again: python -m tests.remake_judged"""

import gzip

import numpy as np
import polars as pl

from engine.base.examples import JUDGED

SIZE, LABELS = 20_000, 40
TOPICS = {
    "sums": ("What is {a} plus {b}?", "The sum is {c}.", np.add, 0.88),
    "change": ("I had {a} coins and spent {b}. How many are left?", "{c} are.", np.subtract, 0.75),
    "products": ("How many eggs fill {a} boxes of {b}?", "That takes {c} eggs.", np.multiply, 0.5),
}
"""A question, its answer, the sum behind it, and how often the answer is right."""


def rows(random):
    for index in range(SIZE):
        topic = list(TOPICS)[random.integers(len(TOPICS))]
        question, answer, work, accuracy = TOPICS[topic]
        a, b, is_right = random.integers(10, 20), random.integers(2, 10), random.random() < accuracy
        c = work(a, b) + (0 if is_right else random.choice([-1, 1, 2]))
        is_passed = random.random() < (0.96 if is_right else 0.4)
        yield {
            "topic": topic,
            "question": question.format(a=a, b=b),
            "answer": answer.format(c=c),
            "judge": "pass" if is_passed else "fail",
            "label": ("pass" if is_right else "fail") if index < LABELS else None,
        }


if __name__ == "__main__":
    text = pl.DataFrame(rows(np.random.default_rng(2))).write_csv()
    JUDGED.path.write_bytes(gzip.compress(text.encode(), mtime=0))
