"""Rows that were fitted on are never judged as new, however their file was edited or named."""

import json

import numpy as np
import polars as pl
import pytest
from pytest import approx

from engine.documents.fingerprints import LIKELY, FitFingerprint

FITTED = "--calibrate", "isotonic", "--choose", "f1"


def drawn(seed, rows=200):
    random = np.random.default_rng(seed)
    labels = random.integers(0, 2, rows)
    return pl.DataFrame({"label": labels, "score": 1 / (1 + np.exp(random.normal(0.5 - labels)))})


OLD, NEW = drawn(0), drawn(1)
EDITS = {
    "saved anew": OLD.select("score", "label"),
    "reordered": OLD.reverse(),
    "rounded": OLD.with_columns(pl.col("score").round(4)),
    "added to": pl.concat([OLD, NEW[:10]]),
    "cut": OLD[20:],
    "corrected": pl.concat([OLD[:5].with_columns(label=1 - pl.col("label")), OLD[5:]]),
}


@pytest.fixture
def kept(file, report, tmp_path):
    def keep(frame=OLD, words=FITTED):
        return report(file(frame), *words, "--save", tmp_path / "a.limen")["models"][0]

    keep.path = tmp_path / "a.limen"
    return keep


def frozen_brier(model, frame):
    fit = model["recalibration"]
    shares = np.interp(frame["score"], fit["knots"], fit["heights"])
    return approx(np.mean((shares - frame["label"].to_numpy()) ** 2))


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("is_copy", [False, True], ids=["in place", "as --data"])
def test_edited_rows_are_judged_as_if_opened_afresh(edit, is_copy, kept, file, report):
    before = kept()
    path = file(EDITS[edit], "copy.csv" if is_copy else "table.csv")
    found = report(kept.path, *(("--data", path) if is_copy else ()))
    [model], [afresh] = found["models"], report(path, *FITTED)["models"]
    assert model["calibration"] == afresh["calibration"]
    assert model["recalibration"]["out_of_fold"]
    assert model["recalibration"]["heights"] == afresh["recalibration"]["heights"]
    assert model["threshold"] == before["threshold"] and "out_of_bag" in model
    is_refitted = model["recalibration"] != before["recalibration"]
    assert any("fitted again" in note for note in found["notes"]) == is_refitted


@pytest.mark.parametrize("name", ["table.csv", "new.csv"])
def test_other_rows_meet_the_frozen_calibrator_under_any_name(name, kept, file, report):
    before = kept()
    path = file(NEW, name)
    found = report(kept.path, *(("--data", path) if name == "new.csv" else ()))
    [model] = found["models"]
    assert model["calibration"]["brier"] == frozen_brier(before, NEW)
    assert "out_of_bag" not in model and not any("fitted" in note for note in found["notes"])


def test_new_data_that_holds_some_old_rows_stays_frozen_and_says_so(kept, file, report):
    before, mixed = kept(), pl.concat([OLD[:80], NEW[:120]])
    found = report(kept.path, "--data", file(mixed, "window.csv"))
    assert found["models"][0]["calibration"]["brier"] == frozen_brier(before, mixed)
    assert any(f"About {share}% of these rows" in found["notes"][0] for share in (35, 40, 45))


def test_apply_is_frozen_whatever_became_of_the_data(kept, file, limen, tmp_path):
    fit = kept()["recalibration"]
    path = file(EDITS["corrected"])
    assert limen("apply", kept.path, path, "--out", tmp_path / "out.csv").status == 0
    shares = pl.read_csv(tmp_path / "out.csv")["probability"].to_numpy()
    assert shares == approx(np.interp(OLD["score"], fit["knots"], fit["heights"]))


@pytest.mark.parametrize("has_ids", [False, True])
def test_ratings_are_known_again_by_their_order_or_their_ids(has_ids, kept, file, report):
    ids = {"id": pl.int_range(pl.len())} if has_ids else {}
    old, new = (rows.with_columns(pl.col("score").round(1), **ids) for rows in (OLD, NEW))
    kept(old)

    def is_out_of_fold(*words):
        return report(kept.path, *words)["models"][0]["recalibration"]["out_of_fold"]

    relabelled = pl.concat([old[:5].with_columns(label=1 - pl.col("label")), old[5:]])
    for copy in old, relabelled, old[10:], *[old.sort("score")[::-1]] * has_ids:
        assert is_out_of_fold("--data", file(copy, "copy.csv"))
    assert not is_out_of_fold("--data", file(new, "new.csv"))
    file(old.sort("score"))
    assert is_out_of_fold()


@pytest.mark.parametrize("rows", [300, 3000])
def test_tied_scores_take_neither_new_rows_for_old_nor_old_for_new(rows):
    random = np.random.default_rng(0)
    for _ in range(50):
        old, new = random.choice(5, (2, rows), p=[0.4, 0.25, 0.15, 0.12, 0.08]).astype(float)
        trace = FitFingerprint.of("1", old)
        assert trace.share_of(np.append(old[rows // 20 :], new[: rows // 20])) >= 0.8
        assert (trace.share_of(new) or 0) < 0.3
        assert not FitFingerprint.of("1", np.sort(old)).share_of(np.sort(new))


@pytest.mark.parametrize("rows", [200, 5000])
def test_sorted_ratings_are_known_again_by_their_counts(rows):
    random, mistaken, found = np.random.default_rng(0), 0, 0
    for _ in range(200):
        truths = random.random((2, rows)) < 0.4
        old, new = np.sort(random.binomial(4, 0.35 + 0.3 * truths) + truths / 2)
        trace = FitFingerprint.of("1", old // 1, old % 1 > 0)
        edited = np.delete(old, random.integers(rows, size=rows // 200))
        found += (trace.share_of(edited // 1, edited % 1 > 0) or 0) >= 0.8
        mistaken += bool(trace.share_of(new // 1, new % 1 > 0))
    assert found >= 180 and mistaken <= 2


@pytest.mark.parametrize("levels", [1, 4])
def test_a_shuffled_and_cut_copy_of_tied_rows_keeps_its_wider_interval(levels, kept, file, report):
    def rated(seed):
        random = np.random.default_rng(seed)
        labels = random.integers(0, 2, 200)
        return pl.DataFrame(
            {"label": labels, "score": random.binomial(levels, 0.25 + labels / 2) / 5}
        )

    kept(rated(0), ("--choose", "youden"))
    copy, new = rated(0).sample(196, shuffle=True, seed=0), rated(1)
    assert "out_of_bag" in report(kept.path, "--data", file(copy, "copy.csv"))["models"][0]
    assert "out_of_bag" not in report(kept.path, "--data", file(new, "new.csv"))["models"][0]


def test_a_guess_from_counts_is_told_and_never_replaces_a_calibrator(kept, file, report):
    old = OLD.with_columns(score=(pl.col("score") > 0.5) * 0.5 + 0.25)
    copy = file(old.sort("score"), "copy.csv")
    kept(old, ("--choose", "youden"))
    assert "may be the same rows" in report(kept.path, "--data", copy)["notes"][0]
    kept(old)
    assert not report(kept.path, "--data", copy)["models"][0]["recalibration"]["out_of_fold"]


def test_counts_find_most_edited_copies_and_mistake_few_new_batches():
    random, shares = np.random.default_rng(0), []
    for _ in range(200):
        truths = random.random((2, 300)) < 0.3
        old, new = random.binomial(4, 0.35 + 0.3 * truths).astype(float)
        trace, order = FitFingerprint.of("1", old, truths[0]), random.permutation(300)
        relabelled = truths[0] ^ (np.arange(300) < 15)
        cut, fixed = (old[order[30:]], truths[0][order[30:]]), (old[order], relabelled[order])
        shares.append(
            [trace.share_of(*rows, LIKELY) or 0 for rows in (cut, fixed, (new, truths[1]))]
        )
    cut, fixed, mistaken = np.mean(np.array(shares) >= 0.8, axis=0)
    assert cut >= 0.95 and fixed >= 0.5 and mistaken <= 0.05


def test_a_split_that_is_gone_leaves_it_frozen_with_a_warning(kept, file, report):
    before = kept(OLD.with_columns(split=np.resize(["valid", "test"], len(OLD))))
    found = report(kept.path, "--data", file(OLD, "pooled.csv"))
    assert found["models"][0]["calibration"]["brier"] == frozen_brier(before, OLD)
    assert "About 50% of these rows" in found["notes"][0]


def test_too_few_rows_to_fit_again_leave_it_frozen_with_a_warning(kept, file, report):
    before, left = kept(), pl.concat([OLD.filter(label=0), OLD.filter(label=1)[:1]])
    file(left)
    found = report(kept.path)
    assert found["models"][0]["recalibration"]["heights"] == before["recalibration"]["heights"]
    assert "flatters" in found["notes"][1]


def test_a_bound_that_the_edit_broke_is_reported(kept, file, limen):
    kept(words=("--choose", "recall>=1"))
    file(pl.concat([OLD, pl.DataFrame({"label": [1], "score": [0.001]})]))
    assert "miss that bound" in limen("report", kept.path).out


@pytest.mark.parametrize(
    "words", [("temperature", "--abstain-under", "error<=30%"), ("platt", "--positive", "b")]
)
def test_many_classes_are_fitted_again_too(words, kept, file, report):
    random = np.random.default_rng(0)
    truth = random.integers(0, 3, 150)
    odds = np.exp(random.normal(size=(150, 3)) + 1.5 * np.eye(3)[truth])
    shares = dict(zip(("p_a", "p_b", "p_c"), (odds / odds.sum(1)[:, None]).T, strict=True))
    frame = pl.DataFrame({"label": np.array(list("abc"))[truth], **shares})
    kept(frame, ("--calibrate", *words))
    [afresh] = report(file(frame[7:]), "--calibrate", *words)["models"]
    [model] = report(kept.path)["models"]
    assert all(model[key] == afresh[key] for key in ("calibration", "recalibration"))


@pytest.mark.parametrize("slip", [{"scores": []}, {"rows": 0}, {"scores": [float("nan")]}])
def test_a_damaged_trace_is_refused(slip, kept, refusal):
    kept()
    document = json.loads(kept.path.read_text())
    document["models"][0]["trace"] |= slip
    kept.path.write_text(json.dumps(document))
    assert "damaged" in refusal(kept.path)


@pytest.mark.parametrize("rows", [8, 60, 2000, 50_000])
@pytest.mark.parametrize("decimals", [1, 2, 4, 15])
def test_a_trace_takes_neither_new_rows_for_old_nor_old_for_new(rows, decimals):
    random = np.random.default_rng(0)
    for _ in range(10):
        old, new = random.beta(0.5, 2, (2, rows)).round(decimals)
        trace = FitFingerprint.of("1", old)
        assert (trace.share_of(new) or 0) < 0.8 and trace.share_of(old) in (None, 1)
        if decimals == 15:
            assert (trace.share_of(new), trace.share_of(old)) == (0, 1)
