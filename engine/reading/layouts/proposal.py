"""What a detector returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Generic, TypeVar

T = TypeVar("T")


class Evidence(IntEnum):
    """Why a detector believes what it proposes, from the weakest reason to the strongest."""

    VALUES = 1
    """The values would fit, and the name says nothing."""
    HINT = 2
    """The name fits too, but features have such names as well."""
    NAME = 3
    """The name is a conventional one for this role."""
    EXPLICIT = 4
    """The name can mean nothing else, as `y_true` cannot and `label` can."""
    REFERENCE = 5
    """The names of other columns refer to it."""


@dataclass(frozen=True)
class Proposal(Generic[T]):
    meaning: T
    evidence: Evidence


def strongest(proposals: Iterable[Proposal[T]]) -> list[T]:
    """Return the meanings with the best evidence. More than one is an ambiguity."""
    proposals = list(proposals)
    best = max((proposal.evidence for proposal in proposals), default=None)
    meanings = (proposal.meaning for proposal in proposals if proposal.evidence == best)
    return list(dict.fromkeys(meanings))
