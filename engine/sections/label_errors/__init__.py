"""Likely label errors."""
