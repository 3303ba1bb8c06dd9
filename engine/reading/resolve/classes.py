"""Which classes there are, which names mean that none was given, and which class is positive."""

from collections.abc import Collection, Sequence

from ...base import display
from ...base.arrays import Mask
from ...base.spelling import GAP_OR_CLASS, fold
from ...base.translation import _
from .. import conventions
from ..ambiguities import SKIP_BAD_ROWS, Answer, Question, question
from ..classes import ClassColumn, Classes, class_name, is_numeral, polarity
from ..options import ReadOptions
from ..schema import ModelColumns

_IGNORED = "-100"


def likely_classes(label: ClassColumn, choices: ReadOptions) -> Classes:
    """Enough to recognise columns by, before any question about the classes is asked."""
    names = [n for n in label.names if choices.keep_na or n.lower() not in GAP_OR_CLASS]
    if not _keeps_minus_100(choices) and len(set(names) - {""}) > 1:
        names = [name for name in names if name != _IGNORED]
    merged = {fold(name): name for name in names if name}
    if len(merged) == 1:
        return Classes.of((*merged.values(), _counterpart(max(names), choices.positive)))
    is_exact = len(merged) > 2 and choices.letter_case != "merge"
    return Classes.of(names if is_exact else merged.values())


def settle_gaps(
    label: ClassColumn,
    predicted: Sequence[ClassColumn],
    scored: Collection[str],
    choices: ReadOptions,
) -> frozenset[str]:
    """The names that mean "no class given". `scored` are the classes with a score column."""
    if choices.keep_na:
        return frozenset({""})
    doubtful = {n for c in (label, *predicted) for n in c.names if n.lower() in GAP_OR_CLASS}
    if doubtful and set(label.names) <= doubtful | {""}:  # leaving them out would leave no rows
        text = _("“{column}” holds only “{name}”.", column=label.column, name=min(doubtful))
        raise question(text, "label", Answer("keep_na", True))
    if doubtful and not choices.skip_bad_rows and not _are_plainly_gaps(doubtful, label, predicted):
        raise _ask_about_gap(min(doubtful))
    unscored = set(label.names) - {*scored, ""}
    marks = unscored if scored and unscored <= conventions.UNLABELLED else set()
    is_answered = marks == {_IGNORED} and choices.minus_100 == "gap"
    if marks and not choices.skip_bad_rows and not is_answered:
        raise _ask_about_gap(min(marks))
    if _IGNORED in label.names and not scored and not _keeps_minus_100(choices):
        if choices.minus_100 is None and not choices.skip_bad_rows:
            text = _(
                "-100 in “{column}” may mark rows to ignore, as in PyTorch, or be a class.",
                column=label.column,
            )
            raise question(text, Answer("minus_100", "gap"), Answer("minus_100", "class"))
        marks = {_IGNORED}
    return frozenset(doubtful | marks | {""})


def _keeps_minus_100(choices: ReadOptions) -> bool:
    return choices.keep_na or choices.minus_100 == "class"


def _are_plainly_gaps(
    names: set[str], label: ClassColumn, predicted: Sequence[ClassColumn]
) -> bool:
    others = {fold(name) for name in set(label.names) - names - {""}}
    if all(is_numeral(name) or polarity(name) is not None for name in others):
        return True
    is_binary = len(others) == 2 and not any(names & set(column.names) for column in predicted)
    if "none" in map(fold, names):  # the lowest of three grades, unless the others are opposites
        return is_binary and Classes.of(others).conventional_positive is not None
    return is_binary


def _ask_about_gap(name: str) -> Question:
    text = _("“{name}” among the classes may be a class of its own or a gap.", name=name)
    return question(text, Answer("keep_na", True), SKIP_BAD_ROWS)


def true_classes(
    label: ClassColumn, rows: Mask | None, scored: Collection[str], choices: ReadOptions
) -> set[str]:
    """The label's names on these rows, less those that only spell another differently."""
    names = set(label.present(rows))
    if names <= set(scored):  # a score column each settles that "a" and "A" are two classes
        return names
    is_yes_or_no = {fold(name) for name in names} <= conventions.YES_WORDS | conventions.NO_WORDS
    spellings: dict[str, list[str]] = {}
    for name in sorted(names):
        spellings.setdefault(str(polarity(name)) if is_yes_or_no else fold(name), []).append(name)
    clash = next((same for same in spellings.values() if len(same) > 1), None)
    if clash is None or choices.letter_case == "keep":
        return names
    is_binary = len(spellings) == 2 or all(polarity(name) is not None for name in names)
    if not is_binary and choices.letter_case is None:
        text = _(
            "“{one}” and “{other}” in “{column}” may be one class or two.",
            one=clash[0],
            other=clash[1],
            column=label.column,
        )
        raise question(text, Answer("letter_case", "merge"), Answer("letter_case", "keep"))
    tally = label.tally()
    return {max(same, key=tally.__getitem__) for same in spellings.values()}


def only_predicted(column: ClassColumn, given: set[str], true: Classes) -> set[str]:
    """Those of the names `given` in a column of predictions that are never true."""
    spelt_out = {true.place(name, by_meaning=False) for name in given}
    new = {name for name in given if true.place(name) is None}
    # Beside a 0 of its own, -1 is a third answer rather than another word for 0.
    if "-1" in given and "-1" not in true.names and {0, 1} <= spelt_out:
        new.add("-1")
    blanks = {
        "column": column.column,
        "predicted": display.listing(sorted(given), 4),
        "true": display.listing(true.names, 4),
    }
    if len(true.names) < 2 or not given:
        return new
    if _is_off_by_one(true.names, given) and len(column.codes) > 5 * len(true.names):
        text = _(
            "The predictions in “{column}” ({predicted}) are numbered unlike the labels ({true}). "
            "Give both the same names, or pick other columns.",
            **blanks,
        )
        raise question(text, "predictions", "label")
    if new == given:
        text = _(
            "The predictions in “{column}” ({predicted}) share no class with the labels ({true}). "
            "Give both the same names, or pick other columns.",
            **blanks,
        )
        raise question(text, "predictions", "label")
    return new


def third_outcome_note(column: str, names: Collection[str]) -> str:
    return _(
        "“{column}” has a third outcome ({names}). It is kept, and counts as negative where one "
        "class is judged against the rest. It can be left out instead, as an abstention.",
        column=column,
        names=display.listing(sorted(names), 4),
    )


def _is_off_by_one(true: Collection[str], predicted: Collection[str]) -> bool:
    """As when R's factor codes, from 1, meet predictions numbered from 0."""
    pairs = {frozenset(true), frozenset(predicted)}
    return pairs == {frozenset(map(str, range(first, first + len(true)))) for first in (0, 1)}


def at_least_two(names: set[str], positive: str | None) -> Classes:
    return Classes.of(names if len(names) != 1 else {*names, _counterpart(min(names), positive)})


def _counterpart(name: str, positive: str | None) -> str:
    """The other class of a file that holds only `name`."""
    if positive is not None and Classes((name,)).place(class_name(positive)) is None:
        return class_name(positive)
    pairs = (pair for pair in conventions.OPPOSITES if fold(name) in pair)
    return next((b if a == fold(name) else a for a, b in pairs), f"not {name}")


def settle_positive(
    classes: Classes, label: str | None, has_lone_score: bool, choices: ReadOptions
) -> str | None:
    """`None` where there are many classes, and every model can choose among them."""
    names, listed = classes.names, display.listing(classes.names)
    if choices.positive is not None:
        place = classes.place(class_name(choices.positive))
        if place is None:
            text = _(
                "There is no class “{name}”, only {classes}.", name=choices.positive, classes=listed
            )
            raise question(text, "positive")
        return names[place]
    if len(names) > 2 and not has_lone_score:
        return None
    if classes.conventional_positive is not None:
        return names[classes.conventional_positive]
    if len(names) == 2:
        text = _("Which class of “{label}” is positive: {classes}?", label=label, classes=listed)
        raise question(text, "positive")
    text = _(
        "Which class of “{label}” is positive: {classes}? There are {count} classes and not a "
        "score for each, so the true class may also be in another column.",
        label=label,
        classes=listed,
        count=display.count(len(names)),
    )
    raise question(text, "positive", "label")


def check_score_is_for(positive: str, classes: Classes, model: ModelColumns) -> None:
    """`prob_no` alone beside the labels yes and no would give the AUC's mirror image."""
    if model.about is None or classes.place(model.about) == classes.place(positive):
        return
    text = _(
        "“{score}” is a score for the class {about}, but the positive class is {positive}. Change "
        "the positive class, or pick this score yourself and let lower mean positive.",
        score=model.name,
        about=model.about,
        positive=positive,
    )
    raise question(text, Answer("positive", model.about), Answer("scores", (model.name,)))
