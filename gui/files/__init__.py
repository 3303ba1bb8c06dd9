"""Opening, saving, exporting and shipping."""
