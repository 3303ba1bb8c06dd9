"""Weighing what the detectors propose against what a person said, and asking where in doubt."""
