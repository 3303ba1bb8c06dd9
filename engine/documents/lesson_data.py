"""What the lesson's steps are about."""

from dataclasses import dataclass

import polars as pl

from ..base import examples
from ..base.progress import Progress
from ..base.translation import N_, _
from ..metrics.counts import Counts
from ..reading.formats.files import read_frame
from ..reading.options import ReadOptions
from .opening import Document, Request
from .typed_counts import counts_table


@dataclass(frozen=True)
class Material:
    source: examples.Example | tuple[int, int, int, int]
    """An example, or TP, FP, FN and TN."""
    about: str
    """Marked with `N_`."""
    classes: tuple[str, ...] = ()
    """The positive and the negative class, marked with `N_`, if they are words to translate."""

    @property
    def class_names(self) -> tuple[str, ...]:
        return tuple(_(name) for name in self.classes)

    def open(self, progress: Progress) -> Document:
        names = self.class_names
        if isinstance(self.source, tuple):
            typed = counts_table(Counts(*self.source), *names)
            return Request(typed.table, typed.choices or ReadOptions()).open(progress)
        if not names:
            return Request(self.source.path).open(progress)
        translated = pl.col("label").replace(self.classes, names)
        frame = pl.read_csv(self.source.path).with_columns(translated)
        table = read_frame(frame, _(self.source.title))
        return Request(table, ReadOptions(positive=names[0])).open(progress)


_PATIENTS = N_("sick"), N_("healthy")
DISEASE = Material(examples.DISEASE, N_("Made-up data: 200 people take a test."), _PATIENTS)
LOGIN = Material(
    examples.LOGIN, N_("Made-up data: 200 attempts to log in."), (N_("genuine"), N_("impostor"))
)
WORKED_TABLE = Material((17, 1, 4, 20), N_("Made-up data: 42 people take a test."), _PATIENTS)
FIVES = Material(
    examples.FIVES,
    N_("MNIST: 60,000 digits in three folds, each scored after training on the other two."),
)
TWELVE_DIGITS = Material(examples.TWELVE_DIGITS, N_("MNIST: twelve digits, in order of score."))
TEN_DIGITS = Material(examples.TEN_DIGITS, N_("MNIST: the 10,000 test digits."))
