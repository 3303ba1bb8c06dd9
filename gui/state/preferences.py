"""The words and the metrics that a person prefers, kept between runs."""

from PySide6.QtCore import QSettings

from engine.metrics.registry import PICKABLE


def is_clinical() -> bool:
    return str(QSettings().value("words")) == "clinical"


def keep_is_clinical(is_on: bool) -> None:
    QSettings().setValue("words", "clinical" if is_on else "general")


def metrics() -> tuple[str, ...]:
    """Return the metrics that were picked, less any that only another version of Limen knows."""
    kept = str(QSettings().value("metrics", "")).split()
    return tuple(metric.key for metric in PICKABLE if metric.key in kept)


def keep_metrics(keys: tuple[str, ...]) -> None:
    QSettings().setValue("metrics", " ".join(keys))
