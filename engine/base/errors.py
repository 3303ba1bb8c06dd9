"""The error that the engine raises for bad input."""


class Problem(Exception):
    """The input or the request cannot be used. Its text names the cause, and is fit to show.

    Examples
    --------
    >>> from limen.engine import Problem, evaluate
    >>> try:
    ...     evaluate([0, 1], [0.2, float("nan")])
    ... except Problem as problem:
    ...     print(problem)
    Some labels or scores are NaN. Leave those rows out first.
    """
