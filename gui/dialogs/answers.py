"""The read options that have a few set answers, with the words shown for each."""

from engine.base.translation import N_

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
    "copies": (N_("Copies of rows"), {"once": N_("Count them once"), "keep": N_("Keep them all")}),
    "letter_case": (N_("Cat and cat"), {"merge": N_("One class"), "keep": N_("Two classes")}),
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
