"""Applying one model's decision to rows that have no labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from ..analysis.decider import Decider, Decisions
from ..base import display
from ..base.errors import Problem
from ..base.files import check_destination
from ..base.progress import Progress, silent
from ..base.spelling import find_name
from ..base.translation import N_, _, ngettext
from ..codegen.dialects import Dialect
from ..codegen.rule import as_python, as_sql
from ..dataset.columns import Columns
from ..dataset.dataset import Dataset
from ..dataset.model import NO_CLASS
from ..reading.ambiguities import Question
from ..reading.bad_rows import ask_to_skip
from ..reading.formats.column_types import typed
from ..reading.new_classes import new_columns
from ..reading.new_rows import NewRows, Output, read_new_rows, read_output
from ..reading.options import ReadOptions
from ..reading.score_source import ScoreSource
from ..reading.table import Table
from ..sections.batch.drift import Drift
from ..sections.batch.section import describe_warnings
from ..sections.batch.summary import outline_of, summarise_rows
from ..sections.exports import TYPED_ENDINGS, check_table_name, write_table
from ..sections.shipping import describe_unmerged
from .opening import Document, Request, with_summaries
from .saved import SUFFIX, is_analysis, read_saved
from .saved_models import SavedModel
from .saving import saved_model, taken_names

NO_OPTIONS = ReadOptions()


class WhichModel(Problem):
    """The analysis has several models, or not the one named. The caller adds how to name one."""


class OtherScale(Problem):
    """The new scores seem to be on another scale. The caller adds how to go on regardless."""


@dataclass(frozen=True, eq=False)
class Applied:
    rows: Table
    """The new rows, as they were written."""
    decisions: Decisions
    other_models_rows: int
    """How many rows are other models'."""
    drift: Drift | None
    advice: tuple[str, ...] = ()

    @cached_property
    def frame(self) -> pl.DataFrame:
        """Every row, under the file's own headings, with its decision."""
        frame, headings = self.rows.frame.clone(), self.rows.headings
        names = [headings.get(name, name) for name in frame.columns]
        if len(set(names)) == len(names):
            frame.columns = names
        return self.decisions.beside(frame, is_typed=False)

    def with_types(self) -> pl.DataFrame:
        """Return `frame` with typed decisions, and with numbers though its file had only text."""
        rows, columns = self.rows, self.frame.get_columns()[: self.rows.frame.width]
        if (rows.dialect or rows.sheet) and not rows.kinds and pl.Float64 not in rows.frame.dtypes:
            columns = [self._as_numbers(c) if c.dtype == pl.String else c for c in columns]
        return self.decisions.beside(pl.DataFrame({cells.name: cells for cells in columns}))

    def _as_numbers(self, cells: pl.Series) -> pl.Series:
        """Return text as the reader stores it, unless two spellings would become one number."""
        if self.rows.separator != "," and self.rows.decimal_mark == "comma":
            numbers = typed(cells.str.replace_many([",", "."], [".", ","]))
        else:
            numbers = typed(cells, may_group_thousands=self.rows.separator in (";", "\t"))
        is_merged = numbers.dtype.is_float() and numbers.n_unique() < cells.hash().n_unique()
        return cells if is_merged or numbers.dtype == pl.String else numbers

    def summary(self, path: Path) -> str:
        count, tally = self.rows.frame.height, self.decisions.tally()
        counts = [
            _("{count} “{name}”", count=display.count(rows), name=name)
            for name, rows in tally.items()
            if rows
        ]
        sentences = [
            ngettext(
                "Wrote {count} row to {path}.",
                "Wrote {count} rows to {path}.",
                count,
                count=display.count(count),
                path=path,
            )
        ]
        if counts:
            column, text = self.frame.columns[self.rows.frame.width], display.listing(counts)
            sentences.append(_("The column “{column}” has {counts}.", column=column, counts=text))
        if (reviewed := self.decisions.reviewed) is not None:
            shown = display.count(reviewed)
            sentences.append(
                ngettext("{n} row goes to review.", "{n} rows go to review.", reviewed, n=shown)
            )
        return " ".join((*sentences, *self.caveats()))

    def caveats(self) -> Iterator[str]:
        yield from self.advice
        if unscored := self.decisions.undecided - self.other_models_rows:
            yield ngettext(
                "{count} row has no score, and so no decision.",
                "{count} rows have no score, and so no decision.",
                unscored,
                count=display.count(unscored),
            )
        if self.other_models_rows:
            yield ngettext(
                "{count} row is another model's, and has no decision.",
                "{count} rows are other models', and have no decision.",
                self.other_models_rows,
                count=display.count(self.other_models_rows),
            )
        if unread := sum(len(malformed.lines) for malformed in self.rows.malformed):
            yield ngettext(
                "{count} line could not be read, and is left out.",
                "{count} lines could not be read, and are left out.",
                unread,
                count=display.count(unread),
            )
        if names := display.listing(self.rows.unreadable):
            yield _("Formulas that were never calculated are left blank, in {names}.", names=names)
        width = self.rows.frame.width
        renamed = [name for name in self.frame.columns[width:] if name.startswith("limen_")]
        for name in renamed[:2]:  # a thousand labels' would all say the same
            yield _("The usual name was taken, so a new column is “{column}”.", column=name)
        yield from describe_warnings(self.drift) if self.drift else ()


@dataclass(frozen=True)
class Shipment:
    """A decision with all that it needs for new rows, even once its data is gone."""

    model: SavedModel
    decider: Decider
    choices: ReadOptions
    """How that data was read."""
    taken: tuple[str, ...]
    """The data's columns that have the names of those that a decision adds."""
    inputs: tuple[Path, ...]
    """The analysis's files, which are never written to."""

    @staticmethod
    def of(document: Document) -> "Shipment":
        """Return the shipment of the model in view."""
        study, analysis = document.study, document.analysis
        model = replace(saved_model(study, analysis), summary=outline_of(analysis))
        return Shipment(
            model,
            analysis.decider,
            study.main.settled,
            taken_names(study),
            tuple(study.inputs),
        )

    @staticmethod
    def read(path: Path, model: str | None = None, progress: Progress = silent) -> "Shipment":
        """Read one model's shipment from a saved analysis. May raise `WhichModel`."""
        if not is_analysis(path):
            text = _(
                "{name} is not a saved analysis, whose name ends in {ending}.",
                name=path.name,
                ending=SUFFIX,
            )
            raise Problem(text)
        saved = read_saved(path)
        index, inputs = (
            model_index(model, [each.name for each in saved.models]),
            (path, *saved.files),
        )
        saved_model, choices = saved.models[index], saved.main.choices
        if saved_model.source:
            decider = Decider(saved.decision, saved.policies(saved_model, saved.decision))
            saved_model = with_summaries(saved, path, progress).models[index]
            return Shipment(saved_model, decider, choices, saved.taken_names, inputs)
        if missing := saved.missing_files:
            text = _(
                "{name} was saved by an older Limen, and needs its data, {path}, which is not "
                "there. Put that back, or open the analysis on other labelled rows and save it "
                "again; then it needs no data.",
                name=path.name,
                path=missing[0],
            )
            raise Problem(text)
        document = Request(path).open(progress)
        names = document.analysis.evaluation.model_names
        shown = document.analysis.of_model(
            names.index(saved_model.name) if saved_model.name in names else index
        )
        return replace(Shipment.of(replace(document, analysis=shown)), inputs=inputs)

    @property
    def source(self) -> ScoreSource:
        assert self.model.source, "a shipment is made only from a model that has one"
        return self.model.source

    @property
    def advice(self) -> tuple[str, ...]:
        return (describe_unmerged(how),) if (how := self.choices.per_cluster) else ()

    def as_sql(self, dialect: Dialect) -> str:
        return as_sql(self.model.name, self.decider, self.source, self.taken, dialect, *self.advice)

    def as_python(self) -> str:
        return as_python(self.model.name, self.decider, self.source, *self.advice)

    def apply(
        self,
        new: Path | Table,
        options: ReadOptions = NO_OPTIONS,
        trusts_scale: bool = False,
        progress: Progress = silent,
    ) -> Applied:
        """Decide new rows. May raise a `Question` about them, or `OtherScale`."""
        if isinstance(new, Path):
            rows = read_new_rows(new, self.source, options, self.choices, progress)
        else:
            rows = NewRows.of(new)
        table = rows.table
        if table.malformed and not options.skip_bad_rows:
            raise Question(ask_to_skip(table.malformed[0], table))
        names = [column.name for column in self.source.scores]
        if added := new_columns(table, self.choices.overridden(options), names):
            text = N_("The analysis has no class for {columns}. Judge the new model and save it.")
            raise Problem(_(text, columns=display.listing(added)))
        progress(_("Reading the columns"), None)
        skips = options.skip_bad_rows or self.choices.skip_bad_rows
        options = replace(options, skip_bad_rows=skips)
        output = read_output(table, self.source, self.decider.decision.classes, options)
        if output.other_models_rows == table.frame.height:
            text = _("No row of {name} is from {model}.", name=table.name, model=self.model.name)
            raise Problem(text)
        progress(_("Deciding"), None)
        drift = self._checked(table, output, trusts_scale)
        decisions = self.decider.decide(output.model)
        return Applied(rows.as_written, decisions, output.other_models_rows, drift, self.advice)

    def write(
        self,
        new: Path | Table,
        out: Path,
        options: ReadOptions = NO_OPTIONS,
        trusts_scale: bool = False,
        progress: Progress = silent,
    ) -> Applied:
        inputs = (*self.inputs, new) if isinstance(new, Path) else self.inputs
        check_destination(out, inputs)
        check_table_name(out)
        applied = self.apply(new, options, trusts_scale, progress)
        frame = applied.with_types() if out.name.lower().endswith(TYPED_ENDINGS) else applied.frame
        write_table(frame, out, inputs, progress, applied.rows)
        return applied

    def _checked(self, table: Table, output: Output, trusts_scale: bool) -> Drift | None:
        """Return the rows' drift, if there is a summary to compare with. May raise `OtherScale`."""
        model, decision = replace(output.model, name=self.model.name), self.decider.decision
        shape = table.frame.height, *[len(decision.labels)] * bool(decision.labels)
        truth = np.broadcast_to(np.int8(NO_CLASS), shape)
        dataset = Dataset(
            table.name, None, decision.classes, truth, None, (model,), Columns(table.frame)
        )
        if not trusts_scale and self.model.minds_scale(decision):
            if output.logits_sum_to_one:
                text = _(
                    "The scores of {model} add up to 1 as probabilities do, but the analysis was "
                    "made on logits.",
                    model=model.name,
                )
                raise OtherScale(text)
            if mismatch := self.model.mismatch(decision, model, dataset):
                raise OtherScale(mismatch)
        if not (before := self.model.summary) or self.choices.per_cluster:  # these are unmerged
            return None
        after = summarise_rows(dataset, model, self.decider, like=before)
        return Drift(table.name, model.id, self.decider, before, after)


def model_index(name: str | None, names: Sequence[str]) -> int:
    """Return the index of the model of that name, or of the only one. May raise `WhichModel`."""
    if name is None:
        if len(names) == 1:
            return 0
        raise WhichModel(
            _("The analysis has several models: {names}.", names=display.listing(names, 20))
        )
    match = find_name(name, names)
    if match is None:
        text = _(
            "The analysis has no model “{name}”, only {names}.",
            name=name,
            names=display.listing(names, 20),
        )
        raise WhichModel(text)
    return names.index(match)
