"""The callback by which long work reports its progress, and is cancelled."""

from collections.abc import Callable


class Cancelled(Exception):
    """Raised by a `Progress` callback to stop the work that called it."""


Progress = Callable[[str, float | None], None]
"""Called with what is being done and the share of it that is finished, if known."""


def silent(_doing: str, _share: float | None) -> None:
    """The `Progress` of work that nobody watches."""
