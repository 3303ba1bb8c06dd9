"""The read options and the answers to a question, in plain words."""

from pathlib import Path

from ...base import display
from ...base.translation import N_, _
from ...reading.ambiguities import Answer
from ...reading.interpret import Reading

ANSWERS = {
    "decimal": (
        N_("Decimal mark"),
        {"point": N_("Point: 1,234 is a thousand"), "comma": N_("Comma: 1,234 is about one")},
    ),
    "date_order": (
        N_("Order of dates"),
        {"day": N_("Day first: 03/04 is 3 April"), "month": N_("Month first: 03/04 is 4 March")},
    ),
    "labels_per_row": (
        N_("Labels to a row"),
        {"one": N_("One class"), "several": N_("Any number of labels")},
    ),
    "blank_label": (
        N_("A blank label"),
        {"unknown": N_("Blank is unknown"), "no": N_("Blank means no")},
    ),
    "unlabelled": (
        N_("Rows with no label"),
        {
            "estimate": N_("Chosen by score or by chance: estimate for all rows"),
            "ignore": N_("Judge only the labelled rows"),
        },
    ),
    "copies": (N_("Copies of rows"), {"once": N_("Count them once"), "keep": N_("Keep them all")}),
    "letter_case": (
        N_("Cat and cat"),
        {"merge": N_("Ignore capitals"), "keep": N_("Capitals make another class")},
    ),
    "score_of": (
        N_("Score is for"),
        {"positive": N_("The positive class"), "predicted": N_("The predicted class")},
    ),
    "minus_one": (
        N_("A predicted -1"),
        {"negative": N_("-1 is negative"), "positive": N_("-1 is positive")},
    ),
    "minus_100": (
        N_("A label of -100"),
        {"gap": N_("-100 is no label"), "class": N_("-100 is a class")},
    ),
    "limits": (
        N_("Values like <0.01"),
        {"rank": N_("Rank beyond the limit"), "text": N_("Are bad rows")},
    ),
    "abstentions": (
        N_("Abstentions"),
        {"keep": N_("Keep “indeterminate”"), "skip": N_("Leave out “indeterminate”")},
    ),
    "separator": (
        N_("Separator"),
        {",": N_("Comma"), ";": N_("Semicolon"), "\t": N_("Tab"), "|": N_("Bar"), " ": N_("Space")},
    ),
    "encoding": (
        N_("Encoding"),
        {
            "utf-8": N_("UTF-8"),
            "utf-16": N_("UTF-16"),
            "cp1252": N_("Western (cp1252)"),
            "cp1250": N_("Central European (cp1250)"),
            "iso8859-2": N_("Central European (ISO 8859-2)"),
            "cp1251": N_("Cyrillic (cp1251)"),
            "koi8-r": N_("Cyrillic (KOI8-R)"),
            "cp1253": N_("Greek (cp1253)"),
            "cp1254": N_("Turkish (cp1254)"),
            "cp1255": N_("Hebrew (cp1255)"),
            "cp1256": N_("Arabic (cp1256)"),
            "cp1257": N_("Baltic (cp1257)"),
            "cp932": N_("Japanese (Shift JIS)"),
            "gb18030": N_("Chinese (GB 18030)"),
            "big5": N_("Chinese (Big5)"),
            "cp949": N_("Korean (cp949)"),
            "mac-roman": N_("Western (Mac Roman)"),
        },
    ),
}
"""The name of each option that has a few set values, and the words for each value."""
TICKS = {
    "pool": N_("All one sample"),
    "shared_rows": N_("Only rows that every model scored"),
    "grid": N_("Count the rows on a grid of scores"),
    "skip_bad_rows": N_("Leave out bad rows"),
    "keep_na": N_("NA and None are classes"),
    "trust_names": N_("Scores are for the classes they name"),
    "are_separate_models": N_("The prediction is a test of its own"),
}
FILES = {
    "labels_file": N_("The file with the true labels"),
    "negatives_file": N_("The file with the negatives' scores"),
}
NAMES = {
    **{field: name for field, (name, _values) in ANSWERS.items()},
    **FILES,
    **TICKS,
    "class_order": N_("Class order"),
    "positive": N_("Positive class"),
    "repeats": N_("Repeats of the folds"),
    "sheet": N_("Sheet"),
}
"""The name of every option that is not a column's role."""
_WITH_A_VALUE = {
    "model_columns": N_("They are models"),
    "cluster": N_("Repeated measurements"),
    "fold": N_("They are folds"),
    "repeats": N_("It was run {value} times"),
    "count": N_("It is a count"),
    "class_order": N_("The order is {value}"),
    "positive": N_("{value} is positive"),
    "label": N_("{value} is the truth"),
    "split_column": N_("It is the split"),
    "features": N_("Only a feature"),
    "sheet": N_("Read the sheet “{value}”"),
}


def values_of(field: str, reading: Reading) -> dict[str, str]:
    """Return the values that an option can take for this table, if they can be listed, in words."""
    if field in ANSWERS:
        return {value: _(text) for value, text in ANSWERS[field][1].items()}
    sheets = *reading.table.likely_sheets, *reading.table.all_sheets
    names = {"sheet": sheets, "positive": reading.schema.classes}
    return {name: name for name in names.get(field, ())}


def describe_answer(answer: Answer) -> str:
    return ". ".join(filter(None, (answer.reading, *map(_describe_part, answer.unspoken))))


def _describe_part(answer: Answer) -> str:
    field, value = answer.field, answer.value
    if field in TICKS:
        return _(TICKS[field])
    if field in ANSWERS and value in ANSWERS[field][1]:
        return _(ANSWERS[field][1][str(value)])
    if (field, value) == ("repeats", 1):
        return _("Each row is another case")
    if field in FILES:
        value = Path(str(value)).name
    shown = display.listing(value if isinstance(value, tuple) else [value], 6)
    text = _WITH_A_VALUE.get(field, N_("Use {value}"))
    return _(text, value=shown)
