"""Opening predictions or a saved analysis, in the same steps for window and command line."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ..analysis.analysis import Analysis
from ..analysis.overrides import Overrides
from ..analysis.results import Results
from ..analysis.settings import Settings
from ..base.errors import Problem
from ..base.examples import EXAMPLES
from ..base.files import sha256_of
from ..base.progress import Progress, silent
from ..base.translation import _
from ..dataset.counting import Needs
from ..dataset.dataset import Dataset
from ..metrics.scales import ScoreScale
from ..reading.ambiguities import question
from ..reading.options import ReadOptions
from ..reading.table import Table
from ..sections.batch.drift import Drift
from ..sections.batch.summary import Summary, summary_of
from .corrections import corrected, corrections_path
from .mismatches import against_saved, against_test_rows
from .new_labels import with_labels_resolved
from .read_study import read_study
from .restoring import changed_files, restored_settings, saved_for_each
from .saved import Saved, is_analysis, read_saved
from .saved_models import SavedModel
from .sources import Directions, Sources, Unread
from .study import Study
from .unlabelled import drawn_strata


@dataclass(frozen=True, eq=False)
class Document:
    """What is open: an analysis, and the tables behind it."""

    study: Study
    analysis: Analysis
    mismatches: tuple[str, ...] = ()
    """A sentence for each model whose scores seem to be on another scale than its threshold."""
    summaries: Mapping[str, Summary] = field(default_factory=dict)
    """If this is a new batch, what the saved analysis kept of each model, by its id here."""

    def drifts(self, results: Results) -> Iterator[Drift]:
        """Yield the comparison of each saved model on this batch."""
        for shown in self.analysis.each_model():
            if before := self.summaries.get(model := shown.sample.model.id):
                after = summary_of(shown, results, before)
                yield Drift(shown.dataset.name, model, shown.name, shown.decider, before, after)


Gather = Callable[[Progress], Sources]
"""A function that says which tables to read. It may have to look into one, so it can be slow."""
Finish = Callable[[Study, Directions, Progress], Document]
"""What is done with a study once all its tables are read."""


@dataclass(frozen=True)
class Request:
    source: Path | Table | None = None
    """Predictions or a saved analysis; `None` for the first example."""
    choices: ReadOptions = field(default_factory=ReadOptions)
    overrides: Overrides = field(default_factory=Overrides)
    added: tuple[Path, ...] = ()
    test: Path | None = None
    other_data: Path | Table | None = None
    find_slices: bool = False
    corrections: Path | None = None
    may_slice: bool = True
    """Whether it may be filtered or sliced by columns that it does not name, as in the window."""

    @property
    def saved_at(self) -> Path | None:
        return self.source if isinstance(self.source, Path) and is_analysis(self.source) else None

    def open(self, progress: Progress = silent, saved: Saved | None = None) -> Document:
        """Read and analyse, refusing a threshold on another scale. The window only warns."""
        document = self.read(read_saved(self.saved_at) if self.saved_at else saved, progress)
        if document.mismatches:
            # A rule would be fitted on the main table, and meet the same test rows again.
            answers = ("threshold",) if self.test else ("threshold", "choose")
            if document.analysis.decision.is_by_top_score:
                answers = ("abstain_under",)
            raise question(" ".join(document.mismatches), *answers)
        return document

    def read(self, saved: Saved | None, progress: Progress) -> Document:
        gather, finish = self.plan(saved)
        return finish(read_study(gather(progress), progress), {}, progress)

    def plan(self, saved: Saved | None) -> tuple[Gather, Finish]:
        """Return what to read, and what to do then. The request overrides what was saved."""

        def gather(progress: Progress) -> Sources:
            test = Unread(self.test) if self.test else None
            added = tuple(map(Unread, self.added))
            table = self.source or EXAMPLES[0].path
            main = Unread(table, self.choices, needs_every_column=self.find_slices)
            sources = Sources(main, test, added)
            files = [self.corrections] if self.corrections else []
            if saved:
                sources = self._saved_sources(saved, test, added, progress)
            if saved and self.saved_at and not self.other_data:
                kept = corrections_path(self.saved_at)
                files[:0] = [kept] if saved.has_corrections or kept.exists() else []
            return replace(sources, corrections=tuple(files), needs=self._needs(saved))

        return gather, partial(self.finish, saved=saved)

    def finish(
        self, study: Study, directions: Directions, progress: Progress, saved: Saved | None = None
    ) -> Document:
        """Analyse a study that has been read, under any saved settings and the overrides."""
        settings, mismatches = Settings.initial(study.dataset), list[str]()
        summaries: dict[str, Summary] = {}
        if saved:
            study, settings, is_new = self._restored(saved, study, progress)
            if self.other_data is not None:
                saved = with_summaries(saved, self.saved_at, progress)
                matched = saved_for_each(saved.models, study.dataset)
                pairs = zip(study.dataset.models, matched, strict=True)
                summaries = {new.id: self._comparable(saved, old) for new, old in pairs if old}
            other_scales = list(against_saved(saved, study.dataset, is_new))
            if not self.overrides.replaces_limit(settings.decision):
                mismatches += other_scales
            elif other_scales and _has_band_or_calibrator(settings):
                study, settings = _without_old_scale(study, settings, other_scales)
        if self.test and self.overrides.threshold is None:
            mismatches += against_test_rows(study, settings.decision)
        settings = with_directions(settings, study.dataset, directions)
        analysis = self.overrides.analysed(settings, study.dataset, progress)
        study = replace(study, dataset=analysis.dataset)
        return Document(study, analysis, tuple(mismatches), summaries)

    def _restored(
        self, saved: Saved, study: Study, progress: Progress
    ) -> tuple[Study, Settings, bool]:
        """Return the study with its saved settings, and whether its data is new or has changed."""
        drawn = drawn_strata(study.dataset.corrections)
        if drawn and not (saved.has_corrections or self.choices.unlabelled):
            # They were drawn since, so the saved answer is not about them.
            study = corrected(study, study.dataset.corrections, progress)
        is_other = self.other_data is not None
        changed = [] if is_other else changed_files(saved, study)
        study, settings = restored_settings(saved, study, is_other, changed, progress)
        return study, settings, is_other or bool(changed)

    def _needs(self, saved: Saved | None) -> Needs:
        """Return the columns and thresholds that are named, in case the rows are only counted."""
        asked = self.overrides
        columns = [re.split("[<>!=≥≤≠]", text)[0].strip() for text in asked.where]
        thresholds = [asked.threshold, asked.rule_out]
        costs = [asked.conditions.get("cost_fp"), asked.conditions.get("cost_fn")]
        for slices in filter(None, (asked.slices, saved.slices if saved else None)):
            columns += slices.columns
        if saved:
            columns += (rule.column for subset in saved.subsets for rule in subset.filters)
            thresholds += (model.threshold for model in saved.models)
            thresholds += (model.rule_out.threshold for model in saved.models if model.rule_out)
            costs += saved.conditions.cost_columns
        return Needs(
            (*columns, *(cost for cost in costs if isinstance(cost, str))),
            tuple(number for number in thresholds if isinstance(number, float)),
            self.may_slice or self.find_slices,
        )

    def _comparable(self, saved: Saved, model: SavedModel) -> Summary:
        """Return a model's summary, less whatever the request's overrides would change."""
        summary, overrides = model.summary or Summary(0, ScoreScale.RAW, {}), self.overrides
        if self.choices.per_cluster not in (None, saved.main.choices.per_cluster):
            return Summary(0, summary.scale, {})
        is_other_class = self.choices.positive not in (None, saved.main.choices.positive)
        if is_other_class or overrides.moves_threshold or overrides.abstain_under is not None:
            return replace(summary, outcomes={}, segments={}, metrics={})
        return replace(summary, metrics={}) if "prevalence" in overrides.conditions else summary

    def _saved_sources(
        self, saved: Saved, test: Unread | None, added: tuple[Unread, ...], progress: Progress
    ) -> Sources:
        """Return a saved analysis's tables, or those that the request gives in their place."""
        choices, path = saved.main.choices.overridden(self.choices), saved.main.path
        if self.other_data:
            choices = replace(choices, combine=self.choices.combine)  # the saved formula is judged
        main = Unread(self.other_data or path, choices, self.other_data is not None)
        if self.other_data and not self.choices.label:
            main = replace(main, classes=saved.classes)
        saved_added = tuple(Unread(table.path, table.choices) for table in saved.added)
        if self.other_data is None:
            _check_is_there(path, saved, "data")
            saved_test = Unread(saved.test.path, saved.test.choices) if saved.test else None
            test, added = test or saved_test, (*saved_added, *added)
        elif len(added) < len(saved_added):
            text = _("The analysis has models from other files too, which new data needs anew.")
            raise question(text, "add")
        elif choices.negatives_file and not self.choices.negatives_file:
            text = _("The analysis has its negatives in a second file, which new data needs anew.")
            raise question(text, "negatives_file")
        if saved.main.choices.labels_file and (self.other_data or _is_rewritten(saved)):

            def resume(options: ReadOptions, progress: Progress) -> Sources:
                return replace(self, choices=options).plan(saved)[0](progress)

            main = with_labels_resolved(main, self.choices, resume, progress)
        _check_is_there((main.choices or choices).labels_file, saved, "labels_file")
        is_as_saved = not (self.other_data or self.test or self.added or self.choices.given)
        return Sources(main, test, added, saved if is_as_saved else None)


def with_summaries(saved: Saved, path: Path | None, progress: Progress) -> Saved:
    """Return an older analysis with the summaries that it lacks, if its data is still as it was."""
    with suppress(OSError, Problem):
        if all(model.summary and model.summary.rows for model in saved.models):
            return saved
        if any(sha256_of(file) != digest for file, digest in saved.files.items()):
            return saved
        analysis, results = Request(path).read(saved, progress).analysis, Results(progress)
        pairs = zip(
            saved_for_each(saved.models, analysis.dataset), analysis.each_model(), strict=True
        )
        summaries = {old.name: summary_of(shown, results) for old, shown in pairs if old}
        models = (replace(old, summary=summaries.get(old.name)) for old in saved.models)
        return replace(saved, models=tuple(models))
    return saved


def _has_band_or_calibrator(settings: Settings) -> bool:
    return any(
        policies.recalibrations or any(policy.rule_out for policy in policies.by_target.values())
        for policies in settings.decision.models
    )


def _without_old_scale(
    study: Study, settings: Settings, mismatches: list[str]
) -> tuple[Study, Settings]:
    """Drop the saved bands and calibrators, since the scores are now on another scale."""
    note = " ".join((*mismatches, _("The saved review band and calibrator are not used.")))
    dataset = replace(study.dataset, notes=(note, *study.dataset.notes))
    settings = settings.with_policies(
        policies.for_other_scores() for policies in settings.decision.models
    )
    return replace(study, dataset=dataset), settings


def _check_is_there(path: Path | None, saved: Saved, answer: str) -> None:
    if path and path in saved.missing_files:
        raise question(_("The analysis needs {path}, which is not there.", path=path), answer)


def _is_rewritten(saved: Saved) -> bool:
    try:
        return sha256_of(saved.main.path) != saved.main.sha256
    except OSError:  # reading it will say why
        return False


def with_directions(settings: Settings, dataset: Dataset, directions: Directions) -> Settings:
    """Request the directions that came with an answer. They are about what ships."""
    if settings.decision.is_by_top_score:
        return settings
    reversed_targets = settings.reversed_targets
    for index, model in enumerate(dataset.models):
        is_lower = (index, settings.decision.main_target) in reversed_targets
        if directions.get(model.id, is_lower) != is_lower:  # else each label keeps its own
            settings = settings.with_direction(directions[model.id], index)
    return settings
