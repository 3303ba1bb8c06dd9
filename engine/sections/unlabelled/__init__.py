"""Rows that have no label: what is assumed of them, and which to label next."""
