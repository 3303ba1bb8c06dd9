"""The HTML report in Chromium, with a real mouse, finger and keys."""

import json
import re
from html import escape

import pytest

from engine import analyse, load
from engine.analysis.results import Results
from engine.sections.threshold.section import ThresholdSection
from engine.sections.threshold.sentences import describe_rates
from tests.browser import browser  # noqa: F401 (a fixture)
from tests.live_report import DESIGNS, cases, judged, page_of
from tests.oracle import recount

pytestmark = pytest.mark.browser
HOME, END, RIGHT, TAB, ESCAPE = "\ue011", "\ue010", "\ue014", "\ue004", "\ue00c"


class Reader:
    """Someone with the page in front of them."""

    def __init__(self, driver, path):
        self.driver, self.path = driver, path

    def open(self, html, width=1280, has_scripts=True):
        self.path.write_text(html, "utf-8")
        size = {"width": width, "height": 1200, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.driver.execute_cdp_cmd(
            "Emulation.setScriptExecutionDisabled", {"value": not has_scripts}
        )
        self.driver.get("about:blank")
        self.driver.get_log("performance")
        self.driver.get(self.path.as_uri())
        self.driver.implicitly_wait(10)
        if "<iframe" in html:
            self.driver.switch_to.frame(0)
        if has_scripts:
            self.driver.find_element("css selector", ".ready")
        self.driver.implicitly_wait(0)

    def sees(self, selector):
        return [e for e in self.driver.find_elements("css selector", selector) if e.is_displayed()]

    def reads(self, selector):
        return self.sees(selector)[0].text

    @property
    def threshold(self):
        return float(re.search(r"[≥≤] (-?[\d.]*\d)", self.reads(".rule"))[1])

    def _actions(self):
        from selenium.webdriver import ActionChains

        return ActionChains(self.driver, duration=20)

    def drags(self, x, y=0, figure=0, handle=0):
        dot = self.sees("figure")[figure].find_elements("css selector", ".marks circle")[handle]
        self._actions().click_and_hold(dot).move_by_offset(x, y).release().perform()

    def presses(self, *keys):
        self._actions().send_keys(*keys).perform()

    def swipes(self, x, y):
        box = self.sees(".marks circle")[0].rect
        left, top = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for kind, share in ("Start", 0), ("Move", 0.5), ("Move", 1), ("End", 1):
            points = [] if kind == "End" else [{"x": left + share * x, "y": top + share * y}]
            event = {"type": f"touch{kind}", "touchPoints": points}
            self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", event)

    def assert_shows(self, analysis):
        section = ThresholdSection(analysis, Results())
        assert self.reads(".answer") == describe_rates(analysis, section.estimates())
        rows = [" ".join(row.text.split()) for row in self.sees(".metrics tr")[1:]]
        for row, cells in zip(rows, section.outlook_table().rows, strict=True):
            assert row.startswith(" ".join(" ".join(cell.text for cell in cells).split()))


@pytest.fixture
def reader(browser, tmp_path):  # noqa: F811
    yield Reader(browser, tmp_path / "report.html")
    assert browser.get_log("browser") == []  # no error, and nothing that the policy had to refuse


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_a_drag_shows_the_engines_numbers_and_a_button_goes_back(reader, design):
    chosen = judged(choose="youden", **design)
    reader.open(page_of(chosen))
    below = [table.text for table in reader.sees("body > .table")]
    line, dot = (reader.sees(".marks circle")[index].rect for index in (0, 2))
    reader.assert_shows(chosen)
    assert not reader.sees(".away")
    reader.drags(90)
    assert reader.threshold > chosen.threshold
    assert reader.sees(".marks circle")[0].rect["x"] == pytest.approx(line["x"] + 90, abs=8)
    assert reader.sees("figure")[2].find_elements("css selector", ".marks circle")[-1].rect != dot
    reader.assert_shows(judged(threshold=reader.threshold, **design))
    assert "not the chosen threshold" in reader.reads(".away")
    assert below == [table.text for table in reader.sees("body > .table")]
    reader.sees("button")[0].click()
    reader.assert_shows(chosen)
    assert not reader.sees(".away")


def test_the_keys_step_and_escape_goes_back(reader):
    columns = cases()
    reader.open(page_of(judged()))
    reader.presses(TAB)
    seen = []
    for key in RIGHT, RIGHT, END, HOME, ESCAPE:
        reader.presses(key)
        seen.append(reader.threshold)
        counts = recount(columns["label"], columns["score"], seen[-1])
        assert all(f"{cell.upper()} {n}\n" in reader.reads(".matrix") for cell, n in counts.items())
    assert seen[3] <= columns["score"].min() < 0.5 < seen[0] < seen[1] < 0.53 and seen[4] == 0.5
    assert seen[2] > columns["score"].max()


def test_the_dot_on_a_curve_drags_too(reader):
    reader.open(page_of(judged()))
    reader.drags(60, -60, figure=2)
    assert reader.threshold < 0.4
    reader.assert_shows(judged(threshold=reader.threshold))


def test_on_a_phone_a_finger_drags_the_line_and_still_scrolls(reader):
    reader.open(page_of(judged()), width=360)
    assert reader.driver.execute_script("return document.documentElement.scrollWidth") <= 360
    reader.swipes(-70, 0)
    threshold = reader.threshold
    assert threshold == pytest.approx(0.27, abs=0.04)
    reader.swipes(20, -150)
    assert reader.threshold == threshold and reader.driver.execute_script("return scrollY") > 0


def test_either_line_of_a_band_drags(reader):
    reader.open(page_of(judged(rule_out=0.2, rule_in=0.6)))
    reader.drags(-60)
    assert reader.threshold == 0.6
    assert float(re.search(r"score < ([\d.]*\d)", reader.reads(".numbers"))[1]) < 0.15
    reader.drags(-500, handle=1)
    assert reader.threshold == 0.2 and " 0 to review" in reader.reads(".answer")


def test_each_model_has_its_own_line_in_a_sandboxed_frame(reader):
    page = escape(page_of(judged(score=["score", "amount"])))
    reader.open(
        f'<iframe sandbox="allow-scripts" width="700" height="1100" srcdoc="{page}"></iframe>'
    )
    reader.drags(50)
    reader.sees("option")[1].click()
    assert len(reader.sees(".live")) == 1 and "amount ≥" in reader.reads(".rule")
    assert not reader.sees(".away")


def test_with_scripts_off_it_is_whole_and_offers_no_control(reader):
    analysis = judged(score=["score", "amount"])
    reader.open(page_of(analysis), has_scripts=False)
    assert len(reader.sees(".live")) == 2 and len(reader.sees(".marks circle")) == 12
    assert not reader.sees("button, select, input, .hint")
    assert reader.reads(".answer") == describe_rates(
        analysis, ThresholdSection(analysis, Results()).estimates()
    )


def test_markup_in_a_name_stays_text_and_nothing_is_requested(reader):
    name, columns = '</script><!--<img src="x.png">', cases()
    labels = [name if label else "other" for label in columns["label"]]
    dataset = load({"label": labels, name: columns["score"]}, positive=name, scores=name)
    reader.open(page_of(analyse(dataset)))
    reader.drags(50)
    assert reader.reads(".rule").startswith(f"Predict {name} when {name} ≥ 0.5")
    assert reader.threshold > 0.5 and not reader.driver.find_elements("css selector", "img")
    events = (
        json.loads(entry["message"])["message"] for entry in reader.driver.get_log("performance")
    )
    sent = [
        e["params"]["request"]["url"] for e in events if e["method"] == "Network.requestWillBeSent"
    ]
    assert sent == [reader.path.as_uri()]
