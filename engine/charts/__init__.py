"""Plots as shapes in pixels. The window paints them, and `svg` writes the same ones to a file."""
