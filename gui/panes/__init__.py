"""The panes. Each is one file and one entry in `gui.pages`."""
