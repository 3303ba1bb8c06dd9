"""A new batch against what an analysis saved of its own rows."""

import json
import shlex
import shutil

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats
from scipy.special import expit, softmax

import engine
from engine.analysis.overrides import Overrides
from engine.dataset.grouping import SliceSpec
from engine.documents.batches import check_batch
from engine.documents.opening import Request
from engine.inference.drift import Design, Share
from engine.reading.options import ReadOptions
from engine.reading.table import Table
from engine.sections.batch.drift import Drift
from engine.sections.batch.section import describe_drift
from engine.sections.batch.summary import Summary
from tests.benchmarks.drift import DESIGNS, rates
from tests.oracle import DATA


def month(seed, rows=4000, in_brazil=0.0, gap=3.5, share=0.02):
    dice = np.random.default_rng(seed)
    truth, country = dice.random(rows) < share, dice.choice(["US", "DE", "BR", "JP"], rows)
    logits = dice.normal(-4, 1.3, rows) + gap * truth + in_brazil * (country == "BR")
    return pl.DataFrame(
        {
            "id": [f"case-{seed}-{row}" for row in range(rows)],
            "label": np.where(truth, "yes", "no"),
            "score": expit(logits),
            "country": country,
            "vip": pl.Series(dice.choice(["yes", "no", ""], rows)).replace("", None),
            "amount": dice.lognormal(4, 1, rows),
        }
    )


@pytest.fixture
def keep(report, file, tmp_path):
    """Saves an analysis, and deletes its data."""

    def save(frame, *words):
        path, saved = file(frame, "old.csv"), tmp_path / "a.limen"
        report(path, *words, "--save", saved)
        path.unlink()
        return saved

    return save


@pytest.fixture
def checked(report, file):
    return lambda saved, frame, *words: report(saved, "--data", file(frame), *words)["models"][0]


def test_an_unlabelled_batch_breaks_its_cap_in_one_segment(keep, file, report, limen):
    old, new = month(0), month(1, in_brazil=1.6).drop("label")
    saved = keep(old, "--choose", "flagged<=2%")
    found = report(saved, "--data", file(new))
    [model] = found["models"]
    drift, is_flagged = model["drift"], new["score"] >= model["threshold"]
    assert (found["label"], found["rows"], found["skipped_rows"]) == (None, 4000, 0)
    assert (model["recall"], model["fn"], drift["change"]) == (None, None, None)
    assert model["flagged_share"] == is_flagged.mean() > 0.04
    assert drift["flagged_share_before"] == (old["score"] >= model["threshold"]).mean()
    assert drift["ks"] == approx(stats.ks_2samp(old["score"], new["score"]).statistic, abs=0.01)
    tenths = np.quantile(old["score"], np.arange(1, 10) / 10)
    shares = np.bincount(tenths.searchsorted(new["score"])) / 4000
    assert drift["psi"] == approx((shares - 0.1) @ np.log(shares / 0.1), rel=0.05)
    [segment] = drift["segments"]
    assert (drift["shifted"], segment["column"], segment["value"]) == (True, "country", "BR")
    assert segment["after"] == approx(is_flagged.filter(new["country"] == "BR").mean(), abs=1e-6)
    text = limen("report", saved, "--data", file(new)).out
    assert f"{is_flagged.mean():.1%} breaks the saved bound: at most 2% flagged" in text
    assert "case-" not in saved.read_text() and saved.stat().st_size < 15_000


@pytest.mark.parametrize("labels", [[], [pl.lit(None).alias("label")]], ids=["absent", "blank"])
def test_without_labels_only_a_gate_that_needs_none_can_pass(labels, keep, file, limen):
    new = file(month(1, 500).drop("label").with_columns(labels))
    words = "report", keep(month(0, 500), "--by", "country"), "--data", new
    assert limen(*words, "--require", "flagged_share<=0.1").status == 0
    assert limen(*words, "--require", "flagged_share>=0.1").status == 1
    assert "no labels" in limen(*words, "--save", new.with_suffix(".limen")).err
    for option in "--require", "--require-each":
        done = limen(*words, option, "fn<=1000")
        assert done.status and "no labels" in done.err
    file(pl.read_csv(new).with_columns(pl.when(country="US").then("score")))
    assert "left out" in limen(*words, "--require", "flagged_share<=0.1").err


def test_a_labelled_batch_has_each_change_though_the_analysis_has_test_rows(keep, checked):
    old = month(0, share=0.2).with_columns(split=np.tile(["validation", "test"], 2000))
    new, test = month(1, share=0.2, gap=2), old.filter(split="test")
    drift = checked(keep(old, "--threshold", "0.2"), new)["drift"]
    hits = [part.filter(label="yes")["score"].to_numpy() >= 0.2 for part in (test, new)]
    change = hits[1].mean() - hits[0].mean()
    margin = 1.96 * np.hypot(*map(stats.sem, hits))
    assert (drift["before"]["recall"], drift["change"]["recall"]) == approx(
        (hits[0].mean(), change)
    )
    assert drift["change_intervals"]["recall"] == approx(
        [change - margin, change + margin], abs=0.005
    )
    assert any(note.startswith("Recall: from") for note in drift["notes"])


def test_an_unsaved_analysis_checks_a_batch_and_a_quantity_keeps_its_ranges():
    old = Request(
        Table.of(month(0), "old"), overrides=Overrides(slices=SliceSpec(("amount",)))
    ).open()
    new = month(1).with_columns(pl.col("amount") * 2).drop("label")
    [drift] = check_batch(old, Table.of(new, "new"), ReadOptions())
    top = drift.segments[0]
    assert (top.column, top.outcome, drift.is_shifted) == ("amount", None, False)
    assert top.after == approx((new["amount"] >= float(top.value.removeprefix("≥ "))).mean())


def test_several_batches_make_a_line_and_the_library_agrees(keep, file, report):
    saved = keep(month(0), "--threshold", "0.2")
    paths = [file(month(1, 1000, shift).drop("label"), f"{shift}.csv") for shift in (0, 3)]
    [model] = report(saved, "--data", paths[0], "--data", paths[1])["models"]
    assert [(part["name"], part["shifted"]) for part in model["batches"]] == [
        ("0.csv", False),
        ("3.csv", True),
    ]
    assert engine.check_batch(saved, paths[1])["models"][0]["drift"] == model["drift"]
    with pytest.warns(UserWarning, match="has shifted"):
        engine.apply(saved, paths[1])


def test_a_batch_needs_neither_the_old_file_of_labels_nor_the_costs(keep, file, checked):
    old, new = month(0, 500), month(1, 300).drop("label", "amount")
    labels = file(old.select("id", "label"), "labels.csv")
    saved = keep(old.drop("label"), "--labels", labels, "--cost-fn", "amount")
    found = checked(saved, new)
    labels.unlink()
    assert checked(saved, new) == found and (found["drift"]["rows"], found["tp"]) == (300, None)


def test_stacked_models_need_no_labels(keep, file, report):
    stacked = pl.read_csv(DATA / "studies/stacked-no-id.csv")
    words = "--data", file(stacked.drop("y_true")), "--require", "flagged_share<1"
    models = report(keep(stacked), *words)["models"]
    assert [model["drift"]["ks"] for model in models] == [0, 0]


def test_another_threshold_is_not_taken_for_a_shift(keep, checked):
    drift = checked(keep(month(0)), month(1), "--threshold", "0.01")["drift"]
    assert (drift["shifted"], drift["flagged_share_before"], drift["before"]) == (False, None, None)


def animals(kind, seed, more_owls=0.0):
    dice, names = np.random.default_rng(seed), np.array(["cat", "dog", "owl"])
    truth = dice.integers(3, size=600)
    logits = dice.normal(size=(600, 3)) + 2 * np.eye(3)[truth] + [0, 0, more_owls]
    if kind == "labels":
        columns = {f"{name}_true": (truth == at).astype(int) for at, name in enumerate(names)}
        return columns, {f"{name}_score": expit(logits[:, at] - 1) for at, name in enumerate(names)}
    if kind == "scores":
        shares = softmax(logits, axis=1)
        return {"label": names[truth]}, {
            f"p_{name}": shares[:, at] for at, name in enumerate(names)
        }
    return {"label": names[truth]}, {"prediction": names[logits.argmax(1)]}


@pytest.mark.parametrize("kind", ["labels", "scores", "predictions"])
def test_every_task_is_compared(kind, keep, checked):
    def both(*args):
        truth, outputs = animals(kind, *args)
        return pl.DataFrame(truth | outputs)

    saved = keep(both(0))
    like = checked(saved, both(1))
    assert like["drift"]["shifted"] is False
    assert like["drift"]["change"]["macro_f1"] == approx(
        like["macro_f1"] - like["drift"]["before"]["macro_f1"]
    )
    moved = checked(saved, pl.DataFrame(animals(kind, 1, 1.5)[1]))
    assert (moved["drift"]["shifted"], moved["macro_f1"]) == (True, None)
    [owls] = (part for part in moved["drift"]["outcomes"] if part["outcome"] == "owl")
    assert owls["has_moved"] and owls["after"] > owls["before"] + 0.1


def test_the_share_sent_to_review_is_compared(keep, checked):
    old, new = month(0), month(1, in_brazil=2).drop("label")
    drift = checked(keep(old, "--rule-out", "0.05", "--rule-in", "0.5"), new)["drift"]
    wanted = [part["score"].is_between(0.05, 0.5).mean() for part in (old, new)]
    assert [drift["review_share_before"], drift["review_share"]] == wanted
    drift = checked(keep(old, "--rule-out", "flagged<=10%", "--rule-in", "0.5"), new)["drift"]
    assert drift["bounds"][0]["value"] == approx(drift["flagged_share"] + drift["review_share"])
    assert any(
        "breaks the saved bound: at most 10% flagged or in review" in n for n in drift["notes"]
    )
    truth, scores = animals("scores", 0)
    saved = keep(pl.DataFrame(truth | scores), "--abstain-under", "coverage>=90%")
    [bound] = checked(saved, pl.DataFrame(scores) * 0.8 + 0.2 / 3)["drift"]["bounds"]
    assert bound["value"] > 0.15 and not bound["met"]


@pytest.mark.parametrize(
    "columns", [["score"], ["id", "score"], ["country", "vip", "score"], ["country", "score"]]
)
def test_a_batch_by_itself_is_told_what_to_run(columns, keep, file, limen, tmp_path):
    saved, batch = keep(month(0, 400)), file(month(1, 400)[columns], "next month.csv")
    alone = limen("report", batch)  # a lone yes-or-no column is taken for the truth
    commands = (alone.out if "vip" in columns else alone.err).splitlines()[-2:]
    names = {"SAVED.limen": saved, "OUT.csv": tmp_path / "out.csv"}
    check, apply = ([names.get(word, word) for word in shlex.split(line)[1:]] for line in commands)
    assert "no shift" in limen(*check).out
    assert limen(*apply).status == 0 and pl.read_csv(names["OUT.csv"])["decision"].count() == 400


def test_a_labelled_file_is_not_called_a_batch(file, refusal):
    rows = month(0, 400).select("score", label=pl.col("country").replace({"US": "DE", "JP": "BR"}))
    assert "batch" not in refusal(file(rows)) + refusal(file(rows), "--label", "missing")


def test_no_person_or_rare_value_is_saved(keep):
    people = pl.Series(np.tile(["Ana", "Bo", "Cy", "Di"], 100))
    old = month(0, 400).with_columns(patient=people, job=pl.Series(["judge"] + ["cook"] * 399))
    text = keep(old, "--pool", "--by", "patient").read_text()
    assert "cook" in text and 'judge"' not in text and "Ana" not in text


@pytest.mark.parametrize("name", ["format-1/logits", "format-2/range-logits"])
def test_an_older_analysis_uses_its_data_or_says_that_it_is_gone(name, report, tmp_path):
    for folder in "format-1", "format-2":
        shutil.copytree(DATA / folder, tmp_path / folder)
    words = tmp_path / f"{name}.limen", "--data", DATA / "format-1/logits.csv"
    assert report(*words)["models"][0]["drift"]["ks"] == 0
    (tmp_path / "format-1/logits.csv").unlink()
    drift = report(*words)["models"][0]["drift"]
    assert drift["shifted"] is None and "its data is gone" in drift["notes"][0]


@pytest.mark.parametrize("factor", [100, 0.01])
def test_a_range_from_format_2_still_guards_the_scale(factor, tmp_path):
    saved = shutil.copy(DATA / "format-2/range-logits.limen", tmp_path)
    rows = pl.read_csv(DATA / "format-1/logits.csv")
    assert len(engine.apply(saved, rows)) == len(rows)
    with pytest.raises(engine.Problem, match="another scale"):
        engine.apply(saved, rows.with_columns(pl.col(pl.Float64) * factor))


def test_a_saved_summary_needs_no_data_and_is_checked(checked, refusal, file, tmp_path):
    sample, new = DATA / "format-3/fraud.limen", month(1, in_brazil=2).drop("label")
    assert checked(sample, new)["drift"]["segments"][0]["value"] == "BR"
    document = json.loads(sample.read_text("utf-8"))
    document["models"][0]["summary"]["outcomes"]["yes"] = [2, -1]
    (edited := tmp_path / "edited.limen").write_text(json.dumps(document))
    assert "damaged" in refusal(edited, "--data", file(new))


def margins(seed, rows, share, gap):
    dice = np.random.default_rng(seed)
    truth = dice.random(rows) < share
    return truth.astype(int), 1.5 * dice.normal(size=rows) + gap * (truth - 0.5)


@pytest.mark.parametrize(("share", "gap"), [(0.02, 4), (0.5, 3), (0.05, 8), (0.5, 12), (0.3, 16)])
def test_apply_refuses_another_scale_and_no_honest_batch(share, gap, keep, limen, file, tmp_path):
    def run(saved, scores, *words):
        new = file(pl.DataFrame({"score": scores}))
        return limen("apply", saved, new, "--out", tmp_path / "out.csv", *words)

    (truth, old), new = margins(0, 2000, share, gap), margins(1, 1000, share, gap)[1]
    honest = new, new[:1], new[:20], *(margins(2, 500, only, gap)[1] for only in (0, 1))
    for scale, broken in (np.asarray, new + 8), (expit, expit(new) / 100):
        saved = keep(pl.DataFrame({"label": truth, "score": scale(old)}))
        assert "another scale" in run(saved, broken).err
        assert run(saved, broken, "--trust-scale").status == 0
        assert [run(saved, scale(scores)).status for scores in honest] == [0] * len(honest)
        assert "has shifted" in run(saved, scale(new + 1.5)).out
        assert "shifted" not in run(saved, scale(new)).out


def test_the_test_of_two_shares_is_scipys():
    table = [[30, 970], [12, 188]]
    wanted = stats.chi2_contingency(table, lambda_="log-likelihood").pvalue
    assert Share(0.03, 1000).p_against(Share(0.06, 200)) == approx(wanted)


def test_copies_within_a_cluster_add_nothing_and_counts_do():
    groups = np.arange(400) % 2
    copied = Design(np.ones(4000, int), np.repeat(np.arange(400), 10))
    assert copied.shares(np.repeat(groups, 10), 2)[0] == approx((0.5, 400), rel=0.02)
    assert Design(np.full(400, 10)).shares(groups, 2)[0] == (0.5, 4000)


def test_a_clear_but_tiny_change_is_no_shift():
    decider = engine.analyse(engine.load({"label": [0, 1], "score": [0.1, 0.9]})).decider
    before, after = (Summary(10**7, "raw", {}, {"1": Share(share, 1e7)}) for share in (0.1, 0.11))
    assert "no shift" in next(describe_drift(Drift("new", "m", "m", decider, before, after)))


@pytest.mark.parametrize("design", DESIGNS)
def test_like_batches_are_seldom_shifted_and_a_shift_is_found(design):
    assert rates(40, design, 300, 300)[0] <= 0.05
    assert rates(3, design, 1000, 1000, shift=2.5)[0] == 1
