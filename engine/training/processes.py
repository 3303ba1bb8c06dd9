"""Run calls in child processes, because a `fit` cannot be interrupted from a thread."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from ..base.errors import Problem
from ..base.progress import Progress
from ..base.translation import _

T = TypeVar("T")

# Three folds sharing two cores finish sooner than two and then one.
_AT_ONCE = max(3, os.cpu_count() or 1)


def run_apart(calls: Sequence[Callable[[], T]], doing: str, progress: Progress) -> list[T]:
    """Results in order. If `progress` raises, every process is killed before this returns."""
    context = multiprocessing.get_context("spawn")
    waiting = list(enumerate(calls))
    running: dict[Any, tuple[int, BaseProcess]] = {}
    results: dict[int, T] = {}
    began = time.monotonic()
    try:
        while waiting or running:
            while waiting and len(running) < _AT_ONCE:
                index, call = waiting.pop(0)
                receiver, sender = context.Pipe(duplex=False)
                child = context.Process(target=_work, args=(call, sender), daemon=True)
                child.start()
                sender.close()
                running[receiver] = index, child
            status = _status(doing, len(results), len(calls), time.monotonic() - began)
            progress(status, len(results) / len(calls) if results else None)
            for ready in wait(list(running), timeout=0.05):
                results[running[ready][0]] = _receive(ready)
                _stop(running.pop(ready)[1])
    finally:
        for _index, process in running.values():
            _stop(process)
    return [results[index] for index in range(len(calls))]


def _status(doing: str, done: int, total: int, elapsed: float) -> str:
    seconds = round(elapsed)
    if total == 1:
        return _("{task} ({seconds} s)", task=doing, seconds=seconds)
    return _(
        "{task} ({done} of {total} done, {seconds} s)",
        task=doing,
        done=done,
        total=total,
        seconds=seconds,
    )


def _stop(process: BaseProcess) -> None:
    process.kill()
    process.join()


def _receive(receiver: Any) -> Any:
    try:
        result = receiver.recv()
    except EOFError:
        raise Problem(_("Training ended early; the machine may have run out of memory.")) from None
    if isinstance(result, Exception):
        raise result
    return result


def _work(call: Callable[[], object], sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        sender.send(call())
    except Exception as error:
        sender.send(error)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
