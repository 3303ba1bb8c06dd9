"""The examples as the window opens them: in its language, columns and classes included."""

from dataclasses import replace

import polars as pl

from ..base.examples import WORDS, Example
from ..base.progress import Progress
from ..base.translation import _
from ..reading.formats.files import read_table
from ..reading.options import ReadOptions
from .opening import Document, Request
from .read_study import read_study
from .sources import Sources, Unread


def read_example(example: Example, progress: Progress) -> Unread:
    words = {word: _(word) for word in WORDS}
    table = read_table(example.path, progress=progress)
    frame = table.frame.with_columns(pl.col(pl.String).replace(words)).rename(words, strict=False)
    table = replace(
        table,
        cells=frame,
        headings={name: name for name in frame.columns},
        kinds=dict(frame.schema),
    )
    scores = tuple(words.get(name, name) for name in example.scores)
    options = ReadOptions(scores=scores, positive=words.get(example.positive or ""))
    if example.judge:
        options = replace(options, predictions=(words[example.judge],), unlabelled="estimate")
    return Unread(table, options)


def open_example(example: Example, progress: Progress) -> Document:
    study = read_study(Sources(read_example(example, progress)), progress)
    return Request().finish(study, {}, progress)
