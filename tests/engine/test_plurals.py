"""A count of one takes the singular."""

from engine.documents.opening import Request
from engine.sections.threshold.sentences import describe_cases


def test_one_false_alarm_is_in_the_singular(saved_as):
    path = saved_as({"label": [1] * 2 + [0] * 998, "score": [0.1] * 999 + [0.9]})
    sentence = describe_cases(Request(path).open().analysis)
    assert sentence.startswith("Of 100,000 cases, 200 are positive and 100 are flagged")
    path = saved_as({"label": [1] * 10 + [0] * 990, "score": [0.1] * 999 + [0.9]})
    assert describe_cases(Request(path).open().analysis) == (
        "Of 1,000 cases, 10 are positive and 1 is flagged: 0 found, 10 missed and 1 false alarm, "
        "at a cost of 11."
    )
