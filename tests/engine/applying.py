"""Small tables and fixtures for the tests of `apply`."""

from dataclasses import replace

import pytest

from engine.analysis.policy import Recalibration
from engine.documents.opening import Request
from engine.documents.saving import save
from engine.metrics.calibrators import Calibrator
from engine.metrics.scales import ScoreScale
from engine.reading.options import ReadOptions

PLAIN = "label,score\n1,.9\n0,.1\n1,.6\n0,.4\n"
THREE = "label,p_a,p_b,p_c\na,.6,.3,.1\nb,.2,.7,.1\nc,.1,.2,.7\n"
HALVED = Recalibration("platt", Calibrator(ScoreScale.PROBABILITY, 0.5))


@pytest.fixture
def keep(saved_as, tmp_path):
    """Saves an analysis with those parts of a policy, and deletes its data."""

    def run(table, choices=None, abstaining=None, **policy):
        data = saved_as(table, "old.csv")
        document = Request(data, choices or ReadOptions()).open()
        analysis = document.analysis
        if abstaining:
            analysis = analysis.adopt(analysis.settings.with_abstention(abstaining.least))
        elif policy:
            analysis = analysis.with_policy(replace(analysis.policy, **policy))
        save(replace(document, analysis=analysis), tmp_path / "a.limen")
        data.unlink()
        return tmp_path / "a.limen"

    return run


@pytest.fixture
def run(limen, saved_as, tmp_path):
    def applied(kept, new, *words):
        out = tmp_path / "out.csv"
        out.unlink(missing_ok=True)
        new = saved_as(new, "new.csv") if isinstance(new, str) else new
        done = limen("apply", kept, new, "--out", out, *words)
        assert out.exists() == (done.status == 0) and done.status in (0, 2)
        done.text = out.read_text(encoding="utf-8") if out.exists() else None
        return done

    return applied
