"""What becomes of a study's unlabelled rows: estimated, left out, or asked about."""

from dataclasses import replace

from ..analysis.analysis import Analysis
from ..base.arrays import pick
from ..base.errors import Problem
from ..base.progress import Progress
from ..base.translation import _
from ..dataset.dataset import Corrections, Dataset
from ..dataset.labelling import STRATUM_COLUMN, NoLabels, depends_on_scores, with_estimate
from ..reading.unlabelled import ask_how_chosen
from ..sections.corrections import describe_skipped
from ..sections.unlabelled.section import describe_worst_cases
from .study import Study


def drawn_strata(corrections: Corrections) -> list[str]:
    """Return the strata of the rows that were drawn and then labelled."""
    return [entry.stratum for entry in corrections.values() if entry.stratum and entry.is_given]


def with_unlabelled_settled(study: Study, progress: Progress) -> Dataset:
    """Return the dataset as its options ask. Raises a `Question` if they leave it open."""
    dataset, answer = study.dataset, study.main.choices.unlabelled
    drawn, is_all_drawn = [], False
    if STRATUM_COLUMN in dataset.columns.names and dataset.labelled is not None:
        records = dataset.columns.cells(STRATUM_COLUMN).cast(str).fill_null("")
        drawn = records.unique().to_list()
        is_all_drawn = bool(pick((records != "").to_numpy(), dataset.labelled).all())
    if recorded := drawn_strata(dataset.corrections):
        drawn += recorded
        is_all_drawn = is_all_drawn or not depends_on_scores(dataset.uncorrected or dataset)
    if answer is None and (skipped := describe_skipped(dataset.corrections)):
        raise ask_how_chosen(dataset, skipped)
    is_wanted = answer == "estimate" or (answer is None and is_all_drawn)
    if answer == "ignore" or not (is_wanted or depends_on_scores(dataset)):
        return replace(dataset, unlabelled=answer)
    why = "" if is_wanted else _("Their scores differ from those of the labelled rows.")
    try:
        if study.main.schema.excluded and dataset.unlabelled_count:
            raise Problem(_("No estimate can tell which of them are of an excluded class."))
        estimated = with_estimate(dataset, drawn, progress)
    except NoLabels as gap:
        advice = _("Nothing can be estimated there until some of those are labelled.")
        bounds = describe_worst_cases(Analysis.of(dataset, progress=progress))
        raise ask_how_chosen(dataset, str(gap), " ".join([advice, *bounds])) from None
    except Problem as obstacle:
        raise ask_how_chosen(dataset, why, str(obstacle)) from None
    if not is_wanted:
        raise ask_how_chosen(dataset, why)
    return estimated
