"""The steps of the lesson, in order."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from engine.base import examples
from engine.base.translation import N_
from engine.charts.curves import PR, ROC

from ..panes.curves import ByThresholdPane, CurvePane
from ..panes.digits import DigitGridPane, DigitNumbersPane, HyperplanePane, WeightsPane
from ..panes.matrix import MatrixPane
from ..widgets.arrangements import Build, above, beside
from . import tasks
from .panes import AreasPane, FormulasPane, LineUpPane, class_matrix, scores, selected_rows


@dataclass(frozen=True, eq=False)
class Step:
    """One step of the lesson. Its texts are marked with `N_`."""

    key: str
    title: str
    text: str
    task: str
    hint: str
    """What follows a wrong attempt."""
    moral: str
    """The conclusion, shown once the task is done."""
    example: examples.Example
    build: Build
    check: tasks.Check
    metrics: tuple[str, ...] = ()
    """The keys of the metrics that are shown under the task."""
    state: Mapping[str, object] = field(default_factory=dict)
    """The fields of `State` that the step starts with."""


_pr, _roc = (partial(CurvePane, curve=curve, is_shaded=True) for curve in (PR, ROC))
_scores_and_matrix = above((55, scores), (45, MatrixPane))
_ON_A_ZERO = {"picked_row": tasks.FIRST_ZERO}
_LOWER = N_("Recall rises as the line moves left, since more digits are then called 5s.")

STEPS = (
    Step(
        "outcomes",
        N_("Four outcomes"),
        N_(
            "A test calls each person sick (positive) or healthy (negative), and is either right "
            "(true) or wrong (false). That makes four outcomes, which the confusion matrix counts. "
            "Its rows are the truth, and its columns are what the test said."
        ),
        N_("Click the cell of the sick people whom the test called healthy."),
        N_("Take the row of the sick people, and the column of those called healthy."),
        N_("These are the false negatives, or misses."),
        examples.DISEASE,
        partial(MatrixPane, heading_pixels=17),
        tasks.selects("fn"),
    ),
    Step(
        "disease",
        N_("Detecting a disease"),
        N_(
            "The test gives each person a confidence score, and calls them sick from a threshold "
            "upwards. A false alarm costs a second test. A miss sends a sick person home, which "
            "is far worse."
        ),
        N_("Drag the line to the left until nobody sick is missed: FN is 0."),
        N_("Every sick person must be to the right of the line."),
        N_("The price is more false alarms."),
        examples.DISEASE,
        _scores_and_matrix,
        tasks.reaches("recall", 1),
    ),
    Step(
        "login",
        N_("A system login"),
        N_(
            "A login lets in whoever it takes for the genuine user, so here positive means “let "
            "in”. After a miss, the user just tries again. A false positive lets in an impostor, "
            "so the costly error is now the opposite one."
        ),
        N_("Drag the line to the right until no impostor gets in: FP is 0."),
        N_("Every impostor must be to the left of the line."),
        N_("The best threshold depends on what each error costs."),
        examples.LOGIN,
        _scores_and_matrix,
        tasks.reaches("specificity", 1),
    ),
    Step(
        "formulas",
        N_("The formulas"),
        N_(
            "N counts all the cases, and each metric divides some cells of the matrix by others. "
            "Click a formula, and its cells light up. Drag the line, and every formula follows."
        ),
        N_("Click the formula that says what share of the sick people the test found."),
        N_("Look for the one that divides by all the sick people, found or missed."),
        N_("Recall, or sensitivity, is TP / (TP + FN)."),
        examples.WORKED_TABLE,
        above((36, beside((64, MatrixPane), (36, scores))), (64, FormulasPane)),
        tasks.picks_recall,
    ),
    Step(
        "digits",
        N_("Handwritten digits"),
        N_(
            "MNIST is 70,000 handwritten digits, each labelled with the digit that it shows. "
            "These 60,000 are for training a classifier. The other 10,000 are kept apart, to test "
            "it on digits that it has never seen."
        ),
        N_("Find a 5, and click it."),
        N_("Look for a flat top above an open curve."),
        N_("A classifier must learn to do the same from examples."),
        examples.FIVES,
        DigitGridPane,
        tasks.picks_digit_in("tp", "fn"),
        state=_ON_A_ZERO,
    ),
    Step(
        "numbers",
        N_("784 numbers"),
        N_(
            "A classifier sees no shapes. Each image is 28 × 28 pixels, and each pixel is a number "
            "from 0 (blank) to 255 (ink). So a digit is a list of 784 numbers, called its features."
        ),
        N_("Click another digit, and watch the numbers change."),
        "",
        N_("Each digit is one point in a space of 784 dimensions."),
        examples.FIVES,
        above((18, DigitGridPane), (82, DigitNumbersPane)),
        tasks.picks_another_digit,
    ),
    Step(
        "matrix",
        N_("Is it a 5?"),
        N_(
            "A linear classifier, trained by stochastic gradient descent (SGD), says whether each "
            "digit is a 5. Its accuracy looks high. But only 9% of the digits are 5s, so always "
            "saying “not 5” would be right 91% of the time."
        ),
        N_("Click the cell of the digits that it wrongly took for a 5."),
        N_("Take the row of the other digits, and the column of those called 5s."),
        N_("Precision counts these errors, and recall counts the 5s that it missed."),
        examples.FIVES,
        above((62, MatrixPane), (38, selected_rows)),
        tasks.selects("fp"),
        ("accuracy",),
    ),
    Step(
        "weights",
        N_("From pixels to a score"),
        N_(
            "The classifier has learnt one weight for each pixel. It multiplies each pixel by its "
            "weight, adds up the 784 products, and adds a constant, the bias. The result is the "
            "digit's score, and from 0 upwards it says “5”."
        ),
        N_("Click digits until you find one whose score is above 0."),
        N_("Its score is below 0. A clearly written 5 is the best bet."),
        N_("What raises its score outweighs what lowers it."),
        examples.FIVES,
        above((30, DigitGridPane), (70, WeightsPane)),
        tasks.picks_digit_in("tp", "fp"),
        state=_ON_A_ZERO,
    ),
    Step(
        "hyperplane",
        N_("The hyperplane"),
        N_(
            "The points that score exactly the threshold form a flat boundary, a hyperplane. Here "
            "it is seen edge on, as a line. A digit's score is proportional to its distance from "
            "the hyperplane at 0, and the sign says on which side it lies."
        ),
        N_("Drag the line to the left until recall passes 80%."),
        _LOWER,
        N_("Moving the threshold slides the hyperplane, and never turns it."),
        examples.FIVES,
        HyperplanePane,
        tasks.reaches("recall", 0.8),
        ("precision", "recall"),
    ),
    Step(
        "twelve",
        N_("Precision or recall"),
        N_(
            "Here are twelve digits in order of score, and those to the right of the line are "
            "called 5s. Precision is the share of those that really are 5s. Recall is the share "
            "of all six 5s that are to the right. The arrows mark three thresholds to compare."
        ),
        N_("Drag the line between the digits until precision is 100%."),
        N_("Leave at least one 5 to the right of the line, and no other digit."),
        N_("At least two of the six 5s are now missed. That is the precision/recall trade-off."),
        examples.TWELVE_DIGITS,
        above(
            (55, LineUpPane),
            (45, partial(FormulasPane, keys=("precision", "recall"), adds_up=True)),
        ),
        tasks.reaches("precision", 1),
    ),
    Step(
        "thresholds",
        N_("Every threshold"),
        N_(
            "This is the same trade-off on all 60,000 digits. As the threshold rises, recall can "
            "only fall. Precision tends to rise, though it may dip on the way."
        ),
        N_("Drag the line until precision passes 90%."),
        N_("Move the line to where the curve of precision is above 0.9."),
        N_("When someone promises a precision, ask at what recall."),
        examples.FIVES,
        ByThresholdPane,
        tasks.reaches("precision", 0.9),
        ("precision", "recall"),
    ),
    Step(
        "f1",
        N_("F1, a harmonic mean"),
        N_(
            "F1 joins precision and recall in one number, their harmonic mean. An ordinary mean "
            "lets a high value make up for a low one. The harmonic mean does not: it is high "
            "only when both are."
        ),
        N_("Drag the line far to the left, until recall passes 99%."),
        _LOWER,
        N_("The ordinary mean stays above 50%, while F1 falls with precision."),
        examples.FIVES,
        above((54, ByThresholdPane), (46, partial(FormulasPane, keys=("mean", "f1")))),
        tasks.reaches("recall", 0.99),
        ("precision", "recall"),
    ),
    Step(
        "pr",
        N_("The PR curve"),
        N_(
            "Each threshold gives one precision and one recall, and so one point of this curve. "
            "A perfect classifier would reach the top right corner, and its shaded area (PR-AUC) "
            "would be 1. Along each faint curve, F1 stays the same."
        ),
        N_("Drag the point along the curve until recall passes 90%."),
        N_("Recall is the horizontal axis, so go further right."),
        N_("Finding the last 5s costs a great deal of precision."),
        examples.FIVES,
        _pr,
        tasks.reaches("recall", 0.9),
        ("precision", "recall", "f1"),
        {"shows_f1_curves": True},
    ),
    Step(
        "roc",
        N_("The ROC curve"),
        N_(
            "The ROC curve sets recall against the false positive rate (FPR): the share of the "
            "other digits that are taken for a 5. Guessing follows the diagonal. The shaded area "
            "under the curve (AUC) is 0.5 for guessing and 1 for a perfect classifier."
        ),
        N_("Drag the point up the curve until recall passes 95%."),
        N_("Recall is the vertical axis, so go further up."),
        N_("With few positives, ROC can look good while precision is poor."),
        examples.FIVES,
        _roc,
        tasks.reaches("recall", 0.95),
        ("recall", "fpr", "precision"),
    ),
    Step(
        "compare",
        N_("Two algorithms"),
        N_(
            "A random forest has scored the same digits. To compare two algorithms without "
            "choosing a threshold, compare the areas under their PR curves (PR-AUC). The larger "
            "area is the better one."
        ),
        N_("In the table, click the model with the larger PR-AUC."),
        N_("Which curve has more shaded area under it?"),
        N_("The forest finds more of the 5s at the same precision."),
        examples.FIVES,
        above((73, partial(_pr, overlay=True)), (27, AreasPane)),
        tasks.picks_the_best_model,
    ),
    Step(
        "classes",
        N_("Ten classes"),
        N_(
            "To tell all ten digits apart, the matrix needs ten rows and ten columns. The diagonal "
            "counts the right answers. Every other cell is one digit taken for another."
        ),
        N_("Click a cell off the diagonal to see its digits."),
        N_("Pick a cell with a number in it, whose row and column differ."),
        N_("The row is what they are, and the column is what they were taken for."),
        examples.TEN_DIGITS,
        above((70, class_matrix), (30, selected_rows)),
        tasks.selects_a_confusion,
    ),
    Step(
        "normalised",
        N_("Normalising the matrix"),
        N_(
            "Counts mislead when some classes are larger than others. Dividing by the total gives "
            "each cell's share of all the digits. Dividing each row by its own sum puts the "
            "classes on an equal footing."
        ),
        N_("Above the matrix, change “Counts” to “% of total”, and then to “% of row”."),
        N_("With “% of row”, each row adds up to 100%."),
        N_("The diagonal is now each digit's recall. That is the end of the lesson."),
        examples.TEN_DIGITS,
        class_matrix,
        tasks.normalises_by_row,
    ),
)
