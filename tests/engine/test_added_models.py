"""Models that scored different rows, or come from several files, against scikit-learn."""

import numpy as np
import polars as pl
import pytest

from engine import analyse, load
from engine.sections.comparison.sentences import verdicts
from tests.engine.reporting import compared
from tests.engine.study_tables import (
    BOTH,
    FOLDS,
    IDS,
    LABELS,
    SITES,
    STRONG,
    WEAK,
    assert_best_f1,
    assert_paired,
    auc,
    aucs,
    shuffled,
    table,
)


def test_own_rows_shared_rows_and_missing_counts(study, file):
    gaps = {"a_score": np.where(IDS < 10, np.nan, WEAK)}
    gaps["b_score"] = np.where((IDS >= 5) & (IDS < 30), np.nan, STRONG)
    path = file(pl.DataFrame({"label": LABELS, **gaps}, nan_to_null=True))
    own, shared = study(path), study(path, "--shared-rows")
    of_b = (IDS < 5) | (IDS >= 30)
    assert aucs(own) == {"a_score": auc(WEAK, IDS[10:]), "b_score": auc(STRONG, of_b)}
    assert aucs(shared) == {"a_score": auc(WEAK, IDS[30:]), "b_score": auc(STRONG, IDS[30:])}
    assert {one["column"]: one["rows"] for one in own["missing"]} == {"a_score": 10, "b_score": 25}
    assert (own["skipped_rows"], shared["skipped_rows"]) == (5, 30)
    assert_paired(own, IDS[30:])


def test_an_added_file_needs_no_labels_and_may_lack_rows(study, file):
    other = file(shuffled(table(STRONG, id=IDS)[20:].drop("label")), "new.csv")
    found = study(file(table(id=IDS), "old.csv"), "--add", other)
    assert aucs(found) == {"old": auc(WEAK), "new": auc(STRONG, IDS[20:])}
    assert_paired(found, IDS[20:])


@pytest.mark.parametrize(
    "design",
    [
        {"id": IDS % 60, "fold": IDS // 60},
        {"id": [f"Fold{fold}" for fold in FOLDS], ".row": IDS},
    ],
)
def test_an_added_file_is_matched_by_more_where_its_id_repeats(design, study, file):
    other = file(shuffled(table(STRONG, **design).drop("label")), "new.csv")
    assert_paired(study(file(table(**design)), "--add", other))


def test_a_feature_that_cycles_in_a_file_with_no_labels_is_no_model(study, file):
    other = file(table(STRONG, site=IDS % 3).drop("label"), "new.csv")
    assert_paired(study(file(table()), "--add", other))


def test_files_added_by_order_keep_step_past_a_row_with_no_label(study, file):
    main = file(table().with_columns(label=pl.when(pl.Series(IDS != 3)).then("label")), "a.csv")
    b, c = (file(table(STRONG, site=SITES).drop("label"), name) for name in ("b.csv", "c.csv"))
    strong = auc(STRONG, IDS != 3)
    found = study(main, "--add", b, "--add", c)
    assert aucs(found) == {"a": auc(WEAK, IDS != 3), "b": strong, "c": strong}


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (table(id=IDS).with_columns(label=1 - LABELS), "truth differs on 120 rows"),
        (table(id=IDS + 500), "no id matches"),
        (table()[1:], "119 rows"),
    ],
)
def test_a_file_about_other_rows_is_refused(other, cause, refusal, file):
    assert cause in refusal(file(table(id=IDS)), "--add", file(other, "other.csv"))


def test_two_files_of_one_name_go_by_their_folders(study, file, tmp_path):
    for name in BOTH:
        (tmp_path / name).mkdir()
    a, b = (file(table(score), f"{name}/preds.csv") for name, score in BOTH.items())
    assert aucs(study(a, "--add", b)) == {"A": auc(WEAK), "B": auc(STRONG)}


def test_added_models_keep_their_thresholds_on_new_data(report, refusal, file, tmp_path):
    def files(rows, day):
        return [file(table(one, id=IDS)[rows], f"{name}{day}.csv") for name, one in BOTH.items()]

    (a, b), (new_a, new_b), saved = files(IDS[:60], 1), files(IDS[60:], 2), tmp_path / "a.limen"
    report(a, "--add", b, "--choose", "f1", "--save", saved)
    assert "--add" in refusal(saved, "--data", new_a)
    found = report(saved, "--data", new_a, "--add", new_b)
    for model, score in zip(found["models"], BOTH.values(), strict=True):
        assert_best_f1(model, IDS[:60], IDS[60:], score)


@pytest.mark.parametrize(("names", "winner"), [(("good", "poor"), "a"), (("poor", "good"), "b")])
def test_both_verdicts_name_the_better_model(names, winner, limen, file):
    frame = pl.DataFrame({"label": LABELS, "good": STRONG, "poor": WEAK})
    pair = compared(analyse(load(frame, scores=names)))
    assert pair.differences["roc_auc"].winner == pair.differences["specificity"].winner == winner
    [on_decisions] = verdicts(pair, dict(zip("ab", names, strict=True)))
    assert "good finds more positives" in on_decisions
    printed = limen("report", file(frame), "--score", names[0], "--score", names[1]).out
    text = " ".join(printed.split())
    assert "good is the best model by ROC AUC" in text and "good finds more positives" in text
