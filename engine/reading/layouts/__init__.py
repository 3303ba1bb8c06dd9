"""Detectors: each proposes a meaning for some columns, with its evidence."""
