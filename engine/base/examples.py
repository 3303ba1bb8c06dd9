"""The data that comes with Limen."""

from dataclasses import dataclass
from pathlib import Path

DATA = Path(__file__).resolve().parents[1] / "data"
MNIST_CREDIT = (
    "MNIST is by Yann LeCun, Corinna Cortes and Christopher J. C. Burges, from NIST data, "
    "and is commonly distributed under CC BY-SA 3.0."
)


@dataclass(frozen=True)
class Example:
    title: str
    path: Path
    hint: str


EXAMPLES = (
    Example(
        "Is it a 5? SGD and forest",
        DATA / "mnist-5.csv.gz",
        "An example: is this handwritten digit a 5? Drag the line, or open your own file.",
    ),
    Example(
        "Ten digits",
        DATA / "mnist-ten.csv.gz",
        "Click a cell of the matrix to see its digits, or pick a class to open it in the Overview.",
    ),
    Example(
        "Twelve digits in a row",
        DATA / "mnist-twelve.csv",
        "Try thresholds −3000, 0 and 2000: as precision goes up, recall goes down.",
    ),
)
