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
    """So does the name, but features have such names too."""
    NAME = 3
    """The name is a conventional one for this role."""
    REFERENCE = 4
    """Other columns refer to it."""


@dataclass(frozen=True)
class Proposal(Generic[T]):
    meaning: T
    evidence: Evidence


def strongest(proposals: Iterable[Proposal[T]]) -> list[T]:
    """The meanings with the best evidence. More than one is a doubt."""
    proposals = list(proposals)
    best = max((one.evidence for one in proposals), default=None)
    return list(dict.fromkeys(one.meaning for one in proposals if one.evidence == best))
