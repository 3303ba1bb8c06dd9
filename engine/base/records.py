"""Dataclasses that are quick to define.

A frozen dataclass compiles up to six methods as its module loads, which would double the time that
Limen's modules take. These compile only `__init__` and share the rest, and it is mypy that keeps
them from being changed. The library's documented classes are frozen dataclasses.
"""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def record(cls: type[T]) -> type[T]:
    """Equal only to itself, as suits one that holds arrays."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # or one is written, slowly, from the signature
    made: Any = dataclass(cls, repr=False, eq=False)
    made.__repr__ = _described
    return cls


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def value_record(cls: type[T]) -> type[T]:
    """Equal to another of its class with equal fields."""
    made: Any = record(cls)
    compared = attrgetter("__class__", *(one.name for one in fields(made)))
    hashed = attrgetter("__class__", *(one.name for one in fields(made) if one.hash is not False))
    made.__eq__ = lambda self, other: (
        compared(self) == compared(other) if type(other) is type(self) else NotImplemented
    )
    made.__hash__ = lambda self: hash(hashed(self))
    return cls


def _described(self: Any) -> str:
    shown = (f"{one.name}={getattr(self, one.name)!r}" for one in fields(self) if one.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"
