"""Races between jobs and the GUI thread, each forced one way with events."""

import threading

import pytest
from PySide6.QtCore import QObject

from engine.base.errors import Problem
from gui.state.jobs import Jobs

PATIENCE = 10  # seconds; only a failing test waits this long
OUTCOMES = ["a result", Problem("a refusal"), MemoryError(), KeyError("a bug")]


class Held:
    """Work that waits to be released, and never asks whether it has been cancelled."""

    def __init__(self, outcome):
        self.outcome, self.thread = outcome, None
        self.started, self.released = threading.Event(), threading.Event()

    def __call__(self, progress):
        self.thread = threading.current_thread()
        self.started.set()
        assert self.released.wait(PATIENCE)
        if isinstance(self.outcome, BaseException):
            raise self.outcome
        return self.outcome


class Bench:
    def __init__(self, qtbot):
        self.qtbot, self.parent, self.heard = qtbot, QObject(), []
        self.jobs = Jobs(self.parent)

    def start(self, work, lane="lane", **options):
        self.jobs.start(lane, work, self.heard.append, self.heard.append, **options)
        return work

    def hold(self, outcome, lane="lane", **options):
        work = self.start(Held(outcome), lane, **options)
        assert work.started.wait(PATIENCE)
        return work

    def finish(self, *held):
        for work in held:
            work.released.set()
        self.qtbot.waitUntil(lambda: self.jobs.is_idle, timeout=1000 * PATIENCE)


@pytest.fixture
def bench(qtbot):
    made = Bench(qtbot)
    yield made
    made.jobs.close()


def test_work_runs_off_the_gui_thread_and_reports_on_it(bench):
    threads = []

    def done(worker):
        threads.extend((worker, threading.current_thread()))

    bench.jobs.start("lane", lambda _: threading.current_thread(), done, pytest.fail)
    bench.finish()
    assert [thread is threading.main_thread() for thread in threads] == [False, True]


def test_a_problem_is_delivered(bench):
    bench.finish(bench.hold(problem := Problem("a refusal")))
    assert bench.heard == [problem]


def test_a_bug_fails_the_job_and_is_raised_on_the_gui_thread(bench, qtbot):
    with qtbot.captureExceptions() as raised:
        bench.finish(bench.hold(KeyError("a bug")))
    assert [kind for kind, *_ in raised] == [KeyError]
    assert [type(one) for one in bench.heard] == [Problem]


@pytest.mark.parametrize("outcome", OUTCOMES, ids=repr)
def test_a_cancelled_job_that_finishes_anyway_is_never_heard(outcome, bench):
    work = bench.hold(outcome)
    bench.jobs.cancel("lane")
    assert not bench.jobs.is_busy("lane") and bench.jobs.progress is None
    bench.finish(work)
    assert bench.heard == []


@pytest.mark.parametrize("outcome", OUTCOMES, ids=repr)
def test_a_job_cancelled_between_finishing_and_delivery_is_never_heard(outcome, bench):
    work = bench.hold(outcome)
    work.released.set()
    work.thread.join()
    bench.jobs.cancel("lane")
    bench.finish()
    assert bench.heard == []


def test_cancelled_work_stops_at_its_next_progress(bench):
    held, passed = Held(None), []

    def work(progress):
        held(progress)
        progress("Counting", None)
        passed.append(True)

    bench.start(work)
    bench.jobs.cancel("lane")
    bench.finish(held)
    assert passed == bench.heard == []


def test_only_the_newest_job_of_a_lane_reports(bench):
    first = bench.hold("first")
    second, third = bench.start(Held("second")), bench.start(Held("third"))
    assert third.thread is None  # one thread to a lane
    bench.finish(first, second, third)
    assert bench.heard == ["third"] and not second.started.is_set()


def test_cancel_in_the_status_bar_spares_other_lanes_that_are_unannounced(bench):
    loud, quiet = bench.hold("loud", "a"), bench.hold("quiet", "b", is_announced=False)
    bench.jobs.cancel_announced()
    bench.finish(loud, quiet)
    assert bench.heard == ["quiet"]


def test_close_waits_for_what_runs_and_starts_nothing_more(bench, qapp, monkeypatch):
    running, waiting = bench.hold("running"), bench.start(Held("waiting"))
    join = running.thread.join

    def release_and_join():
        """So the work can end only if `close` waits for it."""
        running.released.set()
        join()

    monkeypatch.setattr(running.thread, "join", release_and_join)
    bench.jobs.close()
    assert not running.thread.is_alive()
    late = bench.start(Held("late"))
    qapp.processEvents()
    assert bench.jobs.is_idle and bench.heard == []
    assert not waiting.started.is_set() and not late.started.is_set()


def test_a_queue_runs_one_job_at_a_time_and_holds_up_nothing_else(bench):
    first = bench.hold(0, "bootstrap 0", queue="bootstrap")
    rest = [bench.start(Held(at), f"bootstrap {at}", queue="bootstrap") for at in range(1, 20)]
    edit, rows = bench.hold("edit", "analyse"), bench.hold("rows", "rows", queue="rows")
    assert not any(work.started.is_set() for work in rest)
    bench.finish(first, *rest, edit, rows)
    assert [one for one in bench.heard if isinstance(one, int)] == list(range(20))


def test_a_job_cancelled_in_its_queue_never_runs(bench):
    first, second = bench.hold("first", "a", queue="q"), bench.start(Held("second"), "b", queue="q")
    assert bench.jobs.is_busy("b")
    bench.jobs.cancel_announced()
    assert bench.jobs.progress is None
    bench.finish(first, second)
    assert bench.heard == [] and not second.started.is_set()


def test_what_is_still_wanted_goes_ahead_in_its_queue(bench, qtbot):
    held = [bench.start(Held(lane), lane, queue="q") for lane in "abcd"]
    held[0].released.set()
    qtbot.waitUntil(lambda: bench.heard == ["a"])
    bench.jobs.prioritise("d")
    bench.finish(*held)
    assert bench.heard == list("abdc")


def test_only_queued_work_waits_for_a_frame(bench, monkeypatch):
    monkeypatch.setattr("gui.state.jobs._LONGEST_FRAME", PATIENCE)
    with bench.jobs.pausing_queues():
        queued = bench.start(Held("queued"), "a", queue="q")
        urgent = bench.hold("urgent", "b")
        assert not queued.started.wait(0.05)
    bench.finish(queued, urgent)
    assert sorted(bench.heard) == ["queued", "urgent"]


def test_close_starts_nothing_that_is_queued(bench):
    running, queued = bench.hold("running", "a", queue="q"), Held("queued")
    bench.start(queued, "b", queue="q")
    running.released.set()
    bench.jobs.close()
    assert bench.jobs.busy_lanes == [] and not queued.started.is_set()
