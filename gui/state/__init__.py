"""The store, and the background work that fills it."""
