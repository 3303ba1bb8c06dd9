"""Limen's engine: every number that the window shows, with no window.

>>> ranking = evaluate([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9])
>>> ranking.roc_auc, ranking.at(0.5).precision
(0.75, 0.5)
"""

from .analysis import analyse
from .binary.conditions import Conditions
from .binary.rules import Rule, choose
from .evaluation import evaluate
from .problems import Problem
from .reading.interpret import load
from .reports.summary import summarise
from .statistics.bootstrap import optimism, resample
from .statistics.intervals import interval, roc_auc_interval
from .version import __version__

__all__ = [
    "Conditions",
    "Problem",
    "Rule",
    "__version__",
    "analyse",
    "choose",
    "evaluate",
    "interval",
    "load",
    "optimism",
    "resample",
    "roc_auc_interval",
    "summarise",
]
