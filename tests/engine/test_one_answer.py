"""A number or a verdict is the same wherever it shows, and what means nothing is refused."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from engine import Analysis, Conditions, Problem, analyse, label_figures, load, summarise
from engine.base.examples import DATA
from engine.sections.comparison.section import ComparisonSection
from engine.sections.slices.gains_section import GainsSection
from engine.sections.table import ResultTable
from tests.engine.reporting import report_of, searched, sliced

NAMES = "cat", "dog", "owl"


def two_markers(seed, rows=400):
    random = np.random.default_rng(seed)
    label = random.random(rows) < 0.4
    old, new = random.normal(size=(2, rows)) + np.outer([1.8, 1.3], label) - 0.8
    site = random.choice(["north", "south"], rows)
    return {"label": label, "old_score": old, "new_score": new, "site": site}


def three_classes(rows=300):
    random = np.random.default_rng(0)
    truth = random.integers(3, size=rows)
    scores = random.dirichlet([1, 1, 1], rows) + 0.4 * np.eye(3)[truth]
    scores /= scores.sum(axis=1, keepdims=True)
    columns = {"label": np.array(NAMES)[truth], "site": ["north", "south"] * (rows // 2)}
    return columns | {f"prob_{name}": scores[:, at] for at, name in enumerate(NAMES)}, truth, scores


def three_labels(rows=300):
    random = np.random.default_rng(0)
    truth = (random.random((rows, 3)) < 0.3).astype(int)
    scores = (0.35 + 0.3 * truth + random.normal(0, 0.2, truth.shape)).clip(0, 1)
    columns = {"site": ["north", "south"] * (rows // 2)}
    for at, name in enumerate(NAMES):
        columns |= {name: truth[:, at], f"{name}_score": scores[:, at]}
    return columns, truth, scores


@pytest.mark.parametrize("attribute", ["counts", "threshold", "ranking", "band", "policy"])
@pytest.mark.parametrize(
    ("study", "call"), [(three_classes, "confusion"), (three_labels, "label_figures")]
)
def test_what_needs_one_class_names_the_call_to_use(study, call, attribute):
    analysis = analyse(load(study()[0]))
    with pytest.raises(Problem, match=rf"{call}.*of_label"):
        getattr(analysis, attribute)
    assert analysis.of_label("dog").counts.total == 300


def test_a_calibrator_belongs_to_one_label():
    analysis = analyse(load(three_labels()[0]), calibrate="platt")
    with pytest.raises(Problem, match="of_label"):
        _ = analysis.calibrator
    assert analysis.of_label("dog").calibrator.slope > 0


def test_all_classes_are_not_said_to_follow_the_conditions_of_one():
    plain = analyse(load(three_classes()[0]), calibrate="temperature")
    conditions = Conditions(prevalence=0.05, cost_fn=9)
    assuming = Analysis.of(plain.dataset, plain.settings.with_conditions(conditions))

    def sentences(analysis):
        return [block for block in report_of(analysis).blocks() if isinstance(block, str)]

    assert summarise(assuming) == summarise(plain) and sentences(assuming) == sentences(plain)
    assert assuming.of_label("dog").conditions == conditions


@pytest.mark.parametrize("columns", [two_markers(0), three_classes()[0], three_labels()[0]])
def test_a_models_json_begins_with_its_name(columns):
    assert next(iter(summarise(load(columns))["models"][0])) == "name"


def test_a_recalibration_is_no_metric_to_require(limen, saved_as):
    done = limen("report", saved_as(two_markers(0)), "--require", "recalibration>=1")
    assert done.status == 2 and "is not a requirement" in done.err


def test_the_calls_that_are_named_agree_with_the_report():
    columns, truth, scores = three_classes()
    analysis = analyse(load(columns))
    accuracy = metrics.accuracy_score(truth, scores.argmax(axis=1))
    assert analysis.confusion.accuracy == summarise(analysis)["models"][0]["accuracy"] == accuracy
    columns, truth, scores = three_labels()
    analysis = analyse(load(columns))
    f1 = pytest.approx(metrics.f1_score(truth, scores >= 0.5, average="macro"))
    assert label_figures(analysis).average("f1", "macro") == f1
    assert summarise(analysis)["models"][0]["macro_f1"] == f1


@pytest.mark.parametrize("rule", [None, "youden"])
@pytest.mark.parametrize("seed", range(3))
def test_the_overall_gain_is_the_comparisons_own_test(seed, rule):
    analysis = analyse(load(two_markers(seed)), choose=rule)
    slices = sliced(analysis, "site")
    comparison = slices.evaluator.comparison(1, 0)
    keys = ["recall", "specificity", "roc_auc", "accuracy"]
    overall = slices.gains(0, 1, keys).overall.changes
    for key in keys[:3]:
        assert overall[key].gain == comparison.differences[key]
    assert overall["accuracy"].gain.winner is None, "Compare makes no such test"
    [pair] = summarise(analysis)["comparisons"]
    assert pair["recall_difference_p"] == overall["recall"].gain.adjusted_p


def test_a_report_gives_a_difference_one_sign():
    report = report_of(analyse(load(two_markers(0))), "site")

    def last_table(kind):
        return [block for block in report.sibling(kind).blocks() if isinstance(block, ResultTable)][
            -1
        ]

    differences, gains = last_table(ComparisonSection), last_table(GainsSection)
    assert differences.title == "new_score minus old_score"
    assert gains.title.startswith("new_score against old_score")
    by_metric = {row[0].text: row[1].value for row in differences.rows}
    for name in ("Recall", "ROC AUC"):
        assert gains.rows[0][gains.headers.index(f"Δ {name}")].value == by_metric[name] < 0


def test_the_ten_digits_finding_is_marked_in_the_table_too():
    """Light ink holds many 1s, which are easy, so only a test within each class sees it."""
    analysis = analyse(load(DATA / "mnist-ten.csv.gz"))
    section = sliced(analysis, "ink")
    slices = section.slices()
    [finding] = (one for one in searched(analysis).findings if one.filters[0].column == "ink")
    assert finding.filters[0].values == ("light",) and len(finding.filters) == 1
    assert slices.groups[0].name == "light" and slices.is_worse(slices.groups[0])
    assert slices.verdicts[slices.groups[0].filters].p == pytest.approx(finding.p)
    assert section.table(slices).rows[1][1].text == "▲ More errors"


@pytest.mark.parametrize("design", [{}, {"cluster": "patient"}, {"weight": "w"}])
def test_a_slice_that_only_misses_is_both_found_and_marked(design):
    random = np.random.default_rng(0)
    label, site = random.random(4000) < 0.2, random.choice(list("abcde"), 4000)
    score = random.normal(size=4000) + 2 * label - 1 - 1.2 * (site == "e")
    columns = {"label": label, "score": score, "site": site}
    extra = {"patient": np.arange(4000) // 2, "w": random.uniform(1, 2, 4000)}
    columns |= {name: extra[name] for name in design.values()}
    analysis = analyse(load(columns, **design), threshold=0)
    slices = sliced(analysis, "site").slices()
    finding = next(one for one in searched(analysis).findings if one.kind == "misses")
    assert finding.filters[0].values == ("e",)
    [group] = (group for group in slices.groups if group.name == "e")
    assert slices.is_worse(group)
    assert slices.verdicts[group.filters].p == pytest.approx(finding.p)


def test_jaccard_of_two_classes_in_slices_rules_and_requirements(limen, saved_as):
    columns = two_markers(0)
    del columns["new_score"]
    label, scores = columns["label"], columns["old_score"]
    [model] = summarise(analyse(load(columns), threshold=0), "site")["models"]
    assert model["jaccard"] == pytest.approx(metrics.jaccard_score(label, scores >= 0))
    wilson = binomtest(model["tp"], model["tp"] + model["fp"] + model["fn"])
    assert model["intervals"]["jaccard"] == pytest.approx(wilson.proportion_ci(method="wilson"))
    north = columns["site"] == "north"
    in_north = metrics.jaccard_score(label[north], scores[north] >= 0)
    assert model["slices"][0]["jaccard"] == pytest.approx(in_north)
    best = max((label & (scores >= cut)).sum() / (label | (scores >= cut)).sum() for cut in scores)
    path = saved_as(columns)
    for bound, status in ((best - 1e-6, 0), (best + 1e-6, 1)):
        done = limen("report", path, "--choose", "jaccard", "--require", f"jaccard>={bound}")
        assert done.status == status and "chosen for best Jaccard" in " ".join(done.out.split())


@pytest.mark.parametrize(
    ("study", "each"), [(three_classes, "per_class"), (three_labels, "per_label")]
)
def test_jaccard_of_each_class_or_label_and_their_averages(study, each):
    columns, truth, scores = study()
    predicted = scores.argmax(axis=1) if truth.ndim == 1 else scores >= 0.5
    [model] = summarise(load(columns), "site")["models"]
    expected = metrics.jaccard_score(truth, predicted, average=None)
    assert [target["jaccard"] for target in model[each]] == pytest.approx(expected)
    for average in ("macro", "weighted", "micro"):
        key, value = f"{average}_jaccard", metrics.jaccard_score(truth, predicted, average=average)
        low, high = model["intervals"][key]
        assert model[key] == pytest.approx(value) and low < value < high
        in_north = metrics.jaccard_score(truth[::2], predicted[::2], average=average)
        assert model["slices"][0][key] == pytest.approx(in_north)


@pytest.mark.parametrize("share", [0.4, 0.1])  # the second is too rare for a bootstrap of PR-AUC
def test_a_label_among_many_has_the_intervals_of_its_own_page(share):
    random = np.random.default_rng(0)
    truth = (random.random((120, 12)) < share).astype(int)
    scores = (0.35 + 0.3 * truth + random.normal(0, 0.2, truth.shape)).clip(0, 1)
    columns = {f"tag{at}": truth[:, at] for at in range(12)}
    columns |= {f"tag{at}_score": scores[:, at] for at in range(12)}
    analysis = analyse(load(columns), choose="f1")
    in_table = summarise(analysis)["models"][0]["per_label"][3]
    [on_page] = summarise(analysis.of_label("tag3"), bootstrap=True)["models"]
    assert in_table["intervals"] == on_page["intervals"]
    assert in_table["intervals"]["average_precision"]
    [fixed] = summarise(analyse(load(columns), threshold=on_page["threshold"]))["models"]
    assert in_table["intervals"]["f1"][0] < fixed["per_label"][3]["intervals"]["f1"][0]


def test_the_split_that_labels_were_tuned_on_has_one_interval():
    dataset = load(three_labels()[0] | {"split": ["valid", "test"] * 150})
    splits = summarise(analyse(dataset, choose="f1"))["models"][0]["splits"]
    for split in splits:
        [judged] = summarise(analyse(dataset, choose="f1", split=split["value"]))["models"]
        assert split["intervals"]["subset_accuracy"] == judged["intervals"]["subset_accuracy"]
    assert len(splits) == 2
