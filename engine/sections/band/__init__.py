"""Two thresholds, with review between them."""
