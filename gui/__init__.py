"""Limen's window. Gestures write to the store, panes read from it, and the engine does the sums."""

import PySide6.QtCore  # noqa: F401  pyqtgraph takes whichever Qt binding is loaded first
