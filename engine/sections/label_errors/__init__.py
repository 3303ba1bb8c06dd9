"""Confident mistakes, and the likely label errors among them."""
