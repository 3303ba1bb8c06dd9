"""Loading, analysing and summarising a file or a frame."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..analysis.overrides import Overrides, with_band
from ..analysis.results import Results
from ..analysis.settings import Settings
from ..base.errors import Problem
from ..base.translation import _
from ..dataset.dataset import Dataset
from ..dataset.grouping import SliceSpec
from ..decisions.confidence_rules import read_abstention
from ..decisions.rules import Rule
from ..documents.opening import Request
from ..documents.read_study import read_study
from ..documents.saved import is_analysis
from ..documents.sources import Sources, Unread
from ..metrics.calibrators import Method, method_named
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.ranking import Ranking
from ..reading.ambiguities import LOWER_IS_POSITIVE, Ambiguity, Answer, Question
from ..reading.classes import class_name
from ..reading.options import SEVERAL_COLUMNS, ReadOptions
from ..reports.report import Report
from ..sections.section import ReportOptions
from .analysis import Analysis, LoadedDataset
from .arrays import as_dataset
from .frames import Data, Location, as_main_source, as_source
from .labelled_scores import with_scores

Bands = Iterable[float] | Mapping[str, Iterable[float]] | None


def load(
    path: Data,
    scores: Any = None,
    *,
    name: str | None = None,
    add: Sequence[Data] = (),
    test: Data = None,
    corrections: Data = None,
    **choices: Any,
) -> Dataset:
    """Read a study from a file, a data frame or arrays, as the window would.

    The columns' meaning and the study's design (stacked models, splits, folds and clusters) are
    found by convention. Where there is doubt nothing is guessed: the error names the keyword that
    settles it.

    Parameters
    ----------
    path
        That of a file or folder. Or a frame of pandas, Polars, Arrow or DuckDB, or a mapping of
        names to columns. Or the true labels, shape (rows,); if a row can have several, 0 and 1 in
        shape (rows, labels), as an array or a frame whose columns name them, or lists of names.
        A file, or a lazy frame of Polars, DuckDB or Spark, is counted by its engine if it does not
        fit in memory, or with `grid=True`.
    scores
        The names of the score columns. Beside labels: shape (rows,), or (rows, classes) as
        `predict_proba` returns; or a mapping of models' names to either. With several labels to
        a row, shape (rows, labels), where integers are hard predictions, or lists of names.
        `class_order` names the columns of an array.
    name
        What to call a frame or arrays in reports.
    add
        More files or frames with models for the same rows, matched by id or else by order.
        They need no labels, and may lack some rows.
    test
        A file or frame of test rows for the same models.
    corrections
        A file or frame of labels, by id or else by `row` from 1, which lie over the data's own.
    **choices
        `label`, `predictions`, `combine`, `positive`, `exclude`, `merge`, `weight`,
        `count`, `model_columns`, `split_column`, `fold`, `cluster`, `pool`, `shared_rows` and the
        other fields of `ReadOptions`. Each is the command line's option of that name.

    Returns
    -------
    A `Dataset`, for `analyse` or `summarise`.

    Raises
    ------
    Problem
        If the data cannot be read, or can be read in more than one way.

    Examples
    --------
    >>> from limen.engine import load
    >>> dataset = load({
    ...     "id": [1, 2, 1, 2], "model": ["svm", "svm", "knn", "knn"],
    ...     "label": [1, 0, 1, 0], "score": [0.9, 0.2, 0.6, 0.7],
    ... })
    >>> len(dataset), [model.name for model in dataset.models]
    (2, ['knn', 'svm'])
    """
    if isinstance(path, str | PathLike) and is_analysis(Path(path)):
        raise Problem(_("{name} is a saved analysis. Use limen.open().", name=Path(path).name))
    data, inferred = with_scores(path, scores)
    others = [add] if not isinstance(add, list | tuple) else add
    options = as_choices(inferred | choices)
    sources = Sources(
        Unread(as_main_source(data, name or _("data"), options.grid), options),
        None if test is None else Unread(as_source(test, _("test data"))),
        tuple(
            Unread(as_source(other, _("data {number}", number=number)))
            for number, other in enumerate(others, 2)
        ),
        corrections=() if corrections is None else (as_source(corrections, _("corrections")),),
    )
    try:
        return LoadedDataset.of(read_study(sources))
    except Question as asked:
        answers = asked.ambiguities[0].answers
        if any(LOWER_IS_POSITIVE in answer.parts for answer in answers):  # `analyse` is told that
            choices = inferred | choices | answers[-1].options
            dataset = load(data, name=name, test=test, add=add, corrections=corrections, **choices)
            return replace(dataset, notes=(*dataset.notes, asked.ambiguities[0].text))
        raise in_keywords(asked) from None


def open(path: Location) -> Analysis:
    """Open a `.limen` file with its data. Raises `Problem` if either cannot be read.

    Examples
    --------
    >>> import limen
    >>> from limen.engine.base.examples import DATA
    >>> limen.open(DATA / "stories/made-up-login.limen").name
    'similarity'
    """
    if not is_analysis(Path(path)):
        raise Problem(_("{name} is not a saved analysis. Use limen.load().", name=Path(path).name))
    return Analysis.opened(Request(Path(path)).open())


def as_choices(keywords: dict[str, Any]) -> ReadOptions:
    """Return keywords as options, taking one name for several, 1 for "1" and text for a path."""
    options = {key: value for key, value in keywords.items() if value is not None}
    for key in {*SEVERAL_COLUMNS, "class_order", "scales", "combine"} & options.keys():
        options[key] = _several(options[key])
    if "positive" in options:
        options["positive"] = class_name(options["positive"]) or str(options["positive"])
    for key in {"exclude", "merge"} & options.keys():
        classes = options[key]
        if isinstance(classes, str) or not isinstance(classes, Iterable):
            classes = [classes]
        options[key] = tuple(class_name(name) or str(name) for name in classes)
    for key in {"labels_file", "negatives_file"} & options.keys():
        options[key] = Path(options[key])
    return ReadOptions.from_user(**options)


def _several(names: str | Iterable[object]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(map(str, names))


def _keyword(part: Answer) -> str:
    return f"{part.field}={'…' if part.value is None else repr(part.value)}"


def in_keywords(question: Question) -> Question:
    """Return a question that names the keywords which answer it."""
    return Question(*map(_with_keywords, question.ambiguities))


def _with_keywords(ambiguity: Ambiguity) -> Ambiguity:
    ways = (", ".join(map(_keyword, answer.parts)) for answer in ambiguity.answers)
    advice = _("Answer with {option}.", option=" | ".join(ways))
    return replace(ambiguity, text=f"{ambiguity.text} {advice}")


def analyse(
    dataset: Dataset | Ranking | Data,
    scores: Any = None,
    *,
    threshold: float | None = None,
    choose: Rule | str | Sequence[str] | None = None,
    lower_is_positive: bool = False,
    conditions: Conditions = AS_IN_FILE,
    where: str | Iterable[str] = (),
    split: str | None = None,
    partial_fpr: float | None = None,
    at_fpr: float | None = None,
    calibrate: Method | None = None,
    rule_out: float | Rule | str | None = None,
    rule_in: float | Rule | str | None = None,
    abstain_under: float | str | None = None,
    by: str | Sequence[str] | None = None,
    every: str | None = None,
    reference: str | None = None,
    bands: Bands = None,
    rank_by: str | None = None,
    **choices: Any,
) -> Analysis:
    """Give each model of a dataset a threshold, and judge it there.

    With several labels to a row, each label gets a threshold of its own, and whatever is asked
    here holds for them all: see `label_figures` and `Analysis.of_label`.

    With splits, the test rows are judged, and a rule is fitted on the validation rows.

    Parameters
    ----------
    dataset, scores, **choices
        What `load` returns; or whatever it takes, such as labels and scores, or a frame.
    threshold
        For every model. By default even odds for probabilities, 0 for scores that straddle
        zero, and otherwise their median.
    choose
        A rule that picks each model's threshold instead, such as `"f1"`, `"recall>=0.9"`
        or a `Rule`. A list, such as `["cost", "flagged<=2%"]`, is one aim under bounds.
    lower_is_positive
        Whether a row is flagged at or under the threshold.
    conditions
        The costs of errors, each a number or a column; the prevalence in the field; F-beta's beta.
    where
        Filters such as `"site=north"` or `"age>=65"`. A row must meet them all.
    split
        The split to judge, in place of the test rows.
    partial_fpr
        Adds the area under the ROC curve up to this FPR.
    at_fpr
        Adds the best recall at an FPR of at most this.
    calibrate
        `"platt"` or `"isotonic"`, which take any score; `"temperature"`, for many classes; or
        `"shift"`, from the rows' prevalence to that of `conditions`. It is fitted on the
        validation rows, or else judged out of fold. Thresholds and ranking metrics stay the
        score's own; `Analysis.calibrator` gives the probabilities of new scores.
    rule_out, rule_in
        Two thresholds, each a number or a rule. A case that does not reach the first is cleared,
        one that reaches the second is flagged, and the rest go to review: see `Analysis.band`.
        `rule_in` takes the place of `threshold` or `choose`. If a rule makes them overlap,
        `rule_out` gives way, unless that would break its bound on NPV.
    abstain_under
        With many classes, a case is kept only if its top class scores at least this. Or a rule
        that finds each model's confidence: `"error<=0.02"` or `"coverage>=0.9"`. `summarise`
        then gives the model an `abstention`; its other metrics stay those of all rows.
    by, every, reference, bands
        The slices of its summary and its report, which are saved with it: see `summarise`.
    rank_by
        `"saving"` puts the model of that name first. Its score is p × a row's cost if missed
        − (1 − p) × its cost as a false alarm, where p is the probability, after any `calibrate`.

    Returns
    -------
    An `Analysis`, with `metrics`, `plot`, `report` and `save`. `apply` decides new rows by it.

    Raises
    ------
    Problem
        If no row meets the filters, no threshold meets the rule, two thresholds cross, or the
        scores cannot be recalibrated that way. Also for a threshold, a rule or conditions on all
        of many classes, since those are about one: give `load` a `positive`.

    Examples
    --------
    >>> from limen.engine import analyse, load
    >>> dataset = load({
    ...     "split": ["valid"] * 3 + ["test"] * 3,
    ...     "label": [0, 1, 1, 0, 1, 1], "score": [0.1, 0.3, 0.8, 0.2, 0.25, 0.9],
    ... })
    >>> analysis = analyse(dataset, choose="f1")
    >>> analysis.threshold, analysis.counts.recall
    (0.3, 0.5)
    """
    if threshold is not None and choose is not None:
        raise Problem(_("Give either a threshold or a rule to choose it by, not both."))
    if isinstance(dataset, Ranking):
        lower_is_positive = lower_is_positive or dataset.sign < 0
        dataset = as_dataset(dataset)
    if not isinstance(dataset, Dataset):
        dataset = load(dataset, scores, **choices)
    elif unused := [*choices, *([] if scores is None else ["scores"])]:
        raise TypeError(f"analyse() of a dataset got an unexpected argument {unused[0]!r}")
    rule = choose if isinstance(choose, Rule | None) else Rule.parse(choose)
    assumed = {} if conditions == AS_IN_FILE else asdict(conditions)
    overrides = Overrides(
        lower_is_positive=lower_is_positive,
        threshold=threshold,
        rule=rule,
        conditions=assumed,
        where=_several(where),
        split=split,
        partial_fpr=partial_fpr,
        at_fpr=at_fpr,
        slices=_slices(by, every, reference, bands),
        calibrate=None if calibrate is None else method_named(calibrate),
        abstain_under=None if abstain_under is None else read_abstention(str(abstain_under)),
        rank_by=rank_by,
    )
    overrides = with_band(overrides, rule_out, rule_in)
    try:
        fitted = overrides.analysed(Settings.initial(dataset), dataset)
        return Analysis(fitted.evaluation, fitted.settings)
    except Question as asked:
        if asked.ambiguities[0].field != "positive":
            raise in_keywords(asked) from None
        advice = _("Give load() positive=…, or see one at its default threshold with of_label().")
        raise Problem(f"{asked} {advice}") from None


def _slices(
    by: str | Sequence[str] | None, every: str | None, reference: str | None, bands: Bands
) -> SliceSpec | None:
    named = bands if isinstance(bands, Mapping) else {} if bands is None else {"": bands}
    typed = [f"{column}={' '.join(_several(edges))}" for column, edges in named.items()]
    name = None if reference is None else str(reference)
    return SliceSpec.asked(_several(by or ()), every, name, typed)


def summarise(
    analysis: Analysis | Dataset | Ranking,
    by: str | Sequence[str] | None = None,
    bootstrap: bool = False,
    *,
    find_slices: bool = False,
    every: str | None = None,
    reference: str | None = None,
    bands: Bands = None,
) -> dict[str, Any]:
    """Every metric, interval and comparison, as plain data.

    Parameters
    ----------
    analysis
        From `analyse`; or what `load` or `evaluate` returns, at its default threshold.
    by
        A column, for the metrics of each of its values too; or two, to cross them.
    bootstrap
        Adds `roc_band` and `pr_band`, as `resample` gives them.
    find_slices
        Whether to search the other columns, and their pairs, for slices with more errors than
        chance allows. Each model then has `weak_slices`, the strongest evidence first, and
        `slice_search`, which says what was tried. A slice's `where` can be given to `analyse`.
        Each model after the first also has `regressed_slices`, where it is worse than the first.
    every
        Where `by` holds dates: "day", "week", "month", "quarter" or "year". By default, whichever
        suits their span. The slices are named like `2026-02-03`, `2026-W06`, `2026-02`, `2026-Q1`
        and `2026`.
    reference
        The slice that the others' `ratios` are taken against. By default, the largest.
    bands
        The edges at which to cut the first column of `by`, as in `[18, 65]`; or `{"age": [65]}`.

    Returns
    -------
    What `limen report --json` prints. An undefined metric is `None`. With several labels to a row,
    a model has the averages, and under `per_label` a two-class model's keys for each label.

    Raises
    ------
    Problem
        If there is no column `by`; if `every` is given and it holds no dates; or if nothing tells
        whether its dates have the day or the month first; `load` takes that as `date_order`,
        "day" or "month".

    Examples
    --------
    >>> from limen.engine import evaluate, summarise
    >>> [model] = summarise(evaluate([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9]))["models"]
    >>> model["threshold"], model["tp"], model["fp"], model["roc_auc"]
    (0.5, 1, 1, 0.75)
    """
    if isinstance(analysis, Dataset | Ranking):
        analysis = analyse(analysis)
    options = ReportOptions(_slices(by, every, reference, bands), bootstrap, find_slices)
    return Report(analysis, Results(), options).summary()
