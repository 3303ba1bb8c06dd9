"""The names that `limen.engine` offers."""

from ..base.errors import Problem
from ..base.version import __version__
from ..dataset.dataset import Dataset
from ..decisions.optimism import optimism
from ..decisions.rules import Rule, choose
from ..inference.areas import roc_auc_interval
from ..inference.bootstrap import resample
from ..inference.intervals import interval
from ..metrics.conditions import Conditions
from .analysis import Analysis
from .arrays import evaluate
from .questions import label_errors, label_figures, plan, reliability, to_label
from .shipping import apply, as_python, as_sql, check_batch
from .studies import analyse, load, summarise
from .studies import open as open  # not in `__all__`, where it would hide Python's own
from .window import show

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
    "check_batch",
    "choose",
    "evaluate",
    "interval",
    "label_errors",
    "label_figures",
    "load",
    "optimism",
    "plan",
    "reliability",
    "resample",
    "roc_auc_interval",
    "show",
    "summarise",
    "to_label",
]
