"""Applying one model's decision to rows that have no labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from ..analysis.decider import Decider
from ..base import display
from ..base.errors import Problem
from ..base.files import check_destination
from ..base.progress import Progress, silent
from ..base.spelling import find_name
from ..base.translation import N_, _
from ..codegen.dialects import Dialect
from ..codegen.rule import as_python, as_sql
from ..dataset.columns import Columns
from ..dataset.dataset import Dataset
from ..dataset.model import NO_CLASS
from ..reading.ambiguities import Question
from ..reading.bad_rows import ask_to_skip
from ..reading.formats.in_blocks import Report, blocks_in
from ..reading.new_classes import new_columns
from ..reading.new_rows import NewRows, Output, OutputReader, read_new_rows, spread
from ..reading.options import ReadOptions
from ..reading.score_source import ScoreSource
from ..reading.table import Table
from ..sections.batch.drift import Drift
from ..sections.batch.summary import outline_of, summarise_rows
from ..sections.exports import TYPED_ENDINGS, check_table_name, write_blocks
from ..sections.shipping import describe_unmerged
from .applied import Applied, Sample
from .opening import Document, Request, with_summaries
from .saved import SUFFIX, is_analysis, read_saved
from .saved_models import SavedModel
from .saving import saved_model, taken_names

NO_OPTIONS = ReadOptions()


class WhichModel(Problem):
    """The analysis has several models, or not the one named. The caller adds how to name one."""


class OtherScale(Problem):
    """The new scores seem to be on another scale. The caller adds how to go on regardless."""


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
        self, new: Path | Table, options: ReadOptions = NO_OPTIONS, trusts_scale: bool = False
    ) -> tuple[pl.DataFrame, Applied]:
        """Return new rows with their decisions. May raise a `Question`, or `OtherScale`."""
        rows, report = self._open(new, options, silent), partial(silent, "")
        applied = Applied(self.advice, (*rows.example.unreadable,))
        types = rows.number_types(report)
        blocks = self._decided(rows, options, trusts_scale, types, applied, report)
        return pl.concat(blocks), applied

    def write(
        self,
        new: Path | Table,
        out: Path,
        options: ReadOptions = NO_OPTIONS,
        trusts_scale: bool = False,
        progress: Progress = silent,
    ) -> Applied:
        """Write them to a file, a block at a time. If it raises as `apply` may, none is written."""
        inputs = (*self.inputs, new) if isinstance(new, Path) else self.inputs
        check_destination(out, inputs)
        check_table_name(out)
        rows, types = self._open(new, options, progress), None
        if out.name.lower().endswith(TYPED_ENDINGS):
            types = rows.number_types(partial(progress, _("Reading the columns")))
        applied = Applied(self.advice, (*rows.example.unreadable,))
        report = partial(progress, _("Writing {name}", name=out.name))
        blocks = self._decided(rows, options, trusts_scale, types, applied, report)
        write_blocks(blocks, out, inputs, report, rows.marked)
        return applied

    def _open(self, new: Path | Table, options: ReadOptions, progress: Progress) -> NewRows:
        if isinstance(new, Path):
            rows = read_new_rows(new, self.source, options, self.choices, progress)
        else:
            rows = NewRows.of(blocks_in(new), self.source, options, partial(progress, ""))
        names = [column.name for column in self.source.scores]
        if added := new_columns(spread(rows.example), self.choices.overridden(options), names):
            text = N_("The analysis has no class for {columns}. Judge the new model and save it.")
            raise Problem(_(text, columns=display.listing(added)))
        return rows

    def _decided(
        self,
        rows: NewRows,
        options: ReadOptions,
        trusts_scale: bool,
        types: Mapping[str, pl.DataType] | None,
        applied: Applied,
        report: Report,
    ) -> Iterator[pl.DataFrame]:
        """Yield each block with its decisions, as text if there are no `types`, and account for it.

        What only all the rows can show is raised after the last.
        """
        classes, sample = self.decider.decision.classes, Sample(rows.example)
        reader = OutputReader(rows, self.source, classes, options)
        skips_cells = options.skip_bad_rows or self.choices.skip_bad_rows
        for block in rows.blocks(report):
            applied.unread_lines += sum(len(malformed.lines) for malformed in block.malformed)
            applied.refuse(() if options.skip_bad_rows else block.malformed)
            if block.frame.is_empty():
                continue
            output = reader.read(block)
            applied.refuse(() if skips_cells else output.bad)
            if applied.refused:  # the rest is read only to count the like
                continue
            decisions = self.decider.decide(output.model)
            frame = decisions.beside(rows.to_write(block, types), is_typed=types is not None)
            applied.count(block, output, decisions, frame)
            sample.add(block.frame, output.model, decisions)
            yield frame
        if applied.refused:
            raise Question(ask_to_skip(applied.refused, rows.example, count=applied.refused_rows))
        name = rows.example.name
        if applied.other_models_rows == applied.rows:
            raise Problem(_("No row of {name} is from {model}.", name=name, model=self.model.name))
        table = Table.of(sample.thinned(), name)
        if drift := self._checked(spread(table), reader.read(table), trusts_scale):
            applied.drift = replace(drift, after=applied.in_full(drift.after))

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
        return Drift(table.name, model.id, model.name, self.decider, before, after)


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
