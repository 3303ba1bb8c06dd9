"""Metrics computed from arrays: confusion matrices, rankings, calibration and many classes."""
