"""What a submission needs of a diagnostic study: numbered tables and figures, and the methods."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ...base import display
from ...base.translation import _
from ...charts.figure import Drawing
from ...sections.table import ResultTable

MARK = "†"
"""What follows an AUC, or a difference of two, for which DeLong's method does not hold."""

_WORKS = {
    "Bonett": "Bonett DG, Price RM. Adjusted Wald confidence interval for a difference of binomial "
    "proportions based on paired data. J Educ Behav Stat. 2012;37:479–488.",
    "Brown et al. 2001": "Brown LD, Cai TT, DasGupta A. Interval estimation for a binomial "
    "proportion. Stat Sci. 2001;16:101–133.",
    "DeLong et al. 1988": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two "
    "or more correlated receiver operating characteristic curves: a nonparametric approach. "
    "Biometrics. 1988;44:837–845.",
    "(CORP)": "Dimitriadis T, Gneiting T, Jordan AI. Stable reliability diagrams for probabilistic "
    "classifiers. Proc Natl Acad Sci USA. 2021;118:e2016191118.",
    "Dodd & Pepe 2003": "Dodd LE, Pepe MS. Partial AUC estimation and regression. Biometrics. "
    "2003;59:614–623.",
    "Donner & Zou 2012": "Donner A, Zou GY. Closed-form confidence intervals for functions of the "
    "normal mean and standard deviation. Stat Methods Med Res. 2012;21:347–359.",
    "Efron 1983": "Efron B. Estimating the error rate of a prediction rule: improvement on "
    "cross-validation. J Am Stat Assoc. 1983;78:316–331.",
    "Holm 1979": "Holm S. A simple sequentially rejective multiple test procedure. Scand J Stat. "
    "1979;6:65–70.",
    "Korn & Graubard 1998": "Korn EL, Graubard BI. Confidence intervals for proportions with small "
    "expected number of positive counts estimated from survey data. Surv Methodol. "
    "1998;24:193–201.",
    "McClish 1989": "McClish DK. Analyzing a portion of the ROC curve. Med Decis Making. "
    "1989;9:190–195.",
    "Nadeau & Bengio 2003": "Nadeau C, Bengio Y. Inference for the generalization error. Mach "
    "Learn. 2003;52:239–281.",
    "Obuchowski 1997": "Obuchowski NA. Nonparametric analysis of clustered ROC curve data. "
    "Biometrics. 1997;53:567–578.",
    "Qin & Hotilovac 2008": "Qin G, Hotilovac L. Comparison of non-parametric confidence intervals "
    "for the area under the ROC curve of a continuous-scale diagnostic test. Stat Methods Med Res. "
    "2008;17:207–221.",
    "Wilson 1927": "Wilson EB. Probable inference, the law of succession, and statistical "
    "inference. J Am Stat Assoc. 1927;22:209–212.",
}
"""The works that the methods may cite, by the words that cite them in every language."""


@dataclass(frozen=True)
class Exhibit:
    """A table or a figure. Its texts are plain, and may hold users' names."""

    caption: str
    content: ResultTable | Drawing
    note: str = ""
    """What goes under it: abbreviations, marks, and how to read it."""


@dataclass(frozen=True)
class Paper:
    exhibits: Sequence[Exhibit]
    methods: str
    """Paragraphs, each on a line of its own."""

    @property
    def tables(self) -> list[ResultTable]:
        contents = (exhibit.content for exhibit in self.exhibits)
        return [content for content in contents if isinstance(content, ResultTable)]

    @property
    def references(self) -> list[str]:
        return cited_in(self.methods)

    def numbered(self) -> Iterator[tuple[str, Exhibit]]:
        """Yield each exhibit after its label, such as "Table 2" or "Figure 1"."""
        tables = figures = 0
        for exhibit in self.exhibits:
            if isinstance(exhibit.content, Drawing):
                figures += 1
                yield _("Figure {number}", number=figures), exhibit
            else:
                tables += 1
                yield _("Table {number}", number=tables), exhibit


def cited_in(text: str) -> list[str]:
    return [work for citation, work in _WORKS.items() if citation in text]


def as_exhibits(tables: Iterable[ResultTable], *notes: str) -> list[Exhibit]:
    """Return tables under their own titles, each with the notes and a key to its marks."""
    return [
        Exhibit(table.title, table, " ".join(filter(None, (table.footnote, *notes, *_key(table)))))
        for table in tables
    ]


def _key(table: ResultTable) -> Iterator[str]:
    cells = [cell for row in table.rows for cell in row[1:]]
    if any(cell.text == display.DASH for cell in cells):
        yield _("A dash marks a metric that is undefined.")
    if any(cell.aside == display.DASH for cell in cells):
        yield _("A dash in brackets marks an interval that the data cannot support.")
    if any(cell.text.endswith(MARK) for cell in cells):
        yield _("† Not DeLong's interval: see the methods.")
