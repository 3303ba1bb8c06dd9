"""The steps that pick the models' columns, and pair each score with its saved prediction."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...base import display
from ...base.translation import _
from ...dataset.dataset import Omission
from .. import limits
from ..ambiguities import Answer, Question, question
from ..classes import Classes, is_numeral
from ..conventions import MODEL_WORDS, is_output_name, is_score_name, tokens
from ..layouts import scores
from ..layouts.labels import is_label_name
from ..layouts.proposal import Evidence, Proposal
from ..options import ReadOptions
from ..parsed import ParsedTable
from ..profile import Profile
from ..schema import ModelColumns
from . import bad_rows
from .draft import Draft
from .truth import have_same_classes

Proposals = Sequence[Proposal[ModelColumns]]


def find_models(draft: Draft) -> None:
    parsed, options, classes, free = draft.parsed, draft.options, draft.classes, _candidates(draft)
    hard = list(options.predictions)
    if not hard and not options.are_separate_models:
        hard = scores.find_predictions(free, classes, parsed.table, draft.schema.label)
    if options.scores:
        models = scores.as_given([parsed.profiles[c] for c in options.scores], classes, options)
    elif options.predictions:
        models = []
    else:
        # Beside hard predictions, the decision that Limen exports with them is no score.
        decided = [c.name for c in free if c.key == "decision" and c.is_drawn_from(classes)]
        hard += _named_predictions([c for c in free if c.name not in (*hard, *decided)], classes)
        taken = (*hard, *decided) if hard else ()
        free = [column for column in free if column.name not in taken]
        models = _pick_scores(free, classes, options, has_hard=bool(hard))
    if hard and not options.are_separate_models:
        models = [
            replace(model, prediction=_paired_prediction(model, models, hard, parsed, options))
            for model in models
        ]
    if not models or options.predictions:
        paired = {model.prediction for model in models}
        models += [ModelColumns(name, prediction=name) for name in hard if name not in paired]
    if not models:
        columns = display.listing(parsed.table.columns)
        raise _ask_for_scores(_("None of {columns} looks like a score.", columns=columns))
    limits.check_models(len(models))
    used = {model.prediction for model in models}
    others = tuple(name for name in hard if name not in used)
    draft.update(models=tuple(models), other_predictions=others)


def read_scores(draft: Draft) -> None:
    columns = [column for model in draft.schema.models for column in model.scores]
    bad: list[Omission] = []
    for done, column in enumerate(columns):
        draft.progress(_("Reading the scores"), done / len(columns))
        bad += bad_rows.text_among_scores(draft.parsed, column)
    if bad and all(np.isnan(draft.parsed.numbers(c)).all() for c in columns):
        raise Question(bad_rows.ask_to_skip(bad[0], draft.table, "scores", "predictions"))
    draft.ask_to_skip(bad[:3])  # one bad line has text in each of a thousand classes' scores


def _candidates(draft: Draft) -> list[Profile]:
    """Return the columns that could hold a model's output."""
    taken = {*draft.table.joined, draft.options.id}
    free = [column for column in draft.free_columns() if column.name not in taken]
    rest = [column for column in free if not _repeats_label(draft, column)]
    return rest if any(is_output_name(column.name) for column in rest) else free


def _repeats_label(draft: Draft, column: Profile) -> bool:
    """Whether it is the truth once more, and so no prediction."""
    label = draft.schema.label
    if label is None or not is_label_name(column.name, draft.table):
        return False
    return have_same_classes(draft.parsed, label, column.name)


def _named_predictions(free: Sequence[Profile], classes: Classes) -> list[str]:
    """The hard predictions under models' names, unless there are scores to judge."""
    if any(c.is_fractional and is_score_name(c.name) and not scores.is_everyday(c) for c in free):
        return []
    votes = list(scores.propose_votes(free, classes))
    sure = tuple(vote.meaning for vote in votes if vote.evidence > Evidence.VALUES)
    if len(sure) < len(votes):
        columns = tuple(vote.meaning for vote in votes)
        text = _("The predictions could be in any of {columns}.", columns=display.listing(columns))
        raise question(text, Answer("predictions", columns), Answer("predictions", sure))
    return list(sure)


def _pick_scores(
    free: Sequence[Profile], classes: Classes, options: ReadOptions, has_hard: bool
) -> list[ModelColumns]:
    profiles = {column.name: column for column in free}
    families = list(scores.propose_class_scores(free, classes, options))
    lone = list(scores.propose_lone_scores(free, classes))
    if not families:
        return _pick_lone_scores(lone, profiles, classes, has_hard)
    for family in families:
        _check_not_features(family, free, classes, options)
    models = [family.meaning for family in families]
    if len(classes.names) == 2:
        models += _rivals_of_families(lone, families, profiles)
    return sorted(models, key=lambda model: list(profiles).index(model.scores[0]))


def _check_not_features(
    family: Proposal[ModelColumns], free: Sequence[Profile], classes: Classes, options: ReadOptions
) -> None:
    """Ask about columns that may be shares of a whole, which add up to 1 as probabilities do."""
    model = family.meaning
    if family.evidence > Evidence.VALUES or options.class_order:
        return
    others = [name for name in scores.sure_scores(free, classes) if name not in model.scores]
    is_exact = not model.is_by_position and set(model.by_class) == set(classes.names)
    if is_exact and not (others and all(map(is_numeral, classes.names))):
        return
    text = _(
        "{columns} add up as the probabilities of the classes would, but may be features.",
        columns=display.listing(model.scores),
    )
    answers = [Answer("scores", tuple(others))] if others else []
    raise question(text, *answers, Answer("scores", (*others, *model.scores)), "predictions")


def _rivals_of_families(
    lone: Proposals, families: Proposals, profiles: dict[str, Profile]
) -> list[ModelColumns]:
    """Return the lone scores that rival per-class ones: an `svm_score`, not a `confidence`."""
    taken = {column for family in families for column in family.meaning.scores}
    may_be_features = all(family.evidence < Evidence.NAME for family in families)

    def is_rival(column: Profile) -> bool:
        if column.is_fractional and tokens(column.name) & MODEL_WORDS:
            return True
        return may_be_features and column.is_plain and column.is_share and not column.is_upper_half

    models = (proposal.meaning for proposal in lone)
    return [model for model in models if model.name not in taken and is_rival(profiles[model.name])]


def _pick_lone_scores(
    lone: Proposals, profiles: dict[str, Profile], classes: Classes, has_hard: bool
) -> list[ModelColumns]:
    """Return the models with one score: none if there are only hard predictions, or nothing."""
    by_name = {proposal.meaning.name: proposal for proposal in lone}
    columns = [profiles[name] for name in by_name]
    named = [column for column in columns if by_name[column.name].evidence > Evidence.VALUES]
    # An age or a credit_score beside the model's own column is a feature, not a rival.
    fractional = [column for column in named if column.is_fractional]
    named = fractional or [column for column in named if column.is_plain or not has_hard]
    sure = [column for column in named if by_name[column.name].evidence == Evidence.NAME]
    if not all(map(scores.is_everyday, sure)):
        named = [column for column in named if column.is_plain or not scores.is_everyday(column)]
    named.sort(key=lambda column: not column.is_plain)
    has_other_shares = any(column.is_share for column in columns if column not in named)
    if named and (any(column in sure for column in named) or not has_other_shares):
        return [by_name[column.name].meaning for column in named]
    if has_hard and not any(column.is_share for column in columns):
        return []
    if len(lone) == 1 and not has_hard and not columns[0].is_drawn_from(classes):
        return [lone[0].meaning]
    if lone:
        text = _("The score could be in any of {columns}.", columns=display.listing(by_name))
        raise _ask_for_scores(text)
    # Let the reading of its cells say what is wrong with them.
    return [ModelColumns(name, name) for name in profiles if is_score_name(name)][:1]


def _paired_prediction(
    model: ModelColumns,
    models: Sequence[ModelColumns],
    hard: Sequence[str],
    parsed: ParsedTable,
    options: ReadOptions,
) -> str | None:
    """Return a model's saved prediction. A confidence must find its own among several."""
    if len(models) == len(hard) == 1:
        return hard[0]
    if model.score is None:
        return None
    is_requested = options.score_of == "predicted" and len(models) == 1
    if not is_requested and not parsed.profiles[model.score].is_upper_half:
        return None
    nearest = nearest_names(model.score, hard)
    if len({parsed.profiles[name].first_seen for name in nearest}) > 1:
        text = _(
            "“{score}” may be the confidence in any of {columns}.",
            score=model.score,
            columns=display.listing(nearest),
        )
        raise question(text, "predictions")
    return nearest[0]


def nearest_names(name: str, others: Sequence[str]) -> list[str]:
    """Return those of `others` that share the most words with `name`."""
    shared_words = {other: len(_name_parts(other) & _name_parts(name)) for other in others}
    return [other for other in others if shared_words[other] == max(shared_words.values())]


def _name_parts(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+|[0-9]+", name.lower()))


def _ask_for_scores(text: str) -> Question:
    return question(text, "scores", "predictions")
