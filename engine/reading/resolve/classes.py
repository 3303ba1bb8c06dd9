"""The steps that find the classes, the names that mean a missing class, and the positive class."""

from collections.abc import Collection
from functools import reduce

import numpy as np

from ...base import display
from ...base.arrays import Mask
from ...base.errors import Problem
from ...base.spelling import GAP_OR_CLASS, fold
from ...base.translation import _
from .. import classes, conventions
from ..ambiguities import SKIP_BAD_ROWS, Answer, question
from ..classes import (
    ClassColumn,
    Classes,
    class_name,
    is_numeral,
    merged_classes,
    polarity,
    shortest,
)
from ..options import ReadOptions
from ..schema import ModelColumns
from .draft import Draft
from .predictions import with_meanings

_IGNORED = "-100"
_MOST_OFFERED = 4


def likely_classes(label: ClassColumn, options: ReadOptions) -> Classes:
    """Return a first guess at the classes, to recognise columns by before any question is asked."""
    names = set(label.names) - _excluded(label, options) - {""}
    if not options.keep_na:
        ignored = _IGNORED if options.minus_100 != "class" and len(names) > 1 else None
        names = {name for name in names if name.lower() not in GAP_OR_CLASS and name != ignored}
    merged = {fold(name): name for name in sorted(names)}
    if len(merged) == 1:
        return Classes.of((max(names), _other_class(max(names), options.positive)))
    is_exact = len(merged) > 2 and options.letter_case != "merge"
    return Classes.of(names if is_exact else merged.values())


def _excluded(label: ClassColumn, options: ReadOptions) -> frozenset[str]:
    unwanted = {fold(class_name(name)) for name in options.exclude}
    return frozenset(name for name in label.names if fold(name) in unwanted)


def find_classes(draft: Draft) -> None:
    """Take the classes: the true ones, and any others that are scored or predicted."""
    parsed, models, options = draft.parsed, draft.schema.models, draft.options
    scored = {name for m in models for name in (m.block.values if m.block else m.by_class)}
    label = parsed.classes(draft.schema.label) if draft.schema.label else None
    draft.update(gaps=frozenset({""}), excluded=_excluded(label, options) if label else frozenset())
    if label and options.exclude and not (draft.schema.excluded or draft.main_schema):
        absent = display.listing(options.exclude)
        draft.add_note(_("No row's true class is {classes}, so none is excluded.", classes=absent))
    if label and not options.keep_na:
        draft.update(gaps=_gaps(draft, label, scored))
    usable = _usable_rows(draft)
    labelled = usable
    if label and (is_blank := label.rows_of(draft.schema.gaps)).any():
        labelled = ~is_blank if usable is None else usable & ~is_blank
    true = draft.among_known(_true_classes(label, labelled, scored, options) if label else set())
    names, resolved = set(true.names), []
    for model in models:
        if not model.scores or (model.is_confidence and len(draft.classes.names) > 2):
            model = with_meanings(draft, model, usable, true)
            names |= {name for name, meaning in model.meanings.items() if name == meaning}
        resolved.append(model)
    names |= {name for name in scored if true.find(name, bool(draft.main_schema)) is None}
    if not names and not draft.main_schema:  # scores alone, whose rows are yet to be labelled
        names = {options.positive or "1"}
    if len(names) == 1:
        names.add(_other_class(min(names), options.positive))
    draft.update(models=tuple(resolved), classes=Classes.of(names).names)


def _usable_rows(draft: Draft) -> Mask | None:
    """Return the rows with a label, a weight and some model's answer; `None` for all."""
    parsed, schema = draft.parsed, draft.schema

    def unanswered(model: ModelColumns) -> Mask:
        if model.block:
            return model.block.blank
        if model.prediction and not model.scores:
            return parsed.classes(model.prediction).rows_of(schema.gaps)
        return reduce(np.logical_or, (np.isnan(parsed.numbers(c)) for c in model.scores))

    combine = np.logical_or if draft.options.shared_rows else np.logical_and
    unusable = reduce(combine, map(unanswered, schema.models))
    if schema.label:
        are_judged = draft.options.may_lack_labels or draft.options.unlabelled == "estimate"
        left_out = schema.excluded if are_judged else schema.unlabelled
        unusable = unusable | parsed.classes(schema.label).rows_of(left_out)
    if schema.weight:
        unusable = unusable | parsed.unusable_weights(schema.weight)
    if unusable.all():
        text = _(
            "{name} has no rows left to use: none has both a label and a usable score.",
            name=draft.table.name,
        )
        raise Problem(text)
    return ~unusable if unusable.any() else None


def _gaps(draft: Draft, label: ClassColumn, scored: set[str]) -> frozenset[str]:
    """Return the names that mean "no class given". `scored` are the classes with a score."""
    options, true = draft.options, set(label.names) - draft.schema.excluded - {""}
    columns = (m.prediction for m in draft.schema.models if m.prediction)
    predicted = {name for column in columns for name in draft.parsed.classes(column).names}
    words = {name for name in true | predicted if name.lower() in GAP_OR_CLASS}
    marks = true - scored if scored and true - scored <= conventions.UNLABELLED else set()
    answers = [Answer("keep_na", True), SKIP_BAD_ROWS]
    if _IGNORED in true and not scored and options.minus_100 != "class":  # as in PyTorch
        marks, answers = {_IGNORED}, [Answer("minus_100", "gap"), Answer("minus_100", "class")]
    doubtful = marks - {_IGNORED} if options.minus_100 == "gap" else marks
    if words and not doubtful and not _are_plainly_gaps(words, true - words, predicted):
        doubtful, answers = words, [Answer("keep_na", True), SKIP_BAD_ROWS]
    if words and true <= words:  # leaving them out would leave no rows
        text = _("“{column}” holds only “{name}”.", column=label.column, name=min(words))
        raise question(text, "label", Answer("keep_na", True))
    if doubtful and not options.skip_bad_rows:
        name = min(doubtful)
        text = _("“{name}” among the classes may be a class of its own or a gap.", name=name)
        raise question(text, *answers)
    return frozenset(words | marks | {""})


def _are_plainly_gaps(words: set[str], true: set[str], predicted: set[str]) -> bool:
    others = Classes.of(map(fold, true))
    if all(is_numeral(name) or polarity(name) is not None for name in others.names):
        return True
    # "None" is the lowest of three grades, unless the others are opposites.
    is_grade = "none" in map(fold, words) and others.conventional_positive is None
    return len(others.names) == 2 and not (words & predicted or is_grade)


def _true_classes(
    label: ClassColumn, rows: Mask | None, scored: Collection[str], options: ReadOptions
) -> set[str]:
    """The label's names on these rows, less those that only spell another differently."""
    names = set(label.present(rows))
    if options.letter_case == "merge":
        names = set(map(shortest, names))
    if names <= set(scored):  # a score column each settles that "a" and "A" are two classes
        return names
    is_yes_or_no = {fold(name) for name in names} <= conventions.YES_WORDS | conventions.NO_WORDS
    spellings: dict[str, list[str]] = {}
    for name in sorted(names):
        spellings.setdefault(str(polarity(name)) if is_yes_or_no else fold(name), []).append(name)
    clash = next((same for same in spellings.values() if len(same) > 1), None)
    if clash is None or options.letter_case == "keep":
        return names
    is_binary = len(spellings) == 2 or all(polarity(name) is not None for name in names)
    if not is_binary and options.letter_case is None:
        text = _(
            "“{one}” and “{other}” in “{column}” may be one class or two.",
            one=clash[0],
            other=clash[1],
            column=label.column,
        )
        raise question(text, Answer("letter_case", "merge"), Answer("letter_case", "keep"))
    tally = label.tally()
    return {max(same, key=tally.__getitem__) for same in spellings.values()}


def _other_class(name: str, positive: str | None) -> str:
    """The other class of a file that holds only `name`."""
    if positive is not None and Classes((name,)).find(class_name(positive)) is None:
        return class_name(positive)
    pairs = (pair for pair in conventions.OPPOSITES if fold(name) in pair)
    return next((b if a == fold(name) else a for a, b in pairs), f"not {name}")


def check_merged(draft: Draft) -> None:
    """Refuse to merge classes that are not there, or that a model tells apart."""
    merged, schema = merged_classes(draft.options.merge), draft.schema
    if not (merged and schema.label):
        return
    if not all(model.score and not model.is_confidence for model in schema.models):
        raise Problem(_("Classes can be merged only where each model is a single score."))
    written = ClassColumn.of(draft.table.cells[schema.label], "label").names
    if (absent := [name for name in merged if name not in written]) and not draft.main_schema:
        listed = display.listing(Classes.of(written).names)
        raise Problem(
            _("There is no class “{name}”, only {classes}.", name=absent[0], classes=listed)
        )


def check_undecided(draft: Draft) -> None:
    """Ask about a true class such as "indeterminate", which would count among the negatives."""
    schema, options = draft.schema, draft.options
    is_one_against_rest = options.positive or any(model.score for model in schema.models)
    if not schema.label or options.abstentions == "keep" or not is_one_against_rest:
        return
    true = set(draft.parsed.classes(schema.label).names) & set(schema.classes) - schema.excluded
    outputs = {name for m in schema.models for name in (*m.by_class, *m.meanings.values())}
    decided = set(map(fold, (*outputs, class_name(options.positive))))
    undecided = [name for name in classes.undecided_among(true) if fold(name) not in decided]
    if undecided and not any(model.block for model in schema.models):
        text = _(
            "The rows whose true class is {classes} may be neither positive nor negative. Leave "
            "them out, or keep them as negatives.",
            classes=display.listing(undecided),
        )
        excluded = (*options.exclude, *undecided)
        raise question(text, Answer("exclude", excluded), Answer("abstentions", "keep"))


def find_positive(draft: Draft) -> None:
    """Take the positive class, which many classes need only beside a lone score."""
    schema, merged = draft.schema, merged_classes(draft.options.merge)
    requested = draft.options.positive or next(iter(merged), None)
    requested = merged.get(class_name(requested), requested)
    names, index = schema.classes, draft.classes.conventional_positive
    listed = display.listing(names)
    if requested is not None and (index := draft.classes.find(class_name(requested))) is None:
        text = _("There is no class “{name}”, only {classes}.", name=requested, classes=listed)
        raise question(text, "positive")
    about = {model.about for model in schema.models if model.score and not model.is_confidence}
    name = next(iter(about)) if index is None and len(about) == 1 and len(names) == 2 else None
    # A `score_1` beside classes 1 and 2 may as well be the first model's.
    if name and (not is_numeral(name) or any(model.prediction for model in schema.models)):
        index = draft.classes.index(name)
    if index is not None:
        draft.update(positive=names[index])
    elif len(names) == 2 or about:
        text = _(
            "Which class of “{label}” is positive: {classes}?", label=schema.label, classes=listed
        )
        answers = [Answer("positive", name) for name in names if len(names) <= _MOST_OFFERED]
        raise question(text, *(answers or [Answer("positive")]), *["label"] * (len(names) > 2))
