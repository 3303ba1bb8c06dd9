"""The dataset and the analysis that a script gets, which know the tables behind them."""

import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from html import escape
from pathlib import Path
from typing import Self

import polars as pl

from ..analysis.analysis import Analysis as BaseAnalysis
from ..analysis.results import Results
from ..base import display
from ..base.errors import Problem
from ..base.files import write_atomic
from ..base.translation import _
from ..dataset.dataset import Dataset
from ..documents.opening import Document
from ..documents.private_columns import private_columns
from ..documents.saved import SUFFIX
from ..documents.saving import save
from ..documents.shipping import model_index
from ..documents.study import Study
from ..reports.html import html_report
from ..reports.paper.contents import PaperOptions
from ..reports.paper.formats import PAPER_FORMATS, paper_by_slices, save_paper
from ..reports.report import Report
from ..reports.text import text_report
from ..sections.dataset.descriptions import row_count
from ..sections.section import ReportOptions, Section
from ..sections.shipping import describe_decision, name_shipped
from ..sections.tasks import leading_section
from .frames import Location, check_ending
from .plots import Plot, plot

_TEXTS = dict.fromkeys(("model", "label", "metric"), pl.String())
_NUMBERS = dict.fromkeys(("value", "low", "high"), pl.Float64())
_FRAME_STYLE = "width: 100%; height: 720px; border: 1px solid #d9dee6; resize: vertical"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LoadedDataset(Dataset):
    """A dataset with the study that it was read from, which saving and shipping need."""

    study: Study

    @staticmethod
    def of(study: Study) -> "LoadedDataset":
        study.dataset.columns.fetch()  # a script may well delete the file next
        values = {field.name: getattr(study.dataset, field.name) for field in fields(Dataset)}
        return LoadedDataset(**values, study=study)

    def __repr__(self) -> str:
        classes, models = map(display.listing, (self.classes, self.model_names(self.positive)))
        return (
            f"<Dataset {self.name}: {row_count(self.size())}; classes {classes}; models {models}>"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(BaseAnalysis):
    """A dataset with a threshold for each model, on the rows that are being judged.

    Get one from `analyse` or `open`, or back from `show`. In a notebook it shows as its report.
    Its attributes are of one model, at first the first; `of_model` and `each_model` give the rest.

    While many classes or labels are judged at once there is no one threshold, so `threshold`,
    `counts`, `band` and `ranking` raise `Problem`: open one of them with `of_label`.

    Attributes
    ----------
    dataset
        What is being judged.
    name
        The model's.
    threshold
        The model's, in the units of its scores.
    counts
        Its confusion matrix at that threshold, with every metric.
    band
        With two thresholds, what is cleared, sent to review and flagged; otherwise `None`.
    ranking
        Its sorted scores, with ROC AUC and average precision.
    confusion
        With many classes, its K x K matrix and the metrics that follow.
    calibrator
        The model's, or `None`. Its `probabilities(scores)` are those of new scores; with many
        classes, `class_probabilities(scores)` takes and gives shape (rows, classes). With several
        labels, each has its own: use `of_label`.
    settings
        The decision that ships, the model and class in view, the conditions and the rows.

    Examples
    --------
    >>> from limen.engine import analyse, load
    >>> dataset = load({"label": [0, 0, 1, 1], "score": [0.1, 0.6, 0.4, 0.9]})
    >>> analysis = analyse(dataset, choose="recall>=1")
    >>> analysis.threshold, analysis.counts.fp, analysis.ranking.roc_auc
    (0.4, 1, 0.75)
    """

    is_model_chosen: bool = False
    """Whether it came from `of_model`, and so is not about the first model merely by default."""

    @staticmethod
    def opened(document: Document) -> "Analysis":
        analysis, dataset = document.analysis, LoadedDataset.of(document.study)
        return Analysis(replace(analysis.evaluation, dataset=dataset), analysis.settings)

    @property
    def document(self) -> Document:
        if not isinstance(self.dataset, LoadedDataset):
            raise Problem(_("A ranking keeps no rows. Use analyse(labels, scores) instead."))
        return Document(replace(self.dataset.study, dataset=self.dataset), self)

    def of_model(self, model: int | str) -> Self:
        """Return the analysis of one model, by its name or its index."""
        names = self.evaluation.model_names
        index = model_index(model, names) if isinstance(model, str) else range(len(names))[model]
        return replace(super().of_model(index), is_model_chosen=True)

    def metrics(self) -> pl.DataFrame:
        """Return the estimates of every model, or of the one that `of_model` chose.

        The columns are `model`, `label`, `metric`, `value`, and the 95% interval's `low` and
        `high`. `label` names one of many classes or labels, and is null for them all.
        """
        results = Results()
        rows = [row for model in self._models for row in _estimates(Section(model, results))]
        return pl.DataFrame(rows, _TEXTS | _NUMBERS, orient="row")

    @property
    def _models(self) -> list[Self]:
        return [self] if self.is_model_chosen else self.each_model()

    def plot(self, name: str | None = None) -> Plot:
        """Return a figure, such as `"roc"`, `"pr"` or `"confusion"`. A wrong name lists the rest.

        It shows in a notebook, and has `save(path)`. Curves have every model until one is chosen.
        """
        return plot(self, name, overlay=len(self._models) > 1)

    def report(self, path: Location) -> None:
        """Write the report of every model, as `.html`, `.json` or `.txt`; or a paper, as `.docx`.

        The paper's subgroups are those of `by`. `.zip` adds each of its figures as a TIFF, and
        `.tsv` has no figures.
        """
        ending = check_ending(path, ".html", ".json", ".txt", *PAPER_FORMATS)
        study = self.document.study
        if ending in PAPER_FORMATS:
            source = PaperOptions(readings=study.of_rows, mark=study.decimal_mark)
            save_paper(paper_by_slices(self, source), Path(path), study.inputs)
            return
        report = Report(self, Results(), ReportOptions(bootstrap=ending == ".html"))
        if ending == ".json":
            text = json.dumps(report.summary(), allow_nan=False)
        else:
            text = html_report(report) if ending == ".html" else text_report(report)
        write_atomic(Path(path), text.encode(), study.inputs)

    def save(self, path: Location) -> None:
        """Write a `.limen` file of every model, for `open`, `apply`, the window and the commands.

        It refers to the files that were read. Frames and arrays have none, so their rows are copied
        to `NAME.predictions.parquet` beside it, and the logger `limen` says so. Free text and
        people that the analysis does not use are left out, unless they were named in `features`.
        """
        check_ending(path, SUFFIX)
        document = self.document
        for reading in save(document, Path(path), is_discreet=True).readings:
            if (copy := reading.table.path) in document.study.inputs:
                continue
            text = _("The rows are copied to {path}. Only reopening needs them.", path=copy)
            if document.study.dataset.counting:
                text = _("The counts are copied to {path}, for reopening.", path=copy)
            if private := private_columns(document, reading):
                left_out = _(
                    "The copy does without {columns}. To keep a column, name it in features=.",
                    columns=display.listing(private, 20),
                )
                text = f"{text} {left_out}"
            logging.getLogger("limen").warning(text)

    def __repr__(self) -> str:
        target = self.settings.view.target
        opened = target != self.decision.positive and name_shipped(target)
        facts = row_count(self.sample.row_count), self.subset.describe(), opened or ""
        heading = f"Analysis of {self.dataset.name}: {', '.join(filter(None, facts))}"
        return "\n  ".join([heading, *map(describe_decision, self._models)])

    def _repr_html_(self) -> str:
        """Return the report in a frame, which keeps its styles and scripts from the notebook's."""
        page, title = escape(html_report(Report(self, Results()))), escape(self.dataset.name)
        attributes = f'sandbox="allow-scripts" title="{title}" style="{_FRAME_STYLE}"'
        return f'<iframe {attributes} srcdoc="{page}"></iframe>'


def _estimates(section: Section) -> Iterator[tuple[object, ...]]:
    """Yield the numbers in a model's JSON, so that the two never differ."""
    analysis, summary = section.analysis, leading_section(section).summary()
    is_whole = analysis.is_aggregate or analysis.target == analysis.decision.positive
    records = {None if is_whole else analysis.target: summary}
    records |= {record["class"]: record for record in summary.get("per_class", ())}
    records |= {record["name"]: record for record in summary.get("per_label", ())}
    for label, record in records.items():
        for key, value in record.items():
            if isinstance(value, int | float) and not isinstance(value, bool):
                interval = record["intervals"].get(key) or (None, None)
                yield analysis.name, label, key, value, *interval
