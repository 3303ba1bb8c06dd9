"""Each label, and each of many classes, keeps a policy of its own."""

import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score, precision_recall_curve

from engine import analyse, load
from engine.analysis.analysis import Analysis
from engine.analysis.policy import FittedPolicy, PolicySpec
from engine.base.errors import Problem
from engine.base.progress import Cancelled
from engine.decisions.rules import Rule
from engine.documents.carrying import carry_over
from engine.documents.opening import Request
from engine.documents.saving import save
from engine.metrics.conditions import Conditions
from tests.engine.label_data import columns_of, dataset_of, draw

F1 = Rule("f1")


def edited(analysis, change):
    return Analysis.of(analysis.dataset, change(analysis.settings), analysis.evaluation)


def thresholds(analysis):
    return [analysis.of_label(name).threshold for name in analysis.dataset.classes]


def three_classes():
    random = np.random.default_rng(0)
    truth = random.integers(0, 3, 200)
    powers = np.exp(random.normal(size=(200, 3)) + 2 * np.eye(3)[truth])
    shares = powers / powers.sum(1, keepdims=True)
    scores = {f"p_{name}": own for name, own in zip("abc", shares.T, strict=True)}
    return {"label": np.array(list("abc"))[truth]} | scores


def test_a_rule_for_all_finds_each_labels_best_f1_where_its_truth_is_known():
    truth, scores = draw()
    truth[:50, 1] = -1
    analysis = analyse(dataset_of(truth, scores), choose="f1")
    for name, own, scored in zip(analysis.dataset.classes, truth.T, scores.T, strict=True):
        own, scored, one = own[own >= 0], scored[own >= 0], analysis.of_label(name)
        precision, recall, _cuts = precision_recall_curve(own, scored)
        best = (2 * precision * recall / np.maximum(precision + recall, 1e-9)).max()
        assert f1_score(own, scored >= one.threshold) == pytest.approx(best)
        assert (one.counts.f1, one.evaluation.row_count) == (pytest.approx(best), len(own))


def test_opening_a_label_or_moving_its_threshold_sorts_nothing_and_leaves_the_rest():
    first = analyse(dataset_of(*draw()), choose="f1")
    opened = edited(first, lambda settings: settings.viewing("tag2"))
    assert opened.ranking is first.evaluation.sample_of(0, 2).ranking
    assert opened.can_adopt(opened.settings.requesting(PolicySpec(0.9)))
    back = edited(opened, lambda settings: settings.requesting(PolicySpec(0.9)).viewing(None))
    wanted = thresholds(first)
    wanted[2] = 0.9
    assert back.is_multilabel
    assert thresholds(back) == wanted


def test_a_label_keeps_its_own_direction():
    first = analyse(dataset_of(*draw()))
    turned = edited(first, lambda s: s.viewing("tag1").with_direction(True).viewing(None))
    areas = [
        [one.of_label(name).ranking.roc_auc for name in ("tag0", "tag1")] for one in (first, turned)
    ]
    assert areas[1] == pytest.approx([areas[0][0], 1 - areas[0][1]])


def test_a_label_on_which_a_rule_cannot_run_keeps_its_threshold_and_is_named():
    truth, scores = draw()
    truth[:, 2] = 0
    first = analyse(dataset_of(truth, scores), threshold=0.3)
    found = edited(first, lambda settings: settings.with_rule(F1))
    assert [one == 0.3 for one in thresholds(found)] == [False, False, True, False]
    assert list(found.unmet) == ["tag2"]
    assert found.of_label("tag2").settings.policy.rule is None
    by_hand = found.settings.requesting(PolicySpec(0.4))
    assert not edited(found, lambda _settings: by_hand).unmet
    with pytest.raises(Problem, match="no positive rows"):
        edited(first, lambda settings: settings.viewing("tag2").with_rule(F1))
    for said in {"calibrate": "platt"}, {"rule_out": "recall>=0.99"}:
        assert list(analyse(first.dataset, **said).unmet) == ["tag2"]


def test_a_rule_that_runs_on_no_label_is_an_error():
    with pytest.raises(Problem, match="tag0: A shift needs the prevalence"):
        analyse(dataset_of(*draw()), calibrate="shift")


def test_a_rule_for_all_is_for_one_model_and_can_be_cancelled():
    truth, scores = draw()
    first = analyse(dataset_of(truth, scores, scores**2))
    found = edited(first, lambda settings: settings.with_rule(F1, 1))
    assert thresholds(found) == [0.5] * 4 != thresholds(found.of_model(1))

    def cancel_half_way(_doing, share):
        if share and share >= 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        Analysis.of(first.dataset, first.settings.with_rule(F1), None, cancel_half_way)


def test_changed_conditions_tune_every_label_again():
    dataset, dear = dataset_of(*draw()), Conditions(cost_fn=20)
    first = analyse(dataset, choose="cost")
    found = edited(first, lambda settings: settings.viewing("tag1").with_conditions(dear))
    assert thresholds(found) == thresholds(analyse(dataset, choose="cost", conditions=dear))
    assert all(np.less(thresholds(found), thresholds(first)))


def test_a_bound_that_conditions_put_out_of_reach_is_tried_again_when_they_change():
    truth, scores = draw()
    scores[np.flatnonzero(truth[:, 1] == 0)[0], 1] = 1
    first = analyse(dataset_of(truth, scores), choose="precision>=0.6")
    rare = edited(first, lambda settings: settings.with_conditions(Conditions(prevalence=0.001)))
    assert "tag1" in rare.unmet
    assert rare.of_label("tag1").threshold == first.of_label("tag1").threshold
    assert edited(rare, lambda s: s.with_conditions(Conditions())).settings == first.settings


def test_a_temperature_and_each_class_outlast_a_look_at_another(saved_as, tmp_path):
    document = Request(saved_as(three_classes())).open()
    whole = analyse(document.study.dataset, calibrate="temperature", abstain_under="error<=0.1")
    of_b = edited(whole, lambda s: s.viewing("b").with_rule(F1).with_recalibration("platt"))
    of_c = edited(of_b, lambda settings: settings.viewing("c"))
    assert (of_c.threshold, of_c.calibrator) == (0.5, None)
    save(replace(document, analysis=of_c), tmp_path / "a.limen")
    reopened = Request(tmp_path / "a.limen").open()
    for last in of_c, reopened.analysis, carry_over(reopened, reopened.study, {}).analysis:
        again = edited(last, lambda settings: settings.viewing(None))
        assert again.calibrator == whole.calibrator is not None
        assert again.abstention == whole.abstention is not None
        assert again.of_label("b").settings.policy == of_b.settings.policy


def test_two_classes_share_one_threshold():
    first = analyse(load({"label": [0, 1, 0, 1], "score": [0.1, 0.8, 0.3, 0.7]}), choose="f1")
    other = first.settings.with_positive("0")
    assert other.decision.models[0].by_target == {"0": FittedPolicy(first.threshold)}


@pytest.fixture
def kept(saved_as, tmp_path):
    """A saved analysis whose labels all differ in their policies."""
    truth, scores = draw()
    truth[:, 3] = 0
    document = Request(saved_as(columns_of(truth, scores))).open()
    settings = document.analysis.settings.with_rule(F1).viewing("tag1")
    settings = settings.with_recalibration("isotonic").with_rule_out(0.1).viewing(None)
    document = replace(document, analysis=Analysis.of(document.study.dataset, settings))
    save(document, tmp_path / "a.limen")
    return document, tmp_path / "a.limen"


def test_every_label_is_saved_and_reloaded(kept):
    document, path = kept
    assert Request(path).open().analysis.settings == document.analysis.settings
    reread = Request(document.study.main.table.path).open().study
    assert carry_over(document, reread, {}).analysis.decision == (document.analysis.decision)


def test_new_data_is_judged_at_the_saved_thresholds(kept, saved_as, report):
    (document, path), (truth, scores) = kept, draw(seed=1)
    new, cuts = saved_as(columns_of(truth, scores), "new.csv"), thresholds(document.analysis)
    [model] = report(path, "--data", new)["models"]
    assert model["macro_f1"] == pytest.approx(f1_score(truth, scores >= cuts, average="macro"))
    assert report(path, "--data", new, "--positive", "tag2")["models"][0]["threshold"] == cuts[2]
    reloaded = carry_over(document, Request(new).open().study, {}).analysis
    assert thresholds(reloaded) == cuts
    assert reloaded.of_label("tag2").settings.policy.fitted_on is None


def test_new_data_must_have_every_label_on_its_old_scale(kept, saved_as, refusal):
    truth, scores = draw(seed=1)
    assert "tag3" in refusal(kept[1], "--data", saved_as(columns_of(truth[:, :3], scores[:, :3])))
    scores[:, 2] *= 100
    said = refusal(kept[1], "--data", saved_as(columns_of(truth, scores), "new.csv"))
    assert "tag2" in said
    assert "another scale" in said


@pytest.mark.parametrize(
    "damage",
    [
        lambda others: others.pop(),
        lambda others: others[0].update(name="tag9"),
        lambda others: others[0].update(threshold=float("nan")),
        lambda others: others[0].update(recalibration={"method": "platt"}),
    ],
)
def test_labels_edited_by_hand_are_checked(kept, damage, refusal):
    document = json.loads(kept[1].read_text())
    damage(document["models"][0]["others"])
    kept[1].write_text(json.dumps(document))
    assert "is damaged" in refusal(kept[1])


def test_options_are_for_every_label_unless_one_is_named(saved_as, report, tmp_path):
    data, path = saved_as(columns_of(*draw())), tmp_path / "a.limen"
    [model] = report(data, "--threshold", "0.3")["models"]
    assert [one["threshold"] for one in model["per_label"]] == [0.3] * 4
    report(data, "--positive", "tag1", "--threshold", "0.3", "--save", path)
    assert thresholds(Request(path).open().analysis) == [0.5, 0.3, 0.5, 0.5]


def test_the_gate_holds_averages_and_each_label_to_a_bound(saved_as, limen, refusal):
    truth, scores = draw()
    data, each = saved_as(columns_of(truth, scores)), f1_score(truth, scores >= 0.5, average=None)

    def gate(option, bound):
        return limen("report", data, option, bound)

    assert gate("--require", f"macro_f1>={each.mean() - 0.001}").status == 0
    assert gate("--require", f"macro_f1>={each.mean() + 0.001}").status == 1
    assert gate("--require-each-label", f"f1>={each.min() - 0.001}").status == 0
    failed = gate("--require-each-label", f"f1>={each.min() + 0.001}")
    assert (failed.status, failed.err.count("\n")) == (1, 1)
    assert f"“tag{each.argmin()}”" in failed.err
    assert "cannot fail" in refusal(data, "--require", "hamming_loss<=5")
    assert "no --positive" in refusal(data, "--positive", "tag1", "--require-each-label", "f1>0.1")
    classes = saved_as(three_classes(), "classes.csv")
    assert "“b”" in limen("report", classes, "--require-each-label", "recall>=0.99").err


def test_a_label_that_is_never_given_does_not_pass_on_precision(saved_as, limen):
    truth, scores = draw()
    scores[:, 1] /= 3
    done = limen(
        "report", saved_as(columns_of(truth, scores)), "--require-each-label", "precision>0"
    )
    assert (done.status, "“tag1”: precision is undefined" in done.err) == (1, True)


def test_the_gate_minds_a_rare_labels_rows_that_have_no_score(saved_as, limen):
    truth, scores = draw()
    scores[np.flatnonzero(truth[:, 3])[0]] = np.nan
    words = "report", saved_as(columns_of(truth, scores)), "--require", "macro_f1>=0.1"
    done = limen(*words)
    assert (done.status, "“tag3” was left out" in done.err) == (1, True)
    assert limen(*words, "--require", "skipped_rows<=1").status == 0
