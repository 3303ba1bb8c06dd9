"""What there is to say of all classes at once."""

from ...analysis.analysis import Analysis
from ...base import display
from ...base.translation import _
from ...evaluators.estimates import Estimates
from ..table import estimate_cell


def describe_classes(analysis: Analysis, estimates: Estimates) -> str:
    """Return the answer in one sentence: how often the model is right, and its commonest error."""
    if not estimates.row_count:
        return _("{model} scored none of these rows.", model=analysis.name)
    confusion, accuracy = analysis.confusion, estimate_cell(estimates["accuracy"])
    for true, predicted in confusion.worst_pairs(1):
        return _(
            "Gets {accuracy} of the cases right, and most often takes “{true}” for “{predicted}”.",
            accuracy=accuracy,
            true=display.shorten(confusion.classes[true]),
            predicted=display.shorten(confusion.classes[predicted]),
        )
    return _("Gets {accuracy} of the cases right.", accuracy=accuracy)
