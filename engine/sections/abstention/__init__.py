"""Abstaining under a confidence, among many classes."""
