"""Limen's engine: every number that the window shows, with no window.

>>> from limen.engine import evaluate
>>> ranking = evaluate([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9])
>>> ranking.roc_auc, ranking.at(0.5).precision
(0.75, 0.5)
"""

from .analysis.analysis import Analysis
from .analysis.labels import label_figures
from .base.errors import Problem
from .base.version import __version__
from .dataset.dataset import Dataset
from .decisions.optimism import optimism
from .decisions.rules import Rule, choose
from .inference.areas import roc_auc_interval
from .inference.bootstrap import resample
from .inference.intervals import interval
from .library.arrays import evaluate
from .library.calibration import reliability
from .library.label_errors import label_errors
from .library.shipping import apply, as_python, as_sql
from .library.studies import analyse, load, summarise
from .library.window import show
from .metrics.conditions import Conditions

__all__ = [
    "Analysis",
    "Conditions",
    "Dataset",
    "Problem",
    "Rule",
    "__version__",
    "analyse",
    "apply",
    "as_python",
    "as_sql",
    "choose",
    "evaluate",
    "interval",
    "label_errors",
    "label_figures",
    "load",
    "optimism",
    "reliability",
    "resample",
    "roc_auc_interval",
    "show",
    "summarise",
]
