"""What ships is apart from what is viewed, and what is fitted cannot go stale."""

import random
from dataclasses import FrozenInstanceError, replace
from pathlib import Path

import pytest

from engine import Conditions, Problem, Rule, analyse, apply, load, summarise
from engine.analysis.analysis import Analysis
from engine.analysis.policy import PolicySpec
from engine.documents.carrying import carry_over
from engine.documents.opening import Request
from engine.documents.saving import save
from tests.decisions import STUDIES, many_classes, saved_decision

FORMAT_2 = Path(__file__).parents[1] / "data/format-2"


def edited(analysis, change):
    return Analysis.of(analysis.dataset, change(analysis.settings), analysis.evaluation)


@pytest.mark.parametrize("study", STUDIES)
def test_no_sequence_of_views_changes_the_decision_or_a_number(study, saved_as, tmp_path):
    columns, overrides = STUDIES[study]
    document = Request(saved_as(columns), overrides=overrides).open()
    first = analysis = document.analysis
    kept, numbers, dice = saved_decision(document, tmp_path), {}, random.Random(0)
    targets = (None, *first.dataset.classes) if first.is_aggregate else (first.target,)
    for _step in range(25):
        model, target = dice.randrange(first.model_count), dice.choice(targets)
        if dice.random() < 0.3:
            analysis = analysis.of_model(model)
        elif target and dice.random() < 0.5:
            analysis = analysis.of_label(target)
        else:
            analysis = analysis.viewing(target)
        assert saved_decision(replace(document, analysis=analysis), tmp_path) == kept
        target = analysis.settings.view.target
        if target not in numbers:
            numbers[target] = summarise(first.viewing(target))
        assert summarise(analysis) == numbers[target]


def test_a_fitted_policy_cannot_be_assigned_to():
    analysis = analyse(load({"label": [0, 0, 1, 1], "score": [0.1, 0.6, 0.4, 0.9]}))
    with pytest.raises(FrozenInstanceError):
        analysis.settings.policy.threshold = 0.9
    assert (analysis.threshold, analysis.counts.fp) == (0.5, 1)


def test_a_class_has_a_stored_policy_only_once_it_is_set_or_ships():
    opened = analyse(load(many_classes(3))).of_label("c2")
    assert (opened.threshold, opened.settings.policy) == (0.5, None)
    assert (
        opened.adopt(opened.settings.requesting(PolicySpec(0.2))).settings.policy.threshold == 0.2
    )
    shipped = edited(opened, lambda settings: settings.with_positive("c2"))
    assert (shipped.decision.positive, shipped.settings.policy.threshold) == ("c2", 0.5)


def test_a_later_request_wins_only_in_the_parts_that_it_mentions():
    first = PolicySpec(Rule("f1"), rule_out=0.1, calibrate="platt")
    assert first.then(PolicySpec(0.4, rule_out=None)) == PolicySpec(0.4, None, "platt")


def test_a_drag_leaves_every_other_labels_policy_the_same_object():
    first = analyse(load(STUDIES["labels"][0]), choose="f1").of_label("b")
    settings = first.settings.requesting(PolicySpec(0.9))
    assert first.can_adopt(settings) and not first.can_adopt(settings.with_rule(Rule("youden")))
    moved = first.adopt(settings)
    assert moved.evaluation is first.evaluation and moved.policy_of("a") is first.policy_of("a")


@pytest.mark.parametrize(
    "keywords",
    [{"threshold": 0.3}, {"choose": "f1"}, {"rule_out": 0.1}, {"conditions": Conditions(1, 5)}],
)
def test_what_is_about_one_class_is_refused_for_all_of_them(keywords):
    with pytest.raises(Problem, match=r"positive=.*of_label"):
        analyse(load(many_classes(3)), **keywords)
    assert analyse(load(many_classes(3), positive="c1"), **keywords).target == "c1"


@pytest.mark.parametrize(("study", "call"), [("two classes", "counts"), ("labels", "of_label")])
def test_the_matrix_of_many_classes_names_what_to_use_for_another_task(study, call):
    with pytest.raises(Problem, match=call):
        analyse(load(STUDIES[study][0])).confusion  # noqa: B018


def test_reading_the_data_again_keeps_the_view_and_the_decision(saved_as):
    document = Request(path := saved_as(many_classes(3))).open()
    looking = replace(document, analysis=document.analysis.of_label("c1"))
    again = carry_over(looking, Request(path).open().study, {}).analysis
    assert again.settings == looking.analysis.settings


@pytest.mark.parametrize(
    ("name", "positive", "decisions"),
    [
        ("all", None, {"cat": 13, "dog": 7, "owl": 8, "review": 12}),
        ("owl", "owl", {"owl": 19, "not owl": 21}),
    ],
)
def test_many_classes_saved_by_release_2_open_whole(name, positive, decisions, tmp_path):
    """Both were saved with owl on show, and so hold calibrators that were set aside."""
    path = FORMAT_2 / f"pets-{name}.limen"
    document = Request(path).open()
    analysis, whole = document.analysis, document.analysis.viewing(None)
    assert analysis.decision.positive == positive
    assert (whole.recalibration.method, str(whole.confidence_rule)) == ("temperature", "error<=0.1")
    dog, owl = analysis.of_label("dog"), analysis.of_label("owl")
    assert (dog.policy.rule, dog.recalibration.method) == (Rule("f1"), "isotonic")
    assert (owl.threshold, owl.recalibration.method) == (0.3, "platt")
    save(document, again := tmp_path / "again.limen")
    assert Request(again).open().analysis.settings == analysis.settings
    for saved in path, again:
        decided = apply(saved, FORMAT_2 / "pets.csv")["decision"]
        assert dict(decided.value_counts().rows()) == decisions
