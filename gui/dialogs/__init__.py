"""Dialogs. None runs an event loop of its own, so jobs and panes carry on behind them."""
