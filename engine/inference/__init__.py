"""The uncertainty of metrics: confidence intervals, the bootstrap and tests, from arrays."""
