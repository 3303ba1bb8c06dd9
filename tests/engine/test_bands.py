"""Two thresholds, against a count of every row."""

import json

import numpy as np
import polars as pl
import pytest
from scipy import stats

from engine import Analysis, Conditions, Problem, analyse, load, summarise
from engine.analysis.policy import PolicySpec, move_request
from engine.base.translation import speaking
from engine.base.vocabulary import Vocabulary
from engine.charts.axes import View
from engine.charts.caption import caption
from engine.charts.shapes import Boxes
from engine.cli.commands import report
from engine.decisions.bands import BAND_CELLS, ZONES
from engine.sections.band.section import describe_zones
from engine.sections.rows.selections import InCell, list_rows
from engine.sections.threshold.histogram import Histogram
from engine.sections.threshold.sentences import describe_rule_out
from tests.oracle import tied_scores

LABELS, SCORES = [0, 0, 0, 1, 0, 0, 1, 0, 1, 1], [0.1, 0.2, 0.3, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]


def zones_of(scores, rule_out, rule_in, is_lower=False):
    def reaches(score, threshold):
        return score <= threshold if is_lower else score >= threshold

    return np.array([
        "flagged" if reaches(one, rule_in) else "review" if reaches(one, rule_out) else "cleared"
        for one in scores
    ])  # fmt: skip


def study(labels, scores, **columns):
    choices = {key: key for key in columns if key in ("count", "weight", "cluster")}
    frame = {"label": np.array(labels, int), "score": scores, **columns}
    return load(frame, label="label", scores="score", positive=1, **choices)


def band_in(analysis):
    return summarise(analysis)["models"][0]["band"]


@pytest.fixture
def run(tmp_path, capsys):
    pl.DataFrame({"label": LABELS, "score": SCORES}).write_csv(tmp_path / "ten.csv")

    def printed(*words, file="ten.csv"):
        report([str(tmp_path / file), *map(str, words)])
        return capsys.readouterr().out

    return printed


@pytest.mark.parametrize("seed", range(36))
def test_counts_rows_and_bars_agree_with_brute_force(seed):
    labels, scores = tied_scores(seed)
    random, is_lower = np.random.default_rng(seed), bool(seed % 2)
    kind = ("rows", "count", "weight")[seed % 3]
    weights = random.integers(0, 4, len(labels)) * (0.37 if kind == "weight" else 1)
    weights[:2] = 1
    if kind == "rows":
        weights[:] = 1
    rule_out, rule_in = sorted(random.choice(scores, 2).tolist(), reverse=is_lower)
    dataset = study(labels, scores, **({} if kind == "rows" else {kind: weights}))
    analysis = analyse(dataset, rule_out=rule_out, rule_in=rule_in, lower_is_positive=is_lower)
    zones, band = zones_of(scores, rule_out, rule_in, is_lower), band_in(analysis)
    assert [band["low"], band["high"]] == sorted((rule_out, rule_in))
    for key, cell in BAND_CELLS.items():
        members = (zones == cell.zone) & (labels == cell.is_positive) & (weights > 0)
        side = "positives" if cell.is_positive else "negatives"
        assert band[cell.zone][side] == pytest.approx(weights[members].sum())
        listing = list_rows(analysis, InCell(key))
        assert sorted(listing.indices()) == np.flatnonzero(members).tolist()
        assert listing.frame()["zone"].to_list() == [cell.zone] * members.sum()
        assert {row.cell for row in listing.rows(0, len(listing))} <= {cell.ink}
    chart = Histogram(analysis)
    shapes = chart.marks(View(chart.x, chart.y, 600, 200), analysis)
    bars = [one for one in shapes if isinstance(one, Boxes) and one.opacity == 1]
    expected = {cell.ink for key, cell in BAND_CELLS.items() if analysis.band.count(key)}
    assert {one.ink for one in bars if one.rects} == expected


@pytest.mark.parametrize("seed", range(20))
def test_each_rule_picks_as_brute_force_does_unless_they_overlap(seed):
    labels, scores = tied_scores(seed)
    recall, fpr = (0.95, 0.05) if seed % 2 else (0.5, 0.5)
    cuts = [*np.unique(scores), np.inf]
    lenient = max(cut for cut in cuts if (scores[labels] >= cut).mean() >= recall)
    allowed = [cut for cut in cuts if (scores[~labels] >= cut).mean() <= fpr]
    strict = max(allowed, key=lambda cut: ((scores[labels] >= cut).sum(), cut))
    band = analyse(study(labels, scores), rule_out=f"recall>={recall}", rule_in=f"fpr<={fpr}").band
    assert band.rule_out <= band.rule_in
    assert band.flagged.total == (scores >= strict).sum()
    assert band.cleared.negatives == (scores[~labels] < min(lenient, strict)).sum()
    assert band.cleared.positives <= (1 - recall) * labels.sum() + 1e-9


def test_a_rule_that_gave_way_says_so_and_returns_when_there_is_room():
    met = analyse(study(LABELS, SCORES), rule_out="recall>=0.5", rule_in="recall>=1")
    assert met.band.is_closed and "stops there" in describe_rule_out(met)[1]
    assert band_in(met)["review"]["intervals"]["share"] is None
    rule = analyse(met.dataset, choose="flagged<=1").settings.policy.rule
    apart = Analysis.of(met.dataset, met.settings.with_rule(rule)).band
    assert (apart.rule_out, apart.rule_in) == (0.8, 0.9)
    assert met.adopt(met.settings.requesting(PolicySpec(0.85))).policy.rule_out.rule is None


def test_a_threshold_stops_at_the_other_and_leaves_it_its_rule():
    def moved(analysis, to, is_rule_out):
        request = move_request(analysis.policy, to, is_rule_out)
        return analysis.adopt(analysis.settings.requesting(request))

    first = analyse(study(LABELS, SCORES), rule_out="recall>=1", rule_in=0.8)
    bumped = moved(first, 0.1, is_rule_out=False)
    assert bumped.threshold == 0.3 and moved(bumped, 0.8, is_rule_out=False).policy == first.policy
    assert moved(first, 0.95, is_rule_out=True).band.rule_out == 0.8


def test_intervals_are_wilsons_and_a_prevalence_rescales_the_shares():
    labels, scores = tied_scores(3, 300)
    zones, dataset = zones_of(scores, 0, 1), study(labels, scores)
    plain = band_in(analyse(dataset, rule_out=0, rule_in=1))
    rare = analyse(dataset, rule_out=0, rule_in=1, conditions=Conditions(prevalence=0.02))
    for zone in ZONES:
        inside = zones == zone
        wilson = stats.binomtest(labels[inside].sum(), inside.sum()).proportion_ci(method="wilson")
        assert plain[zone]["intervals"]["prevalence"] == pytest.approx(tuple(wilson))
        found = band_in(rare)[zone]
        positives, negatives = 0.02 * inside[labels].mean(), 0.98 * inside[~labels].mean()
        assert found["share"] == pytest.approx(positives + negatives)
        assert found["prevalence"] == pytest.approx(positives / (positives + negatives))
        assert all(low <= found[key] <= high for key, (low, high) in found["intervals"].items())
    assert describe_zones(rare)[0].startswith("Of 1,000 cases")


def test_copies_within_a_cluster_and_tuning_do_not_narrow_the_intervals():
    labels, scores = tied_scores(5, 200)
    once = band_in(analyse(study(labels, scores), rule_out=0, rule_in=1))
    copies = study(labels.repeat(9), scores.repeat(9), cluster=np.arange(200).repeat(9))
    clustered = band_in(analyse(copies, rule_out=0, rule_in=1))
    for zone in ZONES:
        expected = once[zone]["intervals"]["share"]
        assert clustered[zone]["intervals"]["share"] == pytest.approx(expected, abs=0.005)
    dataset = study(labels, scores + np.random.default_rng(0).normal(0, 0.1, 200))
    tuned = band_in(analyse(dataset, rule_out="recall>=1", rule_in=2))
    by_hand = band_in(analyse(dataset, rule_out=tuned["rule_out"], rule_in=2))
    highs = [one["cleared"]["intervals"]["share_of_positives"][1] for one in (tuned, by_hand)]
    assert highs[0] > highs[1]


def test_the_rule_is_fitted_on_validation_rows_and_follows_the_conditions():
    dataset = study(
        LABELS * 2, SCORES + [one - 0.05 for one in SCORES], split=["valid"] * 10 + ["test"] * 10
    )
    analysis = analyse(dataset, rule_out="cost", rule_in=0.85)
    dear_misses = Analysis.of(dataset, analysis.settings.with_conditions(Conditions(1, 50)))
    assert dear_misses.band.rule_out == 0.3 < analysis.band.rule_out
    assert dear_misses.band.cleared.positives == 1
    splits = summarise(dear_misses)["models"][0]["splits"]
    assert [one["band"]["cleared"]["positives"] for one in splits] == [0, 1]


def test_the_command_line_reports_saves_and_guarantees(run, tmp_path):
    saved, page = tmp_path / "a.limen", tmp_path / "a.html"
    text = run("--rule-out", "0.4", "--rule-in", "precision>=1", "--save", saved, "--html", page)
    for shown in (" ".join(text.split()), page.read_text("utf-8")):
        assert "Of 10 cases: 4 cleared, 4 to review and 2 flagged." in shown
        assert "Missed among the cleared: 1, or 25.0% of the positives." in shown
    band = json.loads(run("--json", "--rule-in", "0.7", file="a.limen"))["models"][0]["band"]
    assert (band["low"], band["high"]) == (0.4, 0.7)
    printed = run("--json", "--rule-out", "recall>=0.4", "--rule-in", "0.9", "--guarantee", "0.9")
    band = json.loads(printed)["models"][0]["band"]
    assert (band["rule_out"], band["guarantee"]) == (0.3, 0.9)  # 0.4**4 < 0.1 < BinomCDF(1; 4, 0.6)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--rule-out 0.7 --rule-in 0.3", "cannot be stricter"),
        ("--rule-out 0.3 --rule-in 0.7 --lower-is-positive", "cannot be stricter"),
        ("--rule-in 0.7", "needs a rule-out"),
        ("--rule-out 0.3 --rule-in 0.7 --choose f1", "only once"),
        ("--rule-out 0.3 --rule-in f1 --guarantee 0.9", "can be guaranteed"),
        ("--rule-out nan --rule-in 0.7", "not a rule"),
        ("--rule-out 0.3x --rule-in 0.7", "must be a number"),
    ],
)
def test_what_makes_no_band_is_refused(run, words, complaint):
    with pytest.raises(Problem, match=complaint):
        run(*words.split())


def test_a_caption_names_the_band_and_the_clinic_rules_out_and_in():
    analysis = analyse(study(LABELS, SCORES), rule_out=0.4, rule_in=0.8)
    assert "Review from 0.4 to 0.8." in caption(Histogram(analysis), analysis, True)[0]
    with speaking(Vocabulary(True, True, True)):
        said = describe_zones(analysis)[0]
    assert said == "Of 10 patients: 4 ruled out, 4 to review and 2 ruled in."


def test_a_bound_on_npv_that_giving_way_would_break_is_refused():
    # One positive scores lowest, so NPV is 3/4 under 0.05 and only reaches 90% further up.
    dataset = load({"label": [1] + [0] * 19 + [1] * 5, "score": np.arange(1, 26) / 100})
    with pytest.raises(Problem, match=r"0\.05, where that bound is not met"):
        analyse(dataset, rule_out="npv>=0.9", rule_in=0.05)
    band = analyse(dataset, rule_out="npv>=0.9", rule_in=0.15).band
    assert (band.rule_out, band.cleared) == (0.15, (1, 13))
