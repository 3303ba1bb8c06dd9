"""What the HTML report holds for each stop of its line. `test_live_browser.py` drags it."""

import json
import re
import zlib
from base64 import b64decode
from html import escape, unescape

import numpy as np
import pytest

from engine import analyse, load
from engine.analysis.results import Results
from engine.sections.threshold.section import ThresholdSection
from engine.sections.threshold.sentences import describe_optimism, describe_rates
from tests.live_report import DESIGNS, cases, judged, page_of
from tests.oracle import recount


def lines_in(page):
    """The stops of each line of the first model."""
    return json.loads(zlib.decompress(b64decode(re.search('data-stops="(.*?)"', page)[1])))


def assert_is_as_if_typed(stop, analysis):
    section = ThresholdSection(analysis, Results())
    answer, _rule, numbers = map(unescape, stop["parts"][:3])
    assert describe_rates(analysis, section.estimates()) in answer
    for name, value, interval in section.outlook_table().rows:
        assert f"<td>{name.text}</td><td>{value.text}</td><td>{value.why or interval}<" in numbers


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_each_stop_is_what_typing_its_threshold_gives(design):
    [stops] = lines_in(page_of(judged(90, **design)))
    assert len(stops) > 20 and sum(stop["isChosen"] for stop in stops) == 1
    for stop in stops[::7]:
        assert_is_as_if_typed(stop, judged(90, threshold=float(stop["threshold"]), **design))


def test_stops_with_few_labels_are_estimates_for_all_rows():
    columns = cases(300)
    is_known = np.arange(300) % np.where(columns["score"] > 0.4, 1, 4) == 0
    labels = np.where(is_known, columns["label"].astype(int), None).tolist()
    dataset = load({"label": labels, "score": columns["score"]}, unlabelled="estimate")
    assert dataset.strata
    for stop in lines_in(page_of(analyse(dataset)))[0][::15]:
        assert_is_as_if_typed(stop, analyse(dataset, threshold=float(stop["threshold"])))


def test_only_the_chosen_stop_has_the_rule_and_its_optimism():
    tuned = judged(90, choose="f1")
    [stops] = lines_in(page_of(tuned))
    warning = describe_optimism(tuned, ThresholdSection(tuned, Results()).evaluator.optimism())
    [chosen] = [stop for stop in stops if "chosen for" in stop["parts"][1]]
    assert chosen["isChosen"] and float(chosen["threshold"]) == tuned.threshold
    assert [stop for stop in stops if escape(warning) in stop["parts"][2]] == [chosen]
    assert_is_as_if_typed(chosen, tuned)


def test_each_line_of_a_band_stops_at_the_other():
    columns = cases(90)
    strict, lenient = lines_in(page_of(judged(90, rule_out=0.2, rule_in=0.6)))
    bands = [(0.2, float(stop["threshold"])) for stop in strict]
    bands += [(float(stop["threshold"]), 0.6) for stop in lenient]
    assert min(len(strict), len(lenient)) > 10
    for stop, (low, high) in zip(strict + lenient, bands, strict=True):
        cleared, flagged = (columns["score"] < low).sum(), (columns["score"] >= high).sum()
        assert low <= high
        assert f"{cleared} cleared, {90 - cleared - flagged} to review" in stop["parts"][0]


def test_a_tiny_file_gives_away_no_score_and_no_other_cell():
    columns = {name: cells[:9] for name, cells in cases().items() if name in ("label", "score")}
    names = [f"Patient {letter}" for letter in "ABCDEFGHI"]
    page = page_of(analyse(load(columns | {"name": names})))
    [stops] = lines_in(page)
    text = re.sub("<.*?>", " ", page + "".join(part for stop in stops for part in stop["parts"]))
    assert not any(cell in text for cell in (*names, *(f"{s:.4g}" for s in columns["score"])))
    assert "By threshold" not in page
    for stop in stops:
        threshold = float(stop["threshold"])
        assert threshold == round(threshold * 20) / 20
        found = recount(columns["label"], columns["score"], threshold)
        assert f"TP {found['tp']}<" in stop["parts"][2] and f"FP {found['fp']}<" in stop["parts"][2]


@pytest.mark.parametrize("scores", [[3] * 4, [-np.inf, 0, 1, np.inf], [0, 1e-320, 1e300, 5e-324]])
def test_odd_scores_still_make_a_page(scores):
    analysis = analyse(load({"label": [0, 1, 0, 1], "score": scores}, scores="score"))
    assert sum(stop["isChosen"] for stop in lines_in(page_of(analysis))[0]) == 1


def test_without_a_threshold_the_page_has_no_script():
    page = page_of(analyse(load({"actual": [0, 1, 1, 0], "predicted": [0, 1, 0, 0]})))
    assert "Confusion matrix" in page and "<script" not in page and "data-stops" not in page


def test_a_large_report_has_hundreds_of_stops_in_under_500_kb():
    page = page_of(judged(60_000, **DESIGNS["row costs"]))
    assert len(lines_in(page)[0]) >= 100 and len(page.encode()) < 500_000
    page = page_of(judged(60_000))
    assert len(lines_in(page)[0]) >= 190 and len(page.encode()) < 500_000
