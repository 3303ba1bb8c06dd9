"""The clinic's words for things: sensitivity, PPV, marker, cut-off, patients.

Only Limen's own messages are reworded, before their blanks are filled, so a user's text never is.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

_KEPT = (
    r"\{[^}]*\}",  # a blank
    r"“[^”]*”",  # a name
    r"--[\w-]+",  # an option
    r"\w+ ?[<>]?=",  # a rule or a requirement, as it is typed
    r"recall, fpr or precision",  # the keys of rules
    r"average precision",
    r"threshold probability",  # the clinic's own term, in a decision curve
    r"train a model",
    r"false alarm ·",  # beside "False positives", as its other name
)
_MESSAGES = {
    "Recall (sensitivity)": "Sensitivity",
    "sensitivity, TPR": "TPR",
    "Precision-recall": "PPV and sensitivity",
    "Label": "Outcome",
    "Score": "Marker",
}
_TERMS = {
    "recall": "sensitivity",
    "precision": "PPV",
    "model": "marker",
    "models": "markers",
    "threshold": "cut-off",
    "thresholds": "cut-offs",
    "the cut could": "the cut-off could",
    "tuned cut": "tuned cut-off",
    "slice": "subgroup",
    "slices": "subgroups",
    "false alarm": "false positive",
    "false alarms": "false positives",
}
_CASES_AS_PATIENTS = {"cases": "patients", "a case": "a patient"}
_CASES_AS_OBSERVATIONS = {"cases": "observations", "a case": "an observation"}
_ROWS_BEING_JUDGED = re.compile(
    r"""(positive|negative|flagged|tied|these|the\ same)\ rows
    | rows\ (called|flagged|that\ both|in\ each\ class|at\ the|where)
    | (on|of)\ all\ (the\ )?rows | (filter|finding|some\ of)\ the\ rows | see\ its\ rows
    | no\ row\ is\ positive | there\ are\ no\ rows
    | (of|of\ the|only:)\ \{count\}\ rows? | \{n\}\ rows?([:,]|\ out\ of\ view)
    | ^(\{\w+\}\ |no\ |all\ )?rows?$""",
    re.IGNORECASE | re.VERBOSE,
)
"""Any other row may be one of a file or of a matrix, and stays a row."""
_MESSAGES_ABOUT_FILES = ("{name}", "{column}", "--", "file", "for the same")


@dataclass(frozen=True)
class Vocabulary:
    is_clinical: bool = False
    are_cases_patients: bool = False
    """Not where they are clustered, since a patient may then be several."""
    are_rows_patients: bool = False
    """Nor where a row holds a count."""

    def reword(self, message: str) -> str:
        return _in_clinical_words(message, self) if self.is_clinical else message


GENERAL = Vocabulary()


@lru_cache(maxsize=4096)
def _in_clinical_words(message: str, vocabulary: Vocabulary) -> str:
    if message in _MESSAGES:
        return _MESSAGES[message]
    if vocabulary.are_rows_patients and not any(one in message for one in _MESSAGES_ABOUT_FILES):
        patients = {"row": "patient", "rows": "patients"}
        message = _ROWS_BEING_JUDGED.sub(lambda found: _replaced(found[0], patients), message)
    cases = _CASES_AS_PATIENTS if vocabulary.are_cases_patients else _CASES_AS_OBSERVATIONS
    return _replaced(message, _TERMS | cases)


def _replaced(text: str, words: dict[str, str]) -> str:
    """Whole words only, each keeping its capital."""

    def replacement(found: re.Match[str]) -> str:
        old = found["word"]
        if old is None:
            return found[0]
        new = words[old.lower()]
        return new[0].upper() + new[1:] if old[0].isupper() else new

    pattern = "|".join((*_KEPT, rf"\b(?P<word>{'|'.join(words)})\b"))
    return re.sub(pattern, replacement, text, flags=re.IGNORECASE)
