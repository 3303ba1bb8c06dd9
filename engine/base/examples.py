"""The data that comes with Limen."""

from dataclasses import dataclass
from pathlib import Path

from .translation import N_

DATA = Path(__file__).resolve().parents[1] / "data"
MNIST_CREDIT = N_(
    "MNIST is by Yann LeCun, Corinna Cortes and Christopher J. C. Burges, from NIST data, "
    "and is commonly distributed under CC BY-SA 3.0."
)


@dataclass(frozen=True)
class Example:
    """A bundled file. Pass `title` and `hint` through `_` to show them."""

    title: str
    path: Path
    hint: str
    positive: str | None = None
    """The positive class, if the names of the classes do not show it."""


FIVES = Example(
    N_("Is it a 5? SGD and forest"),
    DATA / "mnist-5.csv.gz",
    N_("An example: is this handwritten digit a 5? Drag the line, or open your own file."),
)
TEN_DIGITS = Example(
    N_("Ten digits"),
    DATA / "mnist-ten.csv.gz",
    N_("Click a cell of the matrix to see its digits, or pick a class to open it in the Overview."),
)
TWELVE_DIGITS = Example(
    N_("Twelve digits in a row"),
    DATA / "mnist-twelve.csv",
    N_("Try thresholds −3000, 0 and 2000: as precision goes up, recall goes down."),
)
DISEASE = Example(
    N_("A disease test (made up)"),
    DATA / "stories" / "made-up-disease.csv",
    N_("Made-up data. The costly error is a miss: a sick person is sent home."),
)
LOGIN = Example(
    N_("A system login (made up)"),
    DATA / "stories" / "made-up-login.csv",
    N_("Made-up data. The costly error is a false positive: an impostor is let in."),
    positive="genuine",
)
EXAMPLES = (FIVES, TEN_DIGITS, TWELVE_DIGITS, DISEASE, LOGIN)
