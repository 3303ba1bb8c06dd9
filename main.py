"""Limen's entry point: choose between the window and the commands.

Limen's own modules are imported only once they are needed. Polars must not load before the
processor is checked, a command must not load Qt, and a failed import must still end with status 2.
"""

import atexit
import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def main() -> int:
    """Return the exit status. 1 means that a requirement is not met, so no error ends with it."""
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
            _print_error(_explain(error))
        return 2
    finally:
        _drop_unwritten_output()


def _run() -> int:
    from engine.base.errors import Problem
    from engine.base.processor import load_polars
    from engine.cli.language import adopt_language

    words = adopt_language(sys.argv[1:])
    try:
        with _loading():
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
    with _loading():
        if name == "report":
            from engine.cli.commands import report as command
        elif name == "apply":
            from engine.cli.applying import apply_command as command
        else:
            from engine.cli.training import train_command as command

    atexit.register(gc.freeze)  # the last collection would search every module, to free nothing
    return command(words)


def _open_window(words: list[str]) -> int:
    with _loading():
        from engine.cli.launching import window_request

    if len(words) == 2 and words[0] == "--from-script":  # as `limen.show` starts it
        from engine.library.window import received

        request, hand_back = received(sys.stdin.buffer), Path(words[1])
    else:
        request, hand_back = window_request(words), None
    with _loading():
        from gui.app.application import run  # only now, so that --help needs no Qt

    return run(request, hand_back)


@contextmanager
def _loading() -> Iterator[None]:
    """Keep the cycle collector off modules. Searching them takes a tenth of the start, in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()


def _refuse(reason: str, words: list[str]) -> int:
    """Say why Limen cannot start, in a dialog too, since a double click opens no terminal."""
    _print_error(reason)
    if not _is_command(words) and not {"launcher", "-h", "--help", "--version"} & set(words):
        from gui.app.refusal import refuse

        refuse(reason)
    return 2


def _explain(error: BaseException) -> str:
    try:
        from engine.cli.failures import explain

        return explain(error)
    except Exception:  # the installation is broken, translations and all
        return f"{type(error).__name__}: {error}"


def _print_error(text: str) -> None:
    if sys.stderr:
        print(text, file=sys.stderr)


def _drop_unwritten_output() -> None:
    """Discard output that cannot be flushed, or Python retries at exit and replaces the status."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except (OSError, ValueError):
            with suppress(OSError, ValueError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


if __name__ == "__main__":
    sys.exit(main())
