"""Limen's entry point: choose between the window and the commands."""

import gc
import io
import multiprocessing
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def _importing() -> Iterator[None]:
    """Modules live to the end, so spare the collector from searching them, now and later."""
    gc.disable()
    yield
    gc.freeze()
    gc.enable()


def main() -> int:
    multiprocessing.freeze_support()  # in the standalone app, a training process starts here too
    # Installed, `engine` and `gui` sit beside this file rather than on the path.
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")

    with _importing():
        from engine.base.errors import Problem
        from engine.cli import commands
        from engine.cli.options import with_advice
        from engine.library.window import FROM_SCRIPT, received
        from engine.reports.outline import printable

    try:
        match sys.argv[1:]:
            case ["report", *words]:
                return commands.report(words)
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
    except Problem as problem:
        print(printable(with_advice(problem)), file=sys.stderr)
    except MemoryError:
        print("There is not enough memory for this.", file=sys.stderr)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    return 2


if __name__ == "__main__":
    sys.exit(main())
