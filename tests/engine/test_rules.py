"""What a rule says of itself, how it is read, and what it does at the edges."""

import numpy as np
import pytest
from pytest import approx

from engine import Conditions, Problem, Rule, choose, evaluate
from engine.base.translation import speaking, use_language
from engine.base.vocabulary import Vocabulary
from engine.decisions.bands import BAND_CELLS, Band, band_cell_of, first_rule_out, zone_name
from engine.decisions.confidence_rules import ConfidenceRule, read_abstention
from engine.decisions.objectives import OBJECTIVES, Bound
from engine.metrics.ranking import Ranking


@pytest.mark.parametrize(
    ("text", "goal", "figures", "words"),
    [
        ("f1", "f1", "f1", "best F1"),
        ("recall>=0.9", "fpr", "recall fpr", "recall at least 90%"),
        ("fpr<=0.07", "recall", "fpr recall", "FPR at most 7%"),
        ("flagged<=1200", "recall", "recall", "rows flagged at most 1,200"),
        ("flagged<=7%", "recall", "flagged_share recall", "at most 7% flagged"),
        ("mcc, npv>=0.5", "mcc", "mcc npv", "best MCC with NPV at least 50%"),
        ("recall>=1, fpr<=0", "recall", "recall fpr", "recall at least 100% and FPR at most 0%"),
    ],
)
def test_a_rule_knows_what_it_tunes_and_reads_back(text, goal, figures, words):
    rule = Rule.parse(text.upper())
    assert (rule.goal, rule.metrics, rule.describe()) == (goal, tuple(figures.split()), words)
    assert str(rule) == text and eval(repr(rule), {"Rule": Rule, "Bound": Bound}) == rule


def test_an_aim_may_be_reworded_and_a_guarantee_is_named():
    rule = Rule.parse("cost, fpr<=5%", 0.9)
    assert rule.describe("least harm") == "least harm with FPR at most 5%, with 90% confidence"
    assert repr(Rule.parse("fpr<=5%", 0.9)) == "Rule(key='fpr', bound=0.05, confidence=0.9)"


@pytest.mark.parametrize(
    ("text", "bound"),
    [
        ("Recall ≥ 90 %", Bound("recall", 0.9)),
        ("fpr ≤ 5e-3", Bound("fpr", 0.005)),
        ("flagged<=0", Bound("flagged", 0)),
        ("flagged<=1", Bound("flagged", 1)),
        ("flagged<=1.5", Bound("flagged", 1.5)),
        ("recall<=0.9", None),
        ("luck>=0.9", None),
        ("recall", None),
    ],
)
def test_a_bound_is_read_however_it_is_spelt(text, bound):
    assert Bound.parse(text) == bound


def test_an_aim_takes_neither_a_bound_nor_a_guarantee():
    guaranteed = {key for key, one in OBJECTIVES.items() if one.can_guarantee}
    assert guaranteed == {"precision", "recall", "specificity", "npv", "fpr", "flagged_share"}
    for key in ("f1", "luck"):
        with pytest.raises(Problem, match="is not a rule"):
            Bound(key, 0.5)


@pytest.mark.parametrize("text", ["recall>=1.01", "fpr<=-0.01"])
def test_a_share_lies_between_0_and_1(text):
    with pytest.raises(Problem, match="between 0 and 1"):
        Bound.parse(text)


@pytest.mark.parametrize(
    ("text", "by_costs", "by_prevalence"),
    [
        ("cost", True, True),
        ("f1", False, True),
        ("youden, recall>=0.5, specificity>=0.5, fpr<=0.5", False, False),
        ("recall>=0.5", False, False),
        ("youden, precision>=0.5", False, True),
    ],
)
def test_a_rule_is_swayed_only_by_conditions_that_enter_its_figures(text, by_costs, by_prevalence):
    rule, old = Rule.parse(text), Conditions()
    assert rule.depends_on(old, Conditions(1, 5)) == by_costs
    assert rule.depends_on(old, Conditions(prevalence=0.1)) == by_prevalence
    assert not rule.depends_on(old, Conditions())


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
def test_the_cheapest_cut_is_the_same_in_any_currency(unit):
    ranking = evaluate([1, 0, 0, 0, 1, 1], range(6))
    for miss, flagged in ((2.9, 2), (3, 2), (3.1, 6)):  # a tie goes to the fewest errors
        threshold = choose(ranking, "cost", Conditions(unit, miss * unit))
        assert ranking.at(threshold).flagged == flagged


def test_a_number_of_rows_is_that_of_the_file_at_any_prevalence():
    ranking = evaluate([0] * 5 + [1] * 5, range(10))
    assert ranking.at(choose(ranking, "flagged<=3", Conditions(prevalence=0.01))).flagged == 3


def test_of_equally_good_cuts_the_one_with_the_fewest_errors_is_taken():
    ranking = evaluate([1, 1, 1, 0, 1], [1, 1, 1, 2, 3])
    assert ranking.at(choose(ranking, "cost", Conditions(3, 1))).flagged == 5


@pytest.mark.parametrize("seed", range(5))
def test_a_tie_at_zero_is_not_decided_by_rounding(seed):
    weights = np.outer(np.random.default_rng(seed).random(9), [1, 3]).ravel()
    ranking = Ranking.of(np.arange(18) % 2 == 0, np.arange(18) // 2 * 1.0, weights)
    assert ranking.at(choose(ranking, "youden")).flagged == 0


@pytest.mark.parametrize(
    ("scores", "text", "why"),
    [
        ([1, 1, 1, 1], "mcc", "MCC is undefined at every threshold. A row or"),
        ([1, 2, 3, 4], "mcc, flagged<=0", "MCC is undefined wherever the bounds are met. A row"),
        ([1, 2, 3, 4], "precision>=0.9", r"reached is 50\.0%, at score ≤ 0\.$"),
        ([1, 2, 3, 4], "recall>=1, flagged<=2", "Rows flagged can reach 4 with recall .* ≤ 0"),
        ([1, 2, 3, 4], "recall>=0.5, fpr<=0.1", r"FPR can reach 50\.0% with recall .* ≤ -3\."),
    ],
)
def test_a_rule_that_finds_nothing_says_what_could_be_had(scores, text, why):
    ranking = evaluate([1, 0, 1, 0], np.negative(scores), lower_is_positive=True)
    with pytest.raises(Problem, match=why):
        choose(ranking, text)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("error<=0", 2),
        ("error<=20%", 5),
        ("error<=19%", 2),
        ("error<=40%", 10),
        ("coverage>=30%", 3),
        ("coverage>=31%", 4),
        ("coverage>=1", 10),
    ],
)
@pytest.mark.parametrize("weight", [1, 0.1, 0.7])
def test_a_confidence_rule_meets_its_bound_exactly_despite_rounding(text, kept, weight):
    is_right = np.array([1, 1, 0, 1, 1, 0, 0, 1, 0, 1], bool)
    scores = -np.arange(10.0)
    rule = read_abstention(text)
    assert (scores >= rule.choose(Ranking.of(is_right, scores, np.full(10, weight)))).sum() == kept
    assert read_abstention(str(rule)) == rule


def test_a_confidence_rule_is_worded_and_what_is_none_is_refused():
    assert read_abstention("0.9") == 0.9
    assert read_abstention("error<=0.02").describe() == "error at most 2%"
    assert read_abstention("coverage>=0.9").describe() == "coverage at least 90%"
    for text in ("error<=1", "error<=-1%", "coverage>=0", "coverage>=101%", "error>=2%", "sure"):
        with pytest.raises(Problem):
            read_abstention(text)
    with pytest.raises(Problem, match=r"down to 10%\. The lowest is 33\.3%"):
        ConfidenceRule("error", 0.1).choose(evaluate([0, 1, 1, 0], [1, 2, 3, 4]))


def test_a_confidence_is_read_as_in_english_in_any_language():
    use_language("es")
    try:
        assert read_abstention("1.250") == 1.25
    finally:
        use_language("en")


def test_each_cell_of_a_band_is_a_share_of_its_class_its_zone_and_all():
    sizes = np.array([[1, 2, 4], [32, 16, 8]])  # by class, and by zone
    labels, scores = np.repeat([1, 0], 3), np.tile([0, 1, 2], 2)
    band = Band.of(evaluate(labels, scores, weights=sizes.ravel()), 1, 2)
    assert (band.low, band.high, band.is_closed, band.review.total) == (1, 2, False, 18)
    for (row, column), size in np.ndenumerate(sizes):
        zone = ("cleared", "review", "flagged")[column]
        cell = band_cell_of(row == 0, zone)
        assert band.count(cell) == size and BAND_CELLS[cell].zone == zone
        wholes = {"row": sizes[row], "column": sizes[:, column], "total": sizes}
        for of, whole in wholes.items():
            assert band.share(cell, of) == approx(size / whole.sum())


def test_only_the_clinic_rules_out():
    assert zone_name("cleared") == "Cleared"
    with speaking(Vocabulary(True, True, True)):
        assert zone_name("cleared") == "Ruled out"


@pytest.mark.parametrize("sign", [1, -1])
def test_a_first_band_reviews_half_of_the_misses_or_else_a_tenth_of_the_rest(sign):
    scores = np.arange(1.0, 201)

    def first_band(labels, scores, rule_in):
        ranking = Ranking.of(labels, sign * scores, lower_is_positive=sign < 0)
        return Band.of(ranking, first_rule_out(ranking, sign * rule_in), sign * rule_in)

    assert first_band(scores % 2 == 0, scores, 102.5).review.positives == 26  # of 51
    assert first_band(scores > 150, scores, 106).review.negatives == 11  # of 105
    assert first_band(scores > 150, scores, 0.5).is_closed
    assert first_band(scores % 2 == 0, np.where(scores < 100, -np.inf, scores), 50).is_closed
