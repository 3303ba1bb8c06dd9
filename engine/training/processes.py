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
from ..base.translation import _, language, use_language

T = TypeVar("T")

# Three folds sharing two cores finish sooner than two and then one.
_AT_ONCE = max(3, os.cpu_count() or 1)


def run_in_processes(calls: Sequence[Callable[[], T]], doing: str, progress: Progress) -> list[T]:
    """Return the result of each call, in order. If `progress` raises, every child is killed."""
    context = multiprocessing.get_context("spawn")
    waiting = list(enumerate(calls))
    running: dict[Any, tuple[int, BaseProcess]] = {}
    results: dict[int, T] = {}
    began = time.monotonic()
    try:
        while waiting or running:
            while waiting and len(running) < _AT_ONCE:
                index, call = waiting.pop(0)
                from_child, to_parent = context.Pipe(duplex=False)
                child = context.Process(
                    target=_work, args=(call, language(), to_parent), daemon=True
                )
                child.start()
                to_parent.close()
                running[from_child] = index, child
            status = _status(doing, len(results), len(calls), time.monotonic() - began)
            progress(status, len(results) / len(calls) if results else None)
            for ready in wait(list(running), timeout=0.05):
                index, process = running[ready]
                results[index] = _receive(ready)
                del running[ready]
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


def _receive(from_child: Any) -> Any:
    try:
        result = from_child.recv()
    except (EOFError, ConnectionError):
        raise Problem(_("Training ended early; the machine may have run out of memory.")) from None
    if isinstance(result, Exception):
        raise result
    return result


def _work(call: Callable[[], object], language_code: str, to_parent: Connection) -> None:
    """Make the call in a child process, and send back its result or its exception."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()
    use_language(language_code)
    try:
        to_parent.send(call())
    except Exception as error:
        to_parent.send(error)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
