"""Abstaining under a confidence, against a count of the rows one by one."""

import json
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from engine import Problem, analyse, load, summarise
from engine.sections.abstention.estimates import ByConfidence
from engine.sections.rows.selections import list_rows

NAMES = ["cat", "dog", "owl"]


def animals(rows=300, seed=0):
    """Scores in tenths, so that rows tie with each other and classes tie within a row."""
    dice = np.random.default_rng(seed)
    truth = dice.integers(0, 3, rows)
    chances = np.array([dice.dirichlet(1 + 2 * np.eye(3)[true]) for true in truth])
    scores = dice.multinomial(10, chances) / 10
    return {"label": [NAMES[true] for true in truth]} | {
        f"p_{name}": scores[:, place] for place, name in enumerate(NAMES)
    }


def by_hand(columns, least, weights=None, rows=None):
    """The matrix of what is kept, with the abstained as a last column."""
    matrix = np.zeros((3, 4))
    for row in range(len(columns["label"])) if rows is None else rows:
        scores = [columns[f"p_{name}"][row] for name in NAMES]
        column = scores.index(max(scores)) if max(scores) >= least else 3
        matrix[NAMES.index(columns["label"][row]), column] += 1 if weights is None else weights[row]
    return matrix


def shares(matrix):
    kept = matrix[:, :3].sum()
    return kept / matrix.sum(), (kept - matrix.trace()) / kept


@pytest.mark.parametrize("weighting", [None, "count", "weight"])
def test_figures_and_rules_agree_with_brute_force(weighting):
    columns, weights = animals(), None
    if weighting:
        weights = np.random.default_rng(1).integers(0, 5, 300) / (1 if weighting == "count" else 4)
    dataset = load(columns | {"w": weights}, **{weighting: "w"}) if weighting else load(columns)
    every = {tenths / 10: by_hand(columns, tenths / 10, weights) for tenths in range(4, 11)}

    def found(wanted):
        return summarise(analyse(dataset, abstain_under=wanted))["models"][0]["abstention"]

    for least, matrix in every.items():
        own = found(least)
        assert np.column_stack([own["matrix"], own["abstained_by_class"]]) == approx(matrix)
        assert (own["coverage"], own["error"]) == approx(shares(matrix))
        assert (own["kept"], own["abstained"]) == approx((matrix[:, :3].sum(), matrix[:, 3].sum()))
    for matrix in every.values():  # each bound is met exactly
        kept = Fraction(matrix[:, :3].sum())
        coverage, error = kept / Fraction(matrix.sum()), 1 - Fraction(matrix.trace()) / kept
        assert found(f"coverage>={float(coverage)}")["kept"] == kept
        allowed = [one for one in every.values() if shares(one)[1] <= error + 1e-13]
        assert found(f"error<={float(error)}")["kept"] == max(one[:, :3].sum() for one in allowed)


def test_the_other_figures_stay_those_of_all_rows(report, saved_as):
    columns = animals()
    [plain] = report(path := saved_as(columns))["models"]
    [model] = report(path, "--abstain-under", 0.7)["models"]
    own, matrix = model.pop("abstention"), by_hand(columns, 0.7).astype(int)
    assert model == plain
    kept = int(matrix[:, :3].sum())
    for key, hits, tries in (("coverage", kept, 300), ("error", kept - matrix.trace(), kept)):
        wilson = stats.binomtest(int(hits), tries).proportion_ci(method="wilson")
        assert own["intervals"][key] == approx(list(wilson))


def test_copies_in_a_cluster_add_no_certainty(report, saved_as):
    columns = animals() | {"case": np.arange(300)}
    copies = saved_as({name: np.repeat(own, 9) for name, own in columns.items()}, "copies.csv")
    once, clustered = (
        report(*words, "--abstain-under", 0.6)["models"][0]["abstention"]["intervals"]["error"]
        for words in ([saved_as(columns)], [copies, "--cluster", "case"])
    )
    assert clustered == approx(once, abs=0.005)


def test_a_rule_is_fitted_on_validation_rows_and_saved(report, limen, saved_as, tmp_path):
    columns = animals(600) | {"split": ["valid", "test"] * 300}
    valid, test = range(0, 600, 2), range(1, 600, 2)
    tenths = (at / 10 for at in range(4, 11))
    least = min(at for at in tenths if shares(by_hand(columns, at, rows=valid))[1] <= 0.2)
    saved = tmp_path / "kept.limen"
    [model] = report(saved_as(columns), "--abstain-under", "error<=20%", "--save", saved)["models"]
    own = model["abstention"]
    assert (own["least_confidence"], own["rule"]) == (least, "error<=0.2")
    assert (own["coverage"], own["error"]) == approx(shares(by_hand(columns, least, rows=test)))
    assert {part["value"]: part["abstention"]["error"] for part in model["splits"]} == approx(
        {"valid": shares(by_hand(columns, least, rows=valid))[1], "test": own["error"]}
    )
    assert report(saved)["models"][0]["abstention"] == own
    assert "at most 20%, on split = valid" in " ".join(limen("report", saved).out.split())
    other = limen("report", saved, "--data", saved_as(animals(seed=2), "new.csv")).out
    assert f"Abstaining under {least}" in other and "on other data" in " ".join(other.split())
    document = json.loads(saved.read_text())
    document["models"][0]["confidence_rule"]["bound"] = 7
    saved.write_text(json.dumps(document))
    assert limen("report", saved).status == 2


def test_reports_own_up_to_a_rule_fitted_on_the_rows_judged(limen, saved_as, tmp_path):
    page = tmp_path / "report.html"
    done = limen("report", saved_as(animals()), "--abstain-under", "coverage>=50%", "--html", page)
    assert "on these same rows" in " ".join(done.out.split())
    assert "Matrix of what is kept" in done.out
    html = page.read_text("utf-8")
    assert "<title>Error against coverage</title>" in html and "Threshold:" not in html


def test_the_gate_holds_overall_and_in_each_slice(limen, saved_as):
    columns = animals() | {"site": ["north"] * 150 + ["south"] * 150}
    words = "report", saved_as(columns), "--abstain-under", 0.7, "--by", "site"
    coverage, error = shares(by_hand(columns, 0.7))
    worst = max(shares(by_hand(columns, 0.7, rows=range(at, at + 150)))[1] for at in (0, 150))
    for option, requirement, status in (
        ("--require", f"coverage>={coverage - 0.001}", 0),
        ("--require", f"coverage>={coverage + 0.001}", 1),
        ("--require", f"error<={error + 0.001}", 0),
        ("--require", "error<=5", 2),
        ("--require-each", f"error<={worst + 0.001}", 0),
        ("--require-each", f"error<={worst - 0.001}", 1),
    ):
        assert limen(*words, option, requirement).status == status, requirement
    assert limen(*words[:2], "--require", "coverage>=0.5").status == 2


def test_each_cell_lists_its_rows_among_those_scored_and_judged():
    columns = animals() | {"age": np.arange(300)}
    columns["p_dog"][:20] = np.nan
    analysis = analyse(load(columns), abstain_under=0.6, where="age<200")
    for (true, column), count in np.ndenumerate(by_hand(columns, 0.6, rows=range(20, 200))):
        selection = ByConfidence(column < 3, true, column if column < 3 else None)
        rows = list_rows(analysis, selection).indices()
        assert by_hand(columns, 0.6, rows=rows)[true, column] == len(rows) == count


def test_keeping_nothing_has_no_error_and_meets_no_requirement(report, limen, saved_as):
    columns = {name: own * 0.9 if name != "label" else own for name, own in animals().items()}
    words = saved_as(columns), "--abstain-under", 0.95
    own = report(*words)["models"][0]["abstention"]
    assert (own["coverage"], own["error"], own["intervals"]["error"]) == (0, None, None)
    done = limen("report", *words, "--require", "error<=0.1")
    assert done.status == 1 and "keeps no case" in done.out


def test_what_cannot_be_done_is_refused(refusal, saved_as):
    columns = animals()
    path = saved_as(columns)
    assert "between 0 and 1" in refusal(path, "--abstain-under", 90)
    assert "'error<=2%'" in refusal(path, "--abstain-under", "recall>=0.9")
    assert "under 100%" in refusal(path, "--abstain-under", "error<=5")
    assert "all at once" in refusal(path, "--abstain-under", 0.9, "--positive", "cat")
    hard = saved_as({"label": columns["label"], "prediction": columns["label"][::-1]}, "hard.csv")
    assert "no confidence" in refusal(hard, "--abstain-under", 0.9)
    wrong = columns | {"label": columns["label"][::-1]}
    with pytest.raises(Problem, match="The lowest is"):
        analyse(load(wrong, trust_names=True), abstain_under="error<=0")
    with pytest.raises(Problem, match="no confidence"):
        analyse(load(columns), abstain_under=float("nan"))
