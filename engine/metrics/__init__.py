"""Figures from arrays: counts, rankings, calibration and many classes."""
