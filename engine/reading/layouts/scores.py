"""Which columns could hold a model's output, among ids, features and bookkeeping."""

import re
from collections.abc import Iterator, Sequence

from .. import conventions
from ..classes import Classes, is_numeral, polarity
from ..conventions import (
    BOOKKEEPING,
    MODEL_INITIALS,
    MODEL_WORDS,
    SCORE_WORDS,
    is_prediction_name,
    is_score_name,
    tokens,
)
from ..options import ReadOptions
from ..profile import Profile
from ..schema import ModelColumns
from ..table import Table
from .class_scores import Family, check_not_top_two, class_in_name, find_families
from .labels import is_label_name
from .one_hot import one_hot_among
from .proposal import Evidence, Proposal


def as_given(
    columns: Sequence[Profile], classes: Classes, options: ReadOptions
) -> list[ModelColumns]:
    """Return the models in the columns that the user named as scores, in that order."""
    families = find_families(columns, classes, options)
    owner = {member.name: family for family in families for member in family.members.values()}
    models = (
        _family_model(owner[c.name]) if c.name in owner else ModelColumns(c.name, c.name)
        for c in columns
    )
    return list({model.scores: model for model in models}.values())


def propose_class_scores(
    columns: Sequence[Profile], classes: Classes, options: ReadOptions
) -> Iterator[Proposal[ModelColumns]]:
    """Propose the sets of columns that hold a score for each class."""
    numeric = _numeric(columns)
    has_plain_score = any(column.is_fractional and column.is_plain for column in numeric)
    # One-hot features and labels add up to 1 just as probabilities do.
    families = [
        family
        for family in find_families(numeric, classes, options, bool(sure_scores(numeric, classes)))
        if any(member.is_fractional for member in family.members.values())
        or (family.is_named_as_scores and not has_plain_score)
    ]
    if not options.class_order and any(column.lists_classes for column in columns):
        check_not_top_two(families, classes)
    not_raw = [f for f in families if not conventions.tokens(f.stem) & conventions.RAW_WORDS]
    for family in not_raw or families:
        evidence = Evidence.NAME if family.is_named_as_scores else Evidence.HINT
        if family.may_be_features and not family.is_list:
            evidence = Evidence.VALUES
        yield Proposal(_family_model(family), evidence)


def sure_scores(columns: Sequence[Profile], classes: Classes) -> list[str]:
    """Return the columns that are surely a model's score, not a confidence in another's class."""
    return [
        column.name
        for column in columns
        if column.is_fractional and _is_surely_a_score(column) and is_score_name(column.name)
        if len(classes.names) == 2 and not column.is_upper_half
        if column.key not in conventions.CONFIDENCE_NAMES - {"prediction"}
    ]


def is_everyday(column: Profile) -> bool:
    """Whether its only claim to be a score is a word that features have too: `merchant_risk`."""
    words = conventions.tokens(column.name) & (conventions.OUTPUT_WORDS | {"model", "modelo"})
    return bool(words) and words <= conventions.EVERYDAY_WORDS


def propose_lone_scores(
    columns: Sequence[Profile], classes: Classes
) -> Iterator[Proposal[ModelColumns]]:
    for column in _numeric(columns):
        model = ModelColumns(column.name, column.name, about=class_in_name(column.name, classes))
        if _is_named_as_score(column, classes):
            yield Proposal(model, Evidence.NAME if _is_surely_a_score(column) else Evidence.HINT)
        elif not column.is_index and column.key not in conventions.BOOKKEEPING:
            yield Proposal(model, Evidence.VALUES)


def find_predictions(
    columns: Sequence[Profile], classes: Classes, table: Table, label: str | None
) -> list[str]:
    """Return the hard predictions: named so, or the spare `label` of PyCaret or Hugging Face."""

    def is_prediction(column: Profile) -> bool:
        is_named = (
            is_prediction_name(column.name)
            or is_label_name(column.name, table)
            or table.renamed.get(label or "") == column.name
        )
        is_score = column.is_numeric and conventions.tokens(column.name) & SCORE_WORDS
        return is_named and not is_score and column.is_drawn_from(classes)

    hard = [column for column in columns if is_prediction(column)]
    if any(is_prediction_name(column.name) for column in hard):  # so a `Class` is a feature
        hard = [c for c in hard if c.key == "label" or not is_label_name(c.name, table)]
    spread = one_hot_among(hard)
    return [column.name for column in hard if column.name not in spread]


def _numeric(columns: Sequence[Profile]) -> list[Profile]:
    return [
        column
        for column in columns
        if column.is_numeric or (not column.classes and is_score_name(column.name))
        if not conventions.is_index_name(column.name)
    ]


def _is_named_as_score(column: Profile, classes: Classes) -> bool:
    if is_score_name(column.name):
        return True
    if is_prediction_name(column.name):
        return column.is_fractional or len(column.classes) > len(classes.names)
    if column.key in conventions.MODEL_INITIALS:
        return column.is_share and len(set(column.present)) > 1
    return column.is_share and classes.find(column.name, by_meaning=False) is not None


def _is_surely_a_score(column: Profile) -> bool:
    """Whether it rules out other columns as scores, as `prob` does and `profit_margin` does not."""
    output_words = conventions.tokens(column.name) & (SCORE_WORDS | conventions.PREDICTION_WORDS)
    if column.is_plain:
        return bool(output_words)
    return column.is_share and (
        bool(output_words - conventions.EVERYDAY_WORDS) or not is_score_name(column.name)
    )


def _family_model(family: Family) -> ModelColumns:
    columns = {name: column.name for name, column in family.members.items()}
    return ModelColumns(family.name, by_class=columns, is_by_position=family.is_by_position)


def propose_votes(columns: Sequence[Profile], classes: Classes) -> Iterator[Proposal[str]]:
    """Propose columns of classes as predictions, if one is named for a model, such as `svm`."""
    holding = [column for column in columns if _holds_classes(column, classes)]
    named = [column for column in holding if _is_named_for_a_model(column)]
    if not named:
        return
    series = {_series(column.name) for column in named} - {None}
    # A feature is often 0 or 1, or yes or no, but seldom cat or dog.
    are_distinctive = all(polarity(name) is None and not is_numeral(name) for name in classes.names)
    for column in holding:
        if column in named:
            yield Proposal(column.name, Evidence.NAME)
        elif are_distinctive or _series(column.name) in series:
            yield Proposal(column.name, Evidence.HINT)
        elif len(column.classes) == len(classes.names) > 2:
            yield Proposal(column.name, Evidence.VALUES)


def _holds_classes(column: Profile, classes: Classes) -> bool:
    if column.is_index or column.key in BOOKKEEPING or tokens(column.name) & SCORE_WORDS:
        return False
    if not column.is_numeric:
        return column.is_classlike and column.is_drawn_from(classes)
    unknown = [name for name in column.classes if classes.find(name) is None]
    # Among many classes one may never be true; beside two, a third number makes a count of votes.
    return bool(column.classes) and len(unknown) <= len(classes.names) // 3


def _is_named_for_a_model(column: Profile) -> bool:
    is_numbered = re.match(r"(?i)(model|modelo|clf|classifier)[\W_]?([0-9]+|[a-z])$", column.name)
    return bool(tokens(column.name) & MODEL_WORDS or column.key in MODEL_INITIALS or is_numbered)


def _series(name: str) -> str | None:
    """The `m` of `M1_SVM` and of `M2`."""
    match = re.match(r"([^\W\d_]+)[\W_]?[0-9]", name)
    return match[1].casefold() if match else None
