"""Thousands of seeded actions over the real window, with a recount after each."""

import gc
import multiprocessing
import random
import threading
import weakref

import numpy as np
import polars as pl
import psutil
import pytest
from PySide6.QtCore import Qt

from engine.documents.opening import Request
from engine.reading.options import ReadOptions
from engine.training.recipes import Plan
from gui.pages.tabs import PAGES
from gui.panes.calibration import MakeProbabilitiesPane, RecalibratePane
from gui.panes.class_abstention import AbstainPane
from gui.panes.models import ByFoldPane
from gui.panes.parts import PartsPane
from gui.panes.rule import RulePane
from gui.panes.shipping import DecisionPane
from gui.panes.slices import SlicesPane
from gui.state.thresholds import step_threshold
from gui.widgets.cell_button import CellButton
from gui.widgets.chart_pane import ChartPane
from gui.widgets.conditions_form import ConditionsForm
from gui.widgets.tabbed import Tabbed
from gui.widgets.table_view import ResultTableView
from tests.gui.driver import PLAIN, Driver
from tests.gui.recount import assert_screen
from tests.gui.walk_tables import stacked, tables


class Walk:
    """Each method named `do_…` is something that a person may do next."""

    def __init__(self, folder, seed):
        self.folder, self.dice, self.tables = folder, random.Random(seed), tables(seed)
        for name, table in self.tables.items():
            (stacked(table) if name == "stacked" else table).write_csv(folder / f"{name}.csv")
        self.other_threads = set(threading.enumerate())  # Spark's test leaves one of its own
        self.start()

    def start(self):
        self.app = Driver(self.folder / "settings")
        self.app.store.update(topic="digits")  # the lesson shows other data than the walk recounts
        self.do_open()

    def step(self):
        actions = [name for name in dir(self) if name.startswith("do_")]
        rarity = {"do_drag": 8, "do_page": 5, "do_click": 5, "do_train": 0.2, "do_close": 0.1}
        rarity |= {"do_filter": 4, "do_pick": 4, "do_slice": 3, "do_open": 3}
        rarity |= {"do_band": 4, "do_assume": 4, "do_recalibrate": 4}
        [action] = self.dice.choices(actions, [rarity.get(name, 2) for name in actions])
        getattr(self, action)()
        self.check()

    def check(self):
        self.app.settle()
        assert_screen(self.app, self.tables[self.app.analysis.dataset.name[:-4]])

    def request(self):
        richest = ["gaps", "stacked", "folds", "splits", "class folds"]
        name = self.dice.choice([*self.tables, *richest * 3])
        weight = "w" * ("w" in self.tables[name]) or None
        score_of = "positive" if name == "separable" else None  # or its direction is asked about
        return Request(self.folder / f"{name}.csv", ReadOptions(weight=weight, score_of=score_of))

    def do_open(self):
        for _ in range(self.dice.choice([1, 1, 3])):  # only the last may show
            self.app.documents.open(request := self.request())
        self.app.settle()
        assert self.app.analysis.dataset.name == request.source.name

    def do_drag(self):
        plots = [pane.plot for pane in self.app.panes(ChartPane) if pane.plot.isVisible()]
        if plots:
            plot, somewhere = self.dice.choice(plots), self.dice.uniform
            size = plot.area.width(), plot.area.height()
            inside = [somewhere(0, side) for side in size]
            points = ([somewhere(-0.2, 1.2) * side for side in size] for _ in range(2))
            keys = self.dice.choice([PLAIN] * 4 + [Qt.KeyboardModifier.ShiftModifier])
            self.app.drag(plot, inside, *points, modifier=keys)

    def do_page(self):
        self.app.command(self.dice.choice(PAGES).title)

    def do_click(self):
        widgets = self.app.panes(CellButton) + self.app.panes(ResultTableView)
        match self.dice.choice(widgets or [None]):
            case ResultTableView() as table if table.rows.rowCount():
                self.app.click_row(table, self.dice.randrange(min(3, table.rows.rowCount())))
            case CellButton() as cell:
                self.app.click(cell)

    def do_switch(self):
        bar = self.app.window.toolbar
        choice = self.dice.choice([bar.model, bar.positive, bar.direction])
        if choice.isEnabled() and choice.isVisible():
            self.app.pick_at(choice, self.dice.randrange(choice.count()))

    def do_tab(self):
        for tabs in (slot.tabs for slot in self.app.panes(Tabbed)):
            index = self.dice.choice(list(filter(tabs.isTabVisible, range(tabs.count()))))
            self.app.click(tabs, tabs.tabRect(index).center())

    def do_filter(self):
        columns, dice = self.app.analysis.dataset.columns.names, self.dice
        filters = [
            ("site", dice.choice("=≠"), dice.choice("nnswx")),
            ("age", dice.choice("<≤>≥≠"), dice.choice(["30", "45.5", "60", "88"])),
            ("fold", dice.choice("≠≤="), dice.choice("123")),
        ]
        if possible := [one for one in filters if one[0] in columns]:
            self.app.add_filter(*dice.choice(possible))

    def do_remove_filter(self):
        if chips := [chip for chip in self.app.window.chips.filters.values() if chip.isVisible()]:
            self.app.click(self.dice.choice(chips))

    def do_split(self):
        if (chip := self.app.window.chips.split).isVisible():
            self.app.choose_split(self.dice.choice(chip.menu().actions()).text())

    def do_ship(self):
        self.app.command("Ship")
        for ships in (pane.ships for pane in self.app.panes(DecisionPane) if pane.ships.count()):
            self.app.pick_at(ships, self.dice.randrange(ships.count()))

    def do_go_back(self):
        if (back := self.app.window.toolbar.back).isVisible():
            self.app.click(back)

    def do_slice(self):
        self.app.command("Slices")
        for pane in self.app.panes(SlicesPane):
            offered = map(pane.by.itemText, range(pane.by.count()))
            columns = [name for name in offered if name in ("site", "age", "fold", "split")]
            self.app.pick(pane.by, self.dice.choice(columns))
            self.check()
            if pane.table.isVisible() and self.dice.random() < 0.5:
                self.app.click_row(pane.table, self.dice.randrange(pane.table.rows.rowCount()))

    def do_pick(self):
        """Splits or folds, or the figure that is shown by fold."""
        self.app.command(self.dice.choice(["Overview", "Compare"]))
        self.do_tab()
        choices = [pane.kind for pane in self.app.panes(PartsPane)]
        choices += [pane.shown for pane in self.app.panes(ByFoldPane)]
        for choice in (one for one in choices if one.isVisible()):
            self.app.pick_at(choice, self.dice.randrange(choice.count()))

    def do_key(self):
        self.app.window.stack.setFocus()
        self.app.press(self.dice.choice([Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Escape]))

    def do_type(self):
        if (field := self.app.window.toolbar.threshold).isEnabled() and field.isVisible():
            self.app.type(field, self.dice.choice(["0", "0,25", "-1e9", "inf", "half", "1e-300"]))

    def do_choose(self):
        if (button := self.app.window.toolbar.choose).isEnabled() and button.isVisible():
            self.dice.choice(button.menu().actions()).trigger()
            self.app.settle()
            for pane in self.app.panes(RulePane):
                self.app.type(pane.form.bound, pane.form.bound.text())

    def do_assume(self):
        self.app.decide()
        for pane in self.app.panes(ConditionsForm):
            field = self.dice.choice([pane.cost_fn.edit, pane.cost_fp.edit, pane.prevalence])
            self.app.type(field, self.dice.choice(["", "1", "20", "-3", "amount", "amount"]))
            self.check()
            cost = self.dice.choice([pane.cost_fn, pane.cost_fp])
            self.app.pick_at(cost, self.dice.randrange(cost.count()))

    def do_band(self):
        self.app.decide()
        for pane in self.app.panes(RulePane):
            if not pane.switch.isChecked() or self.dice.random() < 0.2:
                self.app.click(pane.switch)
                self.check()
            field = self.dice.choice([pane.rule_out, self.app.window.toolbar.threshold])
            form = self.dice.choice([pane.rule_out_form, pane.form])
            if field.isVisible() and self.dice.random() < 0.5:
                self.app.type(field, self.dice.choice(["0.2", "0.7", "-1e5", "-inf", "low"]))
            elif form.isVisible():
                self.app.pick(form.objective, self.dice.choice(["Recall at least", "Best F1"]))
        for pane in self.app.panes(AbstainPane):
            self.app.type(pane.least, self.dice.choice(["", "0.5", "0.8", "90"]))
        self.check()
        self.app.command(self.dice.choice(["Overview", "Compare", "Decide"]))

    def do_recalibrate(self):
        self.app.calibrate()
        self.check()
        for pane in self.app.panes(MakeProbabilitiesPane):
            self.app.click(pane.make)
            self.check()
        for pane in self.app.panes(RecalibratePane):
            self.app.pick_at(pane.method, self.dice.randrange(pane.method.count()))

    def do_command(self):
        commands = "Undo Undo Undo Redo Reload Intervals scikit Reset"
        self.app.command(self.dice.choice(commands.split()))

    def do_hurry(self):
        """Several things at once, with no wait for the work that they start."""
        store, bar = self.app.store, self.app.window.toolbar
        store.view_target(bar.positive.itemText(0))
        step_threshold(store, 1)
        self.dice.choice([store.undo, store.redo])()
        self.dice.choice([self.app.documents.reload, store.jobs.cancel_announced])()

    def do_train(self):
        self.app.documents.train(Plan(5, ("forest",), "textbook"))
        self.app.until(multiprocessing.active_children)
        self.app.store.jobs.cancel_announced()

    def do_close(self):
        self.app.documents.train(Plan(5, ("sgd",), "textbook"))
        self.app.until(multiprocessing.active_children)
        self.app.close()
        self.assert_nothing_runs()
        self.start()

    def assert_nothing_runs(self):
        assert not multiprocessing.active_children()
        assert set(threading.enumerate()) <= self.other_threads


@pytest.mark.parametrize(
    ("seed", "steps"), [(0, 240), pytest.param(1, 5000, marks=pytest.mark.slow)]
)
def test_every_number_on_screen_survives_a_recount(seed, steps, qtbot, tmp_path):
    walk = Walk(tmp_path, seed)
    try:
        for _ in range(steps):
            walk.step()
        walk.do_close()
    finally:
        walk.app.close()
    walk.assert_nothing_runs()


def test_opening_a_hundred_files_leaves_memory_flat(app, tmp_path):
    dice, rows, opened, used = np.random.default_rng(0), 50_000, [], []
    for number in range(100):
        columns = {"label": dice.integers(0, 2, rows), "site": dice.integers(0, 3, rows)}
        columns |= {name: dice.random(rows) for name in ("a_score", "b_score")}
        pl.DataFrame(columns).write_parquet(path := tmp_path / f"{number}.parquet")
        app.open(path)
        path.unlink()
        if number < 20:
            app.command(PAGES[number % len(PAGES)].title)
        opened.append(weakref.ref(app.analysis.dataset))
        if number % 33 == 0:
            gc.collect()
            used.append(psutil.Process().memory_info().rss)
    assert [one() is not None for one in opened] == [False] * 99 + [True]
    assert used[-1] - used[1] < 40e6  # keeping those 66 files would take 200 MB
