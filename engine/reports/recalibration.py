"""What was fitted on what, in plain sentences."""

from ..analysis.analysis import Analysis
from ..analysis.recalibration import in_force
from ..base.translation import N_, _
from ..metrics.calibrators import Method

METHOD_NAMES: dict[Method, str] = {
    "platt": N_("Platt scaling"),
    "isotonic": N_("Isotonic regression"),
    "temperature": N_("Temperature scaling"),
    "shift": N_("Shift to the prevalence"),
}


def describe_recalibration(analysis: Analysis) -> list[str]:
    """For the model on show; nothing where its scores are taken as they are."""
    found = in_force(analysis)
    if found is None or found.calibrator is None:
        return []
    method = _(METHOD_NAMES[found.method])
    if found.fitted_on is None:
        return [_("Recalibration: {method}, fitted on earlier data.", method=method)]
    subset = found.fitted_on.describe() or _("all rows")
    return [_("Recalibration: {method}, fitted on {subset}.", method=method, subset=subset)]
