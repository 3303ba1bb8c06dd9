"""One evaluator for each task: the estimates and comparisons that every page and report shows."""
