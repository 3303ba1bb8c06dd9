"""The strength of a detector's reasons."""

from enum import IntEnum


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
