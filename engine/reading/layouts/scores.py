"""Which columns hold a model's scores, among ids, features and bookkeeping."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...base import display
from ...base.errors import Question
from .. import conventions
from ..choices import Choices
from ..classes import Classes
from ..conventions import MODEL_WORDS, SCORE_WORDS, is_prediction_name, is_score_name
from ..profile import Profile
from .class_scores import Family, check_not_top_two, class_in_name, find_families


@dataclass(frozen=True)
class Source:
    """Where one model's output is: one score, a score for each class, or a hard prediction."""

    name: str
    score: str | None = None
    by_class: Mapping[str, str] = field(default_factory=dict)
    prediction: str | None = None
    """Beside scores, the prediction that was saved with them."""
    about: str | None = None
    """The class that a lone score's name says it is for."""
    is_by_position: bool = False

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.score,) if self.score else tuple(self.by_class.values())


def given_sources(columns: Sequence[Profile], classes: Classes, choices: Choices) -> list[Source]:
    families = find_families(columns, classes, choices)
    owner = {m.name: family for family in families for m in family.members.values()}
    sources = [
        _of_family(owner[c.name]) if c.name in owner else Source(c.name, c.name) for c in columns
    ]
    return list({source.columns: source for source in sources}.values())


def found_sources(
    free: Sequence[Profile], classes: Classes, choices: Choices, has_hard: bool
) -> list[Source] | None:
    """Empty if the hard predictions are all there is; `None` if nothing could be a score."""
    numeric = [c for c in free if c.is_numeric or (not c.classes and is_score_name(c.name))]
    numeric = [c for c in numeric if not conventions.is_index_name(c.name)]
    families = _of_models(find_families(numeric, classes, choices), numeric)
    if not families:
        return _lone_sources(free, numeric, classes, has_hard)
    if not choices.class_order and any(column.lists_classes for column in free):
        check_not_top_two(families, classes)
    taken = {member.name for family in families for member in family.members.values()}
    cooked = [f for f in families if not conventions.tokens(f.stem) & conventions.RAW_WORDS]
    sources = [_of_family(family) for family in cooked or families]
    # A "confidence" beside them is theirs, but an "svm_score" is another model's.
    rivals = [c for c in numeric if c.is_fractional and conventions.tokens(c.name) & MODEL_WORDS]
    if not any(family.is_named_as_scores for family in families):  # they may be the features
        rivals += [c for c in numeric if c.is_plain and c.is_share and not c.is_upper_half]
    if len(classes.names) == 2:
        sources += [_lone(c.name, classes) for c in dict.fromkeys(rivals) if c.name not in taken]
    places = {column.name: at for at, column in enumerate(free)}
    return sorted(sources, key=lambda source: places[source.columns[0]])


def _of_models(families: Sequence[Family], numeric: Sequence[Profile]) -> list[Family]:
    """Without one-hot features and labels, which add up to 1 just as probabilities do."""
    has_plain_score = any(column.is_fractional and column.is_plain for column in numeric)
    return [
        family
        for family in families
        if any(member.is_fractional for member in family.members.values())
        or (family.is_named_as_scores and not has_plain_score)
    ]


def _lone_sources(
    free: Sequence[Profile], numeric: Sequence[Profile], classes: Classes, has_hard: bool
) -> list[Source] | None:
    named = [c for c in numeric if _is_named_as_score(c, classes)]
    # An age or a credit_score beside the model's own column is a feature, not a rival.
    named = [c for c in named if c.is_fractional] or [
        c for c in named if c.is_plain or not has_hard
    ]
    named.sort(key=lambda c: not c.is_plain)
    rest = [c for c in numeric if not c.is_index and c.key not in conventions.BOOKKEEPING]
    if not any(map(_is_surely_the_score, named)) and any(c.is_share for c in {*rest} - {*named}):
        named = []
    if not named and has_hard and not any(column.is_share for column in rest):
        return []
    if named or (len(rest) == 1 and not has_hard and not rest[0].is_drawn_from(classes)):
        return [_lone(column.name, classes) for column in named or rest]
    if rest:
        raise ask_for_scores(
            f"The score could be in any of {display.listing(c.name for c in rest)}."
        )
    # Let the reading of its cells say what is wrong with them.
    return next(([Source(c.name, c.name)] for c in free if is_score_name(c.name)), None)


def ask_for_scores(doubt: str) -> Question:
    mend = "Name each model's column with --score, or its hard predictions with --prediction."
    return Question("scores", doubt, mend)


def _is_named_as_score(column: Profile, classes: Classes) -> bool:
    if is_score_name(column.name):
        return True
    if is_prediction_name(column.name):
        return column.is_fractional or len(column.classes) > len(classes.names)
    if column.key in conventions.MODEL_INITIALS:
        return column.is_share and len(set(column.present)) > 1
    return column.is_share and classes.place(column.name, by_meaning=False) is not None


def _is_surely_the_score(column: Profile) -> bool:
    """Beside `prob`, other shares are features. Beside `svm` or `profit_margin`, who knows."""
    telling = conventions.tokens(column.name) & (SCORE_WORDS | conventions.PREDICTION_WORDS)
    if column.is_plain:
        return bool(telling)
    return column.is_share and (
        bool(telling - conventions.EVERYDAY_WORDS) or not is_score_name(column.name)
    )


def _of_family(family: Family) -> Source:
    columns = {name: column.name for name, column in family.members.items()}
    return Source(family.name, by_class=columns, is_by_position=family.is_by_position)


def _lone(name: str, classes: Classes) -> Source:
    return Source(name, name, about=class_in_name(name, classes))
