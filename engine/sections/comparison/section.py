"""Every model side by side, and whether each two of them really differ."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import combinations

from ...analysis.results import if_ready
from ...base import display
from ...base.translation import _, ngettext
from ...evaluators.comparison import Comparison, Pair
from ..folds.section import over_folds
from ..names import name_of, shown_as
from ..section import Block, Heading, Json, Section
from ..table import (
    Cell,
    ResultTable,
    count_cell,
    estimate_cells,
    footnote,
    number_cell,
    p_cell,
    signed_in_full,
    signed_span,
    table_of,
)
from ..tasks import leading_section
from . import sentences
from .standings import VERDICTS, Standings


class ComparisonSection(Section):
    def standings(self) -> Standings:
        key, names = self.evaluator.ranked_by, self.analysis.evaluation.model_names
        values = [model.estimates().value(key) for model in self.evaluator.each_model()]
        return Standings.of(key, names, values, self.evaluator.leads())

    def models_table(self) -> ResultTable:
        """Return a row for each model, best first, with its size if some model lacks some rows."""
        sections = [leading_section(section) for section in self.each_model()]
        estimates = [section.evaluator.estimates() for section in sections]
        has_gaps = any(model.row_count < self.analysis.evaluation.row_count for model in estimates)
        standings, key = if_ready(self.standings), self.evaluator.ranked_by
        verdicts = standings.verdicts if standings else dict.fromkeys(range(len(sections)), "")
        rows = [
            {_("Model"): Cell(sections[model].analysis.name)}
            | {_("Verdict"): Cell(_(VERDICTS[verdict]) if verdict else "…")}
            | ({_("Size"): count_cell(estimates[model].size)} if has_gaps else {})
            | estimate_cells(estimates[model], sections[model].evaluator.available([key]))
            | sections[model].model_cells()
            for model, verdict in verdicts.items()
        ]
        if len({len(row) for row in rows}) > 1:  # hard predictions, beside scores, have no areas
            dashes = dict.fromkeys(sorted(rows, key=len)[-1], Cell(display.DASH, math.nan))
            rows = [dashes | row for row in rows]
        return table_of(_("Models"), rows, footnote(self.analysis), list(verdicts))

    def by_fold_table(self, key: str) -> ResultTable | None:
        """Return one metric of every model in every fold; `None` without several folds."""
        folds = {model.analysis.name: model.folds() for model in self.evaluator.each_model()}
        groups = [fold for of_model in folds.values() for fold in of_model]
        if not groups:
            return None
        names, rows = sorted({fold.name for fold in groups}, key=display.natural_order), []
        for model, of_model in folds.items():
            by_name = {fold.name: fold.estimates.value(key) for fold in of_model}
            spread = over_folds(of_model, key)
            values = spread.mean, spread.deviation, *(by_name.get(n, math.nan) for n in names)
            rows.append([Cell(model), *(number_cell(value, shown_as(key)) for value in values)])
        return ResultTable(
            _("{metric} by fold", metric=name_of(key, groups[0].estimates.conditions)),
            [_("Model"), _("Mean"), _("SD"), *names],
            rows,
            range(len(rows)),
            footnote(self.analysis),
        )

    def differences_table(self, a: int, b: int) -> ResultTable:
        evaluator, names, rows = self.evaluator, self.analysis.evaluation.model_names, []
        differences = evaluator.comparison(a, b).differences
        for key in evaluator.of_model(a).available(evaluator.of_model(b).available(differences)):
            name, difference = Cell(name_of(key, evaluator.conditions)), differences[key]
            if difference is None:
                rows.append([name, Cell("…", math.nan), Cell("", 0), Cell("", math.nan)])
                continue
            show, p = partial(signed_in_full, key), difference.adjusted_p
            bounds = difference.adjusted_interval
            span = Cell(signed_span(bounds, show) or display.DASH, 0, bounds=bounds)
            rows.append([name, Cell(show(difference.value), difference.value), span, p_cell(p)])
        headers = [_("Metric"), _("Difference"), _("Adjusted interval"), _("p (Holm)")]
        title = _("{a} minus {b}", a=names[a], b=names[b])
        return ResultTable(title, headers, rows, footnote=footnote(self.analysis))

    def verdicts(self, a: int, b: int) -> Iterator[str]:
        """Yield what two models' decisions show, which the ranking does not say."""
        comparison, names = self.evaluator.comparison(a, b), self.analysis.evaluation.model_names
        if (rows := comparison.rows) == 0:
            yield _("The two models share none of these rows, so they cannot be compared.")
            return
        short = {"a": display.shorten(names[a], 24), "b": display.shorten(names[b], 24)}
        yield from sentences.verdicts(comparison, short)
        if rows and rows < self.analysis.evaluation.row_count:
            yield ngettext(
                "They are compared on the {count} row that both scored.",
                "They are compared on the {count} rows that both scored.",
                rows,
                count=display.count(rows),
            )

    def applies(self) -> bool:
        return self.analysis.model_count > 1

    def shown_pairs(self) -> list[Pair]:
        """Return the best with each other model. Of two, the later is first, as in the gains."""
        if self.analysis.model_count < 3:
            return [(1, 0)]
        best, *others = self.standings().verdicts
        return [(best, model) for model in others]

    def blocks(self) -> Iterator[Block]:
        task = leading_section(self)
        yield Heading(_("Comparison"))
        yield self.standings().describe()
        yield self.models_table()
        if by_fold := self.by_fold_table(self.evaluator.columns.folds[0]):
            yield by_fold
        yield from task.comparison_plots()
        yield about_adjustment()
        for pair in self.shown_pairs():
            yield self.differences_table(*pair)
            yield from filter(None, [" ".join(self.verdicts(*pair))])
            yield from task.pair_details(*pair)

    def summary(self) -> Json:
        if not self.applies():
            return {"ranking": None, "comparisons": []}
        standings, names = self.standings(), self.analysis.evaluation.model_names
        ranked = [
            {"name": names[model], "value": standings.values[model], "verdict": verdict}
            for model, verdict in standings.verdicts.items()
        ]
        return {
            "ranking": {"metric": standings.metric, "models": ranked},
            "comparisons": [
                {"a": names[a], "b": names[b], **_pair_summary(self.evaluator.comparison(a, b))}
                for a, b in combinations(range(len(names)), 2)
            ],
        }

    def methods(self) -> Iterator[str]:
        return sentences.methods([self.evaluator.comparison(*pair) for pair in self.shown_pairs()])


def about_adjustment() -> str:
    return _("Each difference's p and 95% interval allow for all the pairs (Holm).")


def _pair_summary(comparison: Comparison) -> Json:
    summary: Json = {"rows": comparison.rows}
    for key, difference in comparison.differences.items():
        assert difference, "a report waits for every test"
        summary[f"{key}_difference"] = difference.value
        summary[f"{key}_difference_interval"] = difference.interval
        summary[f"{key}_difference_interval_adjusted"] = difference.adjusted_interval
        summary[f"{key}_difference_p"] = difference.adjusted_p
    if "roc_auc" in comparison.differences:
        delong = comparison.delong
        summary["delong_interval"] = delong and delong.interval
        summary["delong_p"] = delong and delong.p
        summary["delong_p_holm"] = comparison.delong_p_holm
    for is_positive, counts in comparison.agreement.items():
        if is_positive is None:
            summary |= counts._asdict() | {"mcnemar_p": comparison.mcnemar_p}
        else:
            summary["positives" if is_positive else "negatives"] = counts._asdict()
    return summary
