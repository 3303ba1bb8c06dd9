"""Numbers and names as people read them."""

import math
import re
from collections.abc import Callable, Iterable
from decimal import Decimal

from .errors import Problem

DASH = "—"


def count(value: float) -> str:
    """A number of rows, or a sum of weights."""
    if math.isnan(value):
        return DASH
    if float(value).is_integer() or abs(value) >= 1000:
        return f"{value:,.0f}"
    return f"{value:.1f}" if abs(value) >= 10 else f"{value:.3g}"


def percent(share: float) -> str:
    """One decimal, or as many as show two digits of the distance from none or from all."""
    if math.isnan(share):
        return DASH
    distance = min(share, 1 - share)
    decimals = -1 - math.floor(math.log10(distance)) if 1e-14 < distance < 0.00995 else 1
    return f"{share:.{min(decimals, 8)}%}"


def decimal(value: float) -> str:
    """Three decimals; more for a small value, or where those would pass for exactly 1."""
    if math.isnan(value):
        return DASH
    distance = min(abs(value) / 10, abs(1 - value))
    decimals = -math.floor(math.log10(distance)) if 1e-14 < distance < 0.000995 else 3
    return f"{value:.{min(decimals, 8)}f}"


def span(bounds: tuple[float, float] | None, show: Callable[[float], str]) -> str:
    """An interval, both ends with the same decimals, and enough to tell them apart."""
    if bounds is None:
        return ""
    unit = "%" * show(bounds[0]).endswith("%")
    low, high = (100 * end if unit else end for end in bounds)
    decimals = max(len(show(end).removesuffix("%").partition(".")[2]) for end in bounds)
    if high - low > 1e-9:
        decimals = max(decimals, -math.floor(math.log10(high - low)))
    return f"{low:.{decimals}f}{' to ' if low < 0 else '–'}{high:.{decimals}f}{unit}"


def beside_interval(
    value: float, bounds: tuple[float, float] | None, show: Callable[[float], str]
) -> str:
    """With its interval's decimals, where fewer would seem to put it outside."""
    text = show(value)
    if bounds is None or math.isnan(value):
        return text
    ends = re.findall(r"-?[0-9.]+", span(bounds, show))
    if float(ends[0]) <= float(text.removesuffix("%")) <= float(ends[1]):
        return text
    return f"{value:.{len(ends[0].partition('.')[2])}{'%' if text.endswith('%') else 'f'}}"


def brief(value: float) -> str:
    """A score to four figures, for reading rather than copying."""
    if math.isnan(value):
        return DASH
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"


def exact(value: float) -> str:
    """The shortest text that reads back as the same float."""
    return repr(float(value) + 0.0).removesuffix(".0")


def as_percentage(share: float) -> str:
    """For a field in which a person types percentages."""
    return f"{100 * share:.10g}"


def read_number(text: str, what: str, is_percentage: bool = False) -> float:
    """A typed number, exactly as typed. A comma is a decimal mark unless it could be thousands."""
    plain = text.strip().replace("−", "-").removesuffix("%" * is_percentage).strip()
    if not re.fullmatch(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}", plain):
        plain = plain.replace(",", ".")
    try:
        number = float(Decimal(plain).scaleb(-2)) if is_percentage else float(plain)
    except (ValueError, ArithmeticError):
        number = math.nan
    if math.isnan(number):
        raise Problem(f"The {what} must be a number such as 0.5 or 1200, not “{shorten(text)}”.")
    return number


def p_value(p: float) -> str:
    if math.isnan(p):
        return DASH
    return "p < 0.0001" if p < 1e-4 else f"p = {p:.2g}"


def plural(amount: float, noun: str) -> str:
    return f"{count(amount)} {noun}{'' if amount == 1 else 's'}"


def shorten(text: str, most: int = 40) -> str:
    text = " ".join(text[: 4 * most].split())
    return text if len(text) <= most else text[: most - 1] + "…"


def listing(names: Iterable[object], most: int = 12) -> str:
    names = list(names)
    shown = ", ".join(shorten(str(name)) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def natural_order(name: str) -> tuple[float, list[str], str]:
    """A sort key that puts numbers in order of size, and `fold2` before `fold10`."""
    size = float(name) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", name) else math.inf
    pieces = re.split(r"([0-9]+)", name.casefold())
    return size, [piece.zfill(30) if piece.isdigit() else piece for piece in pieces], name
