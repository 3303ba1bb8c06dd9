"""The images behind the rows, read once for every pane that shows them."""

from engine.analysis.analysis import Analysis
from engine.base.errors import Problem
from engine.base.translation import _
from engine.sections.digits.images import Digits

from .store import Store


def digits_of(store: Store, analysis: Analysis) -> Digits:
    digits = store.results.poll("digits", analysis.sample, lambda _progress: Digits.of(analysis))
    if digits is None:
        raise Problem(_("Reading the images…"))
    return digits
