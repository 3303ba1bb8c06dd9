"""Run calls in child processes, because a `fit` cannot be interrupted from a thread."""

import gettext
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from ..base import translation
from ..base.errors import Problem
from ..base.progress import Progress
from ..base.translation import _

T = TypeVar("T")

# Three folds sharing two cores finish sooner than two and then one.
_AT_ONCE = max(3, os.cpu_count() or 1)


@dataclass(frozen=True)
class _Lookup:
    """A child's request for a translation: a method of the catalogue, and its arguments."""

    method: str
    arguments: tuple[object, ...]


class _ParentCatalogue(gettext.NullTranslations):
    """Lets a child word its errors in the user's language. A catalogue cannot be pickled."""

    def __init__(self, parent: Connection) -> None:
        super().__init__()
        self._parent = parent

    def gettext(self, message: str) -> str:
        return self._ask(_Lookup("gettext", (message,)))

    def ngettext(self, singular: str, plural: str, amount: int) -> str:
        return self._ask(_Lookup("ngettext", (singular, plural, amount)))

    def _ask(self, lookup: _Lookup) -> str:
        self._parent.send(lookup)
        return str(self._parent.recv())


def run_in_processes(calls: Sequence[Callable[[], T]], doing: str, progress: Progress) -> list[T]:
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
                to_child, to_parent = context.Pipe()
                child = context.Process(target=_work, args=(call, to_parent), daemon=True)
                child.start()
                to_parent.close()
                running[to_child] = index, child
            status = _status(doing, len(results), len(calls), time.monotonic() - began)
            progress(status, len(results) / len(calls) if results else None)
            for ready in wait(list(running), timeout=0.05):
                message = _receive(ready)
                if isinstance(message, _Lookup):
                    _answer(ready, message)
                    continue
                index, process = running.pop(ready)
                results[index] = message
                _stop(process)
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


def _answer(to_child: Any, lookup: _Lookup) -> None:
    with suppress(ConnectionError):  # if the child has died, the next `_receive` says so
        to_child.send(getattr(translation.current(), lookup.method)(*lookup.arguments))


def _receive(to_child: Any) -> Any:
    try:
        result = to_child.recv()
    except (EOFError, ConnectionError):
        raise Problem(_("Training ended early; the machine may have run out of memory.")) from None
    if isinstance(result, Exception):
        raise result
    return result


def _work(call: Callable[[], object], to_parent: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()
    translation.use(_ParentCatalogue(to_parent))
    try:
        to_parent.send(call())
    except Exception as error:
        to_parent.send(error)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
