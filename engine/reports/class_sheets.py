"""Tables of all classes at once."""

from ..analysis.analysis import Analysis
from ..base import display
from ..base.translation import N_, _
from ..metrics.multiclass import AVERAGES, CLASS_FIGURES
from .figures import name_of, shown_as
from .sheet import Entry, Sheet, count_entry, figure_entry
from .threshold_sheets import footnote

_UNDEFINED = {
    "precision": N_("never predicted"),
    "recall": N_("never true"),
    "f1": N_("never true or predicted"),
    "roc_auc": N_("no ranking"),
}
_AVERAGES = {"macro": N_("Macro"), "weighted": N_("Weighted"), "micro": N_("Micro")}


def matrix_sheet(analysis: Analysis) -> Sheet:
    classes = analysis.confusion.classes
    rows = [
        [Entry(name), *map(count_entry, cells)]
        for name, cells in zip(classes, analysis.confusion.matrix.tolist(), strict=True)
    ]
    return Sheet(_("Confusion matrix"), [_("True \\ predicted"), *classes], rows)


def classes_sheet(analysis: Analysis) -> Sheet:
    confusion = analysis.confusion
    columns = [
        [
            figure_entry(value, shown_as(key), why=_(_UNDEFINED[key]))
            for value in confusion.of_each_class(key).tolist()
        ]
        for key in CLASS_FIGURES
    ]
    supports = map(count_entry, confusion.counts.positives.tolist())
    rows = list(zip(map(Entry, confusion.classes), *columns, supports, strict=True))
    headers = [_("Class"), *map(name_of, CLASS_FIGURES), _("Support")]
    title = _("Each class against the rest")
    return Sheet(title, headers, rows, range(len(rows)), footnote(analysis))


def averages_sheet(analysis: Analysis) -> Sheet:
    average = analysis.confusion.average
    rows = [
        [
            Entry(_(_AVERAGES[kind])),
            *(figure_entry(average(key, kind), shown_as(key)) for key in CLASS_FIGURES),
        ]
        for kind in AVERAGES
    ]
    headers = [_("Average"), *map(name_of, CLASS_FIGURES)]
    return Sheet(_("Averages"), headers, rows, footnote=footnote(analysis))


def pairs_sheet(analysis: Analysis, most: int = 50) -> Sheet:
    confusion = analysis.confusion
    pairs, support = confusion.worst_pairs(most), confusion.counts.positives
    rows = [
        [
            Entry(f"{confusion.classes[true]} → {confusion.classes[predicted]}"),
            count_entry(confusion.matrix[true, predicted]),
            figure_entry(confusion.matrix[true, predicted] / support[true], display.percent),
        ]
        for true, predicted in pairs
    ]
    headers = [_("True → predicted"), _("Rows"), _("Of class")]
    return Sheet(_("Most confused"), headers, rows, pairs, footnote(analysis))
