"""Limen's entry point: choose between the window and the commands."""

import gc
import io
import multiprocessing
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
    multiprocessing.freeze_support()  # in the standalone app, a training process starts here too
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
        from engine.cli import commands
        from engine.cli.language import adopt_language
        from engine.library.window import FROM_SCRIPT, received

    match adopt_language(sys.argv[1:]):
        case ["report", *words]:
            return commands.report(words)
        case ["apply", *words]:
            return commands.apply(words)
        case ["train", *words]:
            return commands.train_command(words)
        case ["launcher"]:
            from gui.launcher import install_launcher

            print(install_launcher())
            return 0
        case [flag, hand_back] if flag == FROM_SCRIPT:
            request = received(sys.stdin.buffer)
            with _importing():
                from gui.app import run
            return run(request, Path(hand_back))
        case words:
            request = commands.window_request(words)
            with _importing():
                from gui.app import run
            return run(request)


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
