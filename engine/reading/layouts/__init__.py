"""Detectors, each of which proposes a meaning for some columns, with its evidence."""
