"""Weigh what the detectors propose against the user's options, and ask where it is ambiguous."""
