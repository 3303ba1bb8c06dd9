"""Format numbers and names for people, with the decimal mark of their language."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import lru_cache

from .errors import Problem
from .translation import N_, _, in_english, language, ngettext

DASH = "—"
_NOT_A_NUMBER = {
    "threshold": N_("The threshold must be a number such as 0.5 or 1200, not “{text}”."),
    "share": N_("The share must be a number such as 0.5 or 1200, not “{text}”."),
    "cost": N_("The cost must be a number such as 0.5 or 1200, not “{text}”."),
    "prevalence": N_("The prevalence must be a number such as 0.5 or 1200, not “{text}”."),
    "bound": N_("The bound must be a number such as 0.5 or 1200, not “{text}”."),
    "confidence": N_("The confidence must be a number such as 0.5 or 1200, not “{text}”."),
    "number": N_("This must be a number such as 0.5 or 1200, not “{text}”."),
}
_SPANISH_MARKS = str.maketrans({".": ",", ",": "\N{NO-BREAK SPACE}"})
"""A space parts the thousands, since either mark is a decimal one in some country."""


def localised(number: str) -> str:
    """Return a number that Python formatted, with the marks of the language in use."""
    return number.translate(_SPANISH_MARKS) if language() == "es" else number


def metric_text(number: str) -> str:
    """Return a metric's text localised, and with a true minus sign.

    A score does not pass through here: it keeps its hyphen, as it is typed.
    """
    return localised("−" + number[1:] if number.startswith("-") else number)


def count(value: float) -> str:
    """Format a number of rows, or a sum of weights."""
    if math.isnan(value):
        return DASH
    if abs(value) >= 1e18:
        return metric_text(f"{value:.3g}")
    if float(value).is_integer() or abs(value) >= 100:
        return metric_text(f"{value:,.0f}")
    return metric_text(f"{value:.1f}" if abs(value) >= 10 else f"{value:.3g}")


def percent(share: float) -> str:
    """Format a share with one decimal, or enough to show two digits of its gap to 0% or 100%."""
    if math.isnan(share):
        return DASH
    distance = min(share, 1 - share)
    decimals = -1 - math.floor(math.log10(distance)) if 1e-14 < distance < 0.00995 else 1
    return metric_text(f"{share:.{min(decimals, 8)}%}")


def stated_percent(share: float) -> str:
    """Format a share that a person chose, with no padding: 95%, not 95.0%."""
    return localised(f"{100 * share:.6g}%")


def decimal(value: float) -> str:
    """Format with three decimals; more for a small value, or one that would pass for exactly 1."""
    if math.isnan(value):
        return DASH
    distance = min(abs(value) / 10, abs(1 - value))
    decimals = -math.floor(math.log10(distance)) if 1e-14 < distance < 0.000995 else 3
    return metric_text(f"{value:.{min(decimals, 8)}f}")


def times(ratio: float) -> str:
    """Format a likelihood ratio or an odds ratio."""
    if math.isnan(ratio):
        return DASH
    if math.isinf(ratio):
        return "∞"
    return localised(
        f"{ratio:.{0 if ratio >= 100 else 1 if ratio >= 10 else 3 if 0 < ratio < 0.1 else 2}f}"
    )


def span(bounds: tuple[float, float] | None, show: Callable[[float], str]) -> str:
    """Format an interval, both ends with the same decimals, and enough to tell them apart."""
    if bounds is None:
        return ""
    with in_english():
        low, high, unit = _interval_ends(*bounds, show)
    low, high = metric_text(low), metric_text(high)
    if bounds[0] < 0:  # a dash would read as another minus
        return _("{low} to {high}", low=low, high=high + unit)
    return f"{low}–{high}{unit}"


@lru_cache(maxsize=512)
def _interval_ends(least: float, most: float, show: Callable[[float], str]) -> tuple[str, str, str]:
    """Return the two ends as bare numbers, and their unit: "%" or nothing."""
    bounds = least + 0.0, most + 0.0  # the cache cannot tell -0.0 from 0.0
    unit = "%" if show(bounds[0]).endswith("%") else ""
    low, high = (100 * end if unit else end for end in bounds)
    if show in (times, count, brief):  # its ends can be orders of magnitude apart
        return show(low), show(high), unit
    decimals = max(_decimals_in(show(end)) for end in bounds)
    if unit and (low > 0.05 or low == 0) and (high - low >= 1 or high > 99):
        # The fewest that tell the ends from each other, and from a 100% that they are not.
        ends = {round(end, 9) for end in (low, high, 100)}
        # A narrow one also keeps the digits of the value within it.
        fewest = 1 if high - low >= 1 else _decimals_in(show(least))
        fits = (n for n in range(fewest, 8) if len({round(end, n) for end in ends}) == len(ends))
        decimals = next(fits, decimals)
    elif high - low > 1e-9:
        decimals = max(decimals, -math.floor(math.log10(high - low)))
    return f"{low:.{decimals}f}", f"{high:.{decimals}f}", unit


def _decimals_in(number: str) -> int:
    return len(number.removesuffix("%").partition(".")[2])


def beside_interval(
    value: float, bounds: tuple[float, float] | None, show: Callable[[float], str]
) -> str:
    """Format an estimate, with its interval's decimals if fewer would seem to put it outside."""
    text = show(value)
    if bounds is None or show in (times, count, brief) or math.isnan(value):
        return text
    if show in (percent, decimal) and bounds[0] + 0.001 < value < bounds[1] - 0.001:
        return text  # too far from either end for rounding to matter
    with in_english():
        low, high, unit = _interval_ends(*bounds, show)
        if float(low) <= float(show(value).removesuffix("%").replace("−", "-")) <= float(high):
            return text
    return with_decimals(value, percent if unit else decimal, _decimals_in(low))


def with_decimals(value: float, show: Callable[[float], str], decimals: int) -> str:
    """Format as `percent` or `decimal` does, but with that many decimals."""
    return metric_text(f"{value:.{decimals}%}" if show is percent else f"{value:.{decimals}f}")


def decimals_needed(share: float, bounds: tuple[float, float] | None, most: int) -> int:
    """Return the fewest decimals of a share that tell it from 0 and 1, inside its interval."""
    gap, (low, high) = min(abs(share), abs(1 - share)), bounds or (-math.inf, math.inf)
    least = -math.floor(math.log10(gap * (1 + 1e-9))) if 1e-14 < gap < 0.001 else 3
    return next((n for n in range(least, most) if low <= round(share, n) <= high), most)


def brief(value: float) -> str:
    """Format a score to four significant digits, for reading rather than copying."""
    if math.isnan(value):
        return DASH
    return localised(f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}")


def exact(value: float) -> str:
    """Return the shortest text that reads back as the same float. It ignores the language."""
    return repr(float(value) + 0.0).removesuffix(".0")


def in_full(value: float) -> str:
    """Format a number with every digit, for a person to read or edit."""
    return localised(exact(value))


def as_percentage(share: float) -> str:
    """Format a share for a field in which a person types percentages: 0.95 is 95."""
    return localised(f"{100 * share:.10g}")


def read_number(
    text: str, what: str, is_percentage: bool = False, is_option: bool = False
) -> float:
    """Parse a typed number. Either mark is a decimal one, unless it could part thousands.

    That is 1,234 in English and 1.234 in Spanish. An option is read as in English, so that a
    script means the same on every machine.

    `what` is a key of `_NOT_A_NUMBER`, and picks the message for a text that is no number.
    """
    plain = text.strip().replace("−", "-")
    if is_percentage:
        plain = plain.removesuffix("%").strip()
    if re.fullmatch(r"[-+]?[1-9][0-9]{0,2}(\s[0-9]{3})+([.,][0-9]*)?", plain):
        plain = "".join(plain.split())
    thousands = "." if language() == "es" and not is_option else ","
    is_ambiguous = re.fullmatch(rf"[-+]?[1-9][0-9]{{0,2}}[{thousands}][0-9]{{3}}", plain)
    plain = plain.replace(",", ".")
    try:
        number = float(Decimal(plain).scaleb(-2)) if is_percentage else float(plain)
    except (ValueError, ArithmeticError):
        number = math.nan
    if is_ambiguous or math.isnan(number):
        raise Problem(_(_NOT_A_NUMBER[what], text=shorten(text)))
    return number


def p_value(p: float) -> str:
    if math.isnan(p):
        return DASH
    return localised("p < 0.0001" if p < 1e-4 else f"p = {p:.2g}")


def shorten(text: str, most: int = 40) -> str:
    text = " ".join(text[: 4 * most].split())
    return text if len(text) <= most else text[: most - 1] + "…"


def listing(names: Iterable[object], most: int = 12) -> str:
    names = list(names)
    shown = ", ".join(shorten(str(name)) for name in names[:most])
    rest = len(names) - most
    if rest <= 0:
        return shown
    return ngettext(
        "{names} and {count} more", "{names} and {count} more", rest, names=shown, count=count(rest)
    )


def joined(names: Sequence[str]) -> str:
    """Return every name in full, for use in a sentence: "a, b and c"."""
    *others, last = names
    return _("{names} and {last}", names=", ".join(others), last=last) if others else last


def series(names: Sequence[str], most: int) -> str:
    """Return a `listing` for use in a sentence."""
    return listing(names, most) if len(names) > most else joined(list(map(shorten, names)))


def natural_order(name: str) -> tuple[float, list[str], str]:
    """A sort key that puts numbers in order of size, and `fold2` before `fold10`."""
    size = float(name) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", name) else math.inf
    pieces = re.split(r"([0-9]+)", name.casefold())
    return size, [piece.zfill(30) if piece.isdigit() else piece for piece in pieces], name
