"""The question of how the labelled rows were chosen."""

import numpy as np

from ..base import display
from ..base.translation import _
from ..dataset.dataset import Dataset
from ..dataset.model import NO_CLASS
from .ambiguities import Answer, Question, question

ESTIMATE, IGNORE = Answer("unlabelled", "estimate"), Answer("unlabelled", "ignore")
_MOST_UNANSWERED = 0.01
"""The share of rows that may lack a label before a promise about all of them needs an answer."""


def ask_how_chosen(dataset: Dataset, why: str, obstacle: str | None = None) -> Question:
    """Return the question. With an `obstacle` to an estimate, there is only one answer."""
    blanks = {"count": display.count(_most_lacking(dataset)), "total": display.count(len(dataset))}
    facts = _("{count} of {total} rows have no label.", **blanks)
    if obstacle:
        return question(" ".join(filter(None, (facts, why, obstacle))), IGNORE)
    text = _(
        "How were the labelled rows chosen? If by score or by chance, the results can be estimated "
        "for all rows. If by anything else that tells of the truth, they cannot."
    )
    return question(f"{facts} {why} {text}", ESTIMATE, IGNORE)


def check_answered(dataset: Dataset) -> None:
    """Raise the question if too many rows lack a label for a gate or a guarantee to ignore."""
    if dataset.unlabelled is None and _most_lacking(dataset) > _MOST_UNANSWERED * len(dataset):
        raise ask_how_chosen(dataset, _("A gate or a guarantee must allow for them."))


def _most_lacking(dataset: Dataset) -> int:
    """Return how many rows lack the truth; of several labels, that of the least known."""
    return int(np.max(np.count_nonzero(dataset.truth == NO_CLASS, axis=0)))
