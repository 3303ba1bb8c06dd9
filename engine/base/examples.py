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
    """A bundled file. Pass its texts through `_` to show them."""

    title: str
    path: Path
    scores: tuple[str, ...]
    """The columns of its models, which are not always told by their translated names."""
    about: str
    """What the data are."""
    hint: str = ""
    """What to try with them."""
    positive: str | None = None
    """The positive class, if the names of the classes do not show it."""
    judge: str | None = None
    """A column of verdicts on rows of which only a random few have a label."""


FIVES = Example(
    N_("Is it a 5? SGD and forest"),
    DATA / "mnist-5.csv.gz",
    ("sgd", "forest"),
    N_("MNIST: 60,000 digits in three folds, each scored after training on the other two."),
    N_(
        "An example: is this digit a 5? Drag the line, open your own file, or take the lesson (F2)."
    ),
)
TEN_DIGITS = Example(
    N_("Ten digits"),
    DATA / "mnist-ten.csv.gz",
    (),
    N_("MNIST: the 10,000 test digits."),
    N_("Click a cell of the matrix to see its digits, or pick a class to open it in the Overview."),
)
TWELVE_DIGITS = Example(
    N_("Twelve digits in a row"),
    DATA / "mnist-twelve.csv",
    ("sgd",),
    N_("MNIST: twelve digits, in order of score."),
    N_("Try thresholds −3000, 0 and 2000: as precision goes up, recall goes down."),
)
DISEASE = Example(
    N_("A disease test (made up)"),
    DATA / "stories" / "made-up-disease.csv",
    ("assay",),
    N_("Made-up data: 200 people take a test."),
    N_("Made-up data. The costly error is a miss: a sick person is sent home."),
)
LOGIN = Example(
    N_("A system login (made up)"),
    DATA / "stories" / "made-up-login.csv",
    ("similarity",),
    N_("Made-up data: 200 attempts to log in."),
    N_("Made-up data. The costly error is a false positive: an impostor is let in."),
    positive="genuine",
)
JUDGED = Example(
    N_("Answers and their judge (made up)"),
    DATA / "stories" / "made-up-judged.csv.gz",
    (),
    N_("Made-up data: a lenient judge marks 20,000 answers, and 40 have a true label."),
    N_("Made-up data. A few true labels correct the judge's pass rate. Add more on the Data page."),
    positive="pass",
    judge="judge",
)
EXAMPLES = (FIVES, TEN_DIGITS, TWELVE_DIGITS, DISEASE, LOGIN, JUDGED)
WORKED_TABLE = Example(
    N_("The formulas"),
    DATA / "stories" / "made-up-worked-table.csv",
    ("assay",),
    N_("Made-up data: 42 people take a test."),
)
"""TP 17, FN 4, FP 1 and TN 20, for the lesson alone."""

WORDS = (
    N_("label"), N_("sick"), N_("healthy"), N_("assay"),
    N_("genuine"), N_("impostor"), N_("similarity"), N_("digit"), N_("not 5"), N_("forest"),
    N_("ink"), N_("light"), N_("medium"), N_("heavy"),
    N_("slant"), N_("left"), N_("upright"), N_("right"), N_("far right"),
    N_("judge"), N_("pass"), N_("fail"),
    N_("question"), N_("answer"), N_("topic"), N_("sums"), N_("products"), N_("change"),
)  # fmt: skip
"""The columns' names and the cells of the examples that the window translates."""
