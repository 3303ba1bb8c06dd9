"""Limen's entry point: choose between the window and the commands."""

import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def _importing() -> Iterator[None]:
    """Modules live to the end, so spare the collector from searching them, now and later."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def main() -> int:
    """Status 1 means that a requirement is not met, so no error may end with it."""
    if getattr(sys, "frozen", False):  # in the standalone app, a training process starts here too
        import multiprocessing

        multiprocessing.freeze_support()
    # Installed, `engine` and `gui` sit beside this file rather than on the path.
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")

    try:
        try:
            return _run()
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        return 141
    except KeyboardInterrupt:
        return 130
    except SystemExit:  # after the help or the version
        raise
    except BaseException as error:  # a panic in Polars is no `Exception`
        if sys.flags.dev_mode:
            sys.excepthook(type(error), error, error.__traceback__)
        with suppress(Exception):
            _complain(_explained(error))
        return 2
    finally:
        _drop_undelivered()


def _run() -> int:
    with _importing():
        from engine.base.errors import Problem
        from engine.base.processor import load_polars
        from engine.cli.language import adopt_language

        words = adopt_language(sys.argv[1:])
        try:
            load_polars()
        except Problem as problem:
            return _refuse(str(problem), words)
    if words == ["launcher"]:
        from gui.app.launcher import install_launcher

        print(install_launcher())
        return 0
    return _run_command(words[0], words[1:]) if _is_command(words) else _open_window(words)


def _is_command(words: list[str]) -> bool:
    return bool(words) and words[0] in ("report", "apply", "train")


def _run_command(name: str, words: list[str]) -> int:
    with _importing():
        from engine.cli.commands import apply, report, train_command

    return {"report": report, "apply": apply, "train": train_command}[name](words)


def _open_window(words: list[str]) -> int:
    with _importing():
        from engine.cli.launching import window_request

    if len(words) == 2 and words[0] == "--from-script":  # as `limen.show` starts it
        from engine.library.window import received

        request, hand_back = received(sys.stdin.buffer), Path(words[1])
    else:
        request, hand_back = window_request(words), None
    with _importing():
        from gui.app.application import run
    return run(request, hand_back)


def _refuse(reason: str, words: list[str]) -> int:
    """Whoever double-clicked has no terminal to read."""
    _complain(reason)
    if not _is_command(words) and not {"launcher", "-h", "--help", "--version"} & set(words):
        from gui.app.refusal import refuse

        refuse(reason)
    return 2


def _explained(error: BaseException) -> str:
    try:
        from engine.cli.failures import explain

        return explain(error)
    except Exception:  # the installation is broken, translations and all
        return f"{type(error).__name__}: {error}"


def _complain(text: str) -> None:
    if sys.stderr:
        print(text, file=sys.stderr)


def _drop_undelivered() -> None:
    """Python would try once more on its way out, and replace the status when that failed."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except (OSError, ValueError):
            with suppress(OSError, ValueError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


if __name__ == "__main__":
    sys.exit(main())
