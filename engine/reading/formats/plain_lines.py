"""Whether each line of some text is one whole row, found without parsing a cell.

Polars does not look past the last column that it is asked for, so it cannot tell. Here each kind
of character is a row of bits, one for each byte, and 64 are looked at in one step.
"""

import re

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Ints
from .. import limits
from ..conventions import COMMENT_MARKS

Bits = NDArray[np.uint64]

_CACHED_BYTES = 1 << 20
_COMMENT = re.compile(rb'\n[\s"]*+(?:%s)' % b"|".join(re.escape(m.encode()) for m in COMMENT_MARKS))
_COMMENT_STARTS = [mark.encode()[:1] for mark in COMMENT_MARKS]


def plain_line_ends(block: bytes, separator: str, width: int) -> Ints | None:
    """Return the offset after each line; `None` for a comment, or a line not `width` wide."""
    if not block.endswith(b"\n"):
        block += b"\n"
    if any(start in block for start in _COMMENT_STARTS) and _COMMENT.search(b"\n" + block):
        return None
    has_quotes = b'"' in block
    breaks, separators, *others = _bits(block, "\n" + separator + ('"\r' if has_quotes else ""))
    if has_quotes:
        quotes, returns = others
        quoted = _between(quotes)
        edges = breaks | separators | quotes
        opens_late = quotes & quoted & ~_after(edges)
        closes_early = _after(quotes & ~quoted) & ~(edges | returns)
        closes_early[0] &= ~np.uint64(1)
        if (opens_late | closes_early | (breaks & quoted)).any():
            return None
        separators &= ~quoted
    ends = _set_offsets(breaks)
    is_whole = np.diff(_count_before(separators, ends), prepend=0) == width - 1
    if not is_whole.all() or np.diff(ends, prepend=0).max() > limits.MOST_CELL_CHARACTERS:
        return None
    return (ends + 1).astype(np.uint32)


def _bits(block: bytes, characters: str) -> Bits:
    """Return a row of bits for each character, set at the bytes that equal it."""
    codes = np.frombuffer(block, np.uint8)
    bits = np.zeros((len(characters), (len(codes) // 64 + 1) * 8), np.uint8)
    for start in range(0, len(codes), _CACHED_BYTES):
        part = codes[start : start + _CACHED_BYTES]
        for row, character in zip(bits, characters, strict=True):
            packed = np.packbits(part == ord(character), bitorder="little")
            row[start // 8 : start // 8 + len(packed)] = packed
    return bits.view("<u8")


def _after(bits: Bits) -> Bits:
    """Mark the byte after each marked one, and the very first."""
    moved = bits << np.uint64(1)
    moved[1:] |= bits[:-1] >> np.uint64(63)
    moved[0] |= np.uint64(1)
    return moved


def _between(quotes: Bits) -> Bits:
    """Mark the bytes from each odd quote up to the next."""
    inside = quotes.copy()
    for shift in (1, 2, 4, 8, 16, 32):
        inside ^= inside << np.uint64(shift)
    is_left_open = np.bitwise_xor.accumulate(inside >> np.uint64(63))
    inside[1:] ^= -is_left_open[:-1]
    return inside


def _set_offsets(bits: Bits) -> Ints:
    octets = bits.view(np.uint8)
    filled = np.flatnonzero(octets != 0)
    within = np.flatnonzero(np.unpackbits(octets[filled], bitorder="little").view(bool))
    return np.asarray(filled[within >> 3] * 8 + (within & 7))


def _count_before(bits: Bits, offsets: Ints) -> Ints:
    words = offsets >> 6
    through_word = np.bitwise_count(bits).cumsum(dtype=np.int64)[words]
    return np.asarray(through_word - np.bitwise_count(bits[words] >> (offsets & 63).astype("<u8")))
