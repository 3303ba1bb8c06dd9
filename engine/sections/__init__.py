"""One folder for each feature: its computation, wording, charts and JSON."""
