"""Commands that import what they need when they are chosen, so that launch does not."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .commands import Context


def apply_to_new_rows(context: "Context") -> None:
    from .shipping import apply_to_new_rows

    apply_to_new_rows(context.window, context.store)


def copy_sql(context: "Context", has_backticks: bool = False) -> None:
    from .shipping import copy_sql

    copy_sql(context.store, has_backticks)


def copy_python(context: "Context") -> None:
    from .shipping import copy_python

    copy_python(context.store)


def ask_for_paper(context: "Context") -> None:
    from .dialogs.paper import PaperDialog

    PaperDialog(context.window, context.store).open()


def ask_for_filter(context: "Context") -> None:
    from .dialogs.filter import FilterDialog

    FilterDialog(context.window, context.store).open()


def ask_for_metrics(context: "Context") -> None:
    from .dialogs.metrics import MetricsDialog

    MetricsDialog(context.window, context.store).open()


def show_manual(context: "Context") -> None:
    from .dialogs.manual import ManualDialog

    ManualDialog(context.window).open()


def show_glossary(context: "Context") -> None:
    from .dialogs.glossary import GlossaryDialog

    GlossaryDialog(context.window).open()


def show_about(context: "Context") -> None:
    from .dialogs.about import AboutDialog

    AboutDialog(context.window).open()
