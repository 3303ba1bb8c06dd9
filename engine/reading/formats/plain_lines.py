"""Whether some text is nothing but whole rows, found without parsing a cell.

Polars does not look past the last column that it is asked for, so it cannot tell. Here each kind
of character is a row of bits, one for each byte, and 64 are looked at in one step.
"""

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Ints
from .. import limits

Bits = NDArray[np.uint64]

_CACHED_BYTES = 1 << 20


def plain_rows(block: bytes, separator: str, width: int) -> tuple[Ints, Ints] | None:
    """Return the offset and the line at which each row starts, and then those of the block's end.

    Returns `None` for a row that is not `width` wide, or a quote that may be a stray one.
    """
    if not block.endswith(b"\n"):
        block += b"\n"
    has_quotes = b'"' in block
    breaks, separators, *others = _bits(block, "\n" + separator + ('"\r' if has_quotes else ""))
    ends = _set_offsets(breaks)
    lines = np.arange(len(ends) + 1)
    if has_quotes:
        quotes, returns = others
        quoted = _between(quotes)
        edges = breaks | separators | quotes
        opens_late = quotes & quoted & ~_after(edges)
        closes_early = _after(quotes & ~quoted) & ~(edges | returns)
        closes_early[0] &= ~np.uint64(1)
        if (opens_late | closes_early).any() or quoted[-1] >> np.uint64(63):
            return None
        if (breaks & quoted).any():
            lines = np.flatnonzero(np.append(0, _counts(quotes, ends).cumsum()) % 2 == 0)
            is_empty = np.diff(ends, prepend=-1) <= len(b"\r\n")
            could_be_rows = (_counts(separators, ends) == width - 1) | is_empty
            if (np.logical_and.reduceat(could_be_rows, lines[:-1]) & (np.diff(lines) > 1)).any():
                return None
            ends = ends[lines[1:] - 1]
        separators &= ~quoted
    offsets = np.append(0, ends + 1).astype(np.uint32)
    is_short = np.diff(offsets).max() <= limits.MOST_CELL_CHARACTERS
    return (offsets, lines) if is_short and (_counts(separators, ends) == width - 1).all() else None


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


def _counts(bits: Bits, ends: Ints) -> Ints:
    """Return the number of marked bytes before each of the offsets, since the one before."""
    words = ends >> 6
    through_word = np.bitwise_count(bits).cumsum(dtype=np.int64)[words]
    within_word = np.bitwise_count(bits[words] >> (ends & 63).astype("<u8"))
    return np.asarray(np.diff(through_word - within_word, prepend=0))
