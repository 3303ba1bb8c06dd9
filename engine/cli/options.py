"""The options that the window and `report` share, and the advice that names them."""

import argparse
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, NoReturn

from ..analysis.overrides import Overrides, with_band
from ..base.display import read_number
from ..base.errors import Problem
from ..base.languages import LANGUAGES
from ..base.translation import N_, _
from ..dataset.dates import DayOrMonth
from ..dataset.grouping import SliceSpec
from ..dataset.periods import EVERY
from ..decisions.confidence_rules import read_abstention
from ..decisions.objectives import RULE_FORMS
from ..decisions.rules import Rule
from ..documents.opening import Request
from ..documents.saved import SUFFIX, is_analysis
from ..documents.sources import AmbiguousTable
from ..metrics.conditions import Conditions
from ..reading.ambiguities import Ambiguity, Answer, Question
from ..reading.options import ReadOptions


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        cause = message[:1].upper() + message[1:]
        raise Problem(_("{cause}. See {command} --help.", cause=cause, command=self.prog))

    def read(self, words: Sequence[str]) -> argparse.Namespace:
        """Parse the words of a command line."""
        # For the help, and to refuse any other: `adopt_language` has taken the one that counts.
        self.add_argument("--lang", choices=list(LANGUAGES), help=_("the language of the text"))
        # argparse would take the -1e-3 in "--threshold -1e-3" for an option.
        joined = re.sub(
            r"(--threshold|--rule-out|--rule-in|--class-order|--exclude|--merge|--abstain-under|--bands)\0(?=-[^-])",
            r"\1=",
            "\0".join(words),
        )
        return self.parse_args(joined.split("\0") if words else [])


class Once(argparse.Action):
    """An argparse action that refuses a second value, where argparse would keep the last."""

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, value: Any, *flag: Any
    ) -> None:
        if getattr(namespace, self.dest) not in (None, value):
            parser.error(_("{option} can be given only once", option=self.option_strings[0]))
        setattr(namespace, self.dest, value)


@dataclass(frozen=True)
class Option:
    """A command-line option, and the field of the parsed arguments that it sets."""

    flag: str
    field: str
    value: str
    """The placeholder for its value: empty for a switch, and with bars for a choice."""
    help: str
    read: Callable[[str], object] = str
    repeats: bool = False

    def add_to(self, group: argparse._ActionsContainer) -> None:
        keywords: dict[str, Any] = {"action": "store_true"}
        if self.value:
            keywords = {"action": "append" if self.repeats else Once, "type": self.read}
            keywords |= (
                {"choices": self.value.split("|")} if "|" in self.value else {"metavar": self.value}
            )
        text = _(self.help, rules=RULE_FORMS).replace("%", "%%")  # argparse formats it
        group.add_argument(self.flag, dest=self.field, help=text, **keywords)

    def written(self, value: object) -> str:
        """Return the option as it would be typed, with its placeholder if there is no value."""
        if value is None or value is True:
            return f"{self.flag} {self.value}".strip()
        if not isinstance(value, tuple):
            return f"{self.flag} {shlex.quote(str(value))}"
        if self.repeats:
            return " ".join(map(self.written, value))
        return self.written(",".join(value[:100]) + (",…" if len(value) > 100 else ""))


def _share(text: str) -> float:
    return read_number(text, "share", is_percentage=text.endswith("%"), is_option=True)


def _cost(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


# fmt: off
_GROUPS = {
    N_("what the columns mean"): (
        Option("--label", "label", "COL", N_("the true class")),
        Option("--score", "scores", "COL", N_("a model's score"), repeats=True),
        Option("--prediction", "predictions", "COL", N_("a model's hard prediction"), repeats=True),
        Option("--combine", "combine", "A,B,C", N_("add a logistic regression on these columns"),
               lambda text: text.split(",")),
        Option("--positive", "positive", "CLASS", N_("the positive class")),
        Option("--exclude", "exclude", "CLASS", N_("a true class whose rows are left out"),
               repeats=True),
        Option("--merge", "merge", "CLASS", N_("a true class that counts as one with others"),
               repeats=True),
        Option("--lower-is-positive", "lower_is_positive", "", N_("lower scores mean positive")),
        Option("--scale", "scales", "SCALE",
               N_("probability, percent, logit or raw; or COL=raw for one model"), repeats=True),
        Option("--weight", "weight", "COL", N_("row weights")),
        Option("--count", "count", "COL", N_("how many cases each row stands for")),
        Option("--follow-up", "follow_up", "COL", N_("the time to the event, or without one")),
        Option("--horizon", "horizon", "T", N_("the time by which an event counts"), float),
    ),
    N_("what the rows are"): (
        Option("--model-column", "model_columns", "COL", N_("each value is a model"), repeats=True),
        Option("--split-column", "split_column", "COL", N_("training, validation and test rows")),
        Option("--fold", "fold", "COL", N_("cross-validation folds")),
        Option("--repeats", "repeats", "N", N_("how many times the folds judge each case"), int),
        Option("--cluster", "cluster", "COL", N_("rows that belong together")),
        Option("--per-cluster", "per_cluster", "first|highest|mean", N_("merge by this score")),
        Option("--order-by", "order_by", "COL", N_("the date or visit that tells which is first")),
        Option("--feature", "features", "COL", N_("only describes the cases"), repeats=True),
        Option("--pool", "pool", "", N_("all rows are one independent sample")),
        Option("--copies", "copies", "once|keep", N_("how rows that repeat others count")),
        Option("--where", "where", "EXPR", N_("only rows with, say, age>=65"), repeats=True),
        Option("--split", "split", "NAME", N_("the split to judge, if not the test rows")),
        Option("--grid", "grid", "", N_("count the rows on a grid of scores, as if too many")),
        Option("--shared-rows", "shared_rows", "", N_("only rows that every model scored")),
    ),
    N_("other files"): (
        Option("--labels", "labels_file", "FILE", N_("true labels in a second file"), Path),
        Option("--corrections", "corrections", "FILE",
               N_("labels by id or row number, which lie over the file's own"), Path),
        Option("--negatives", "negatives_file", "FILE", N_("the negatives' scores"), Path),
        Option("--add", "add", "FILE", N_("more models for the same rows"), Path, repeats=True),
        Option("--test", "test", "FILE", N_("test rows for the same models"), Path),
        Option("--id", "id", "COL", N_("the column that names a case")),
        Option("--data", "data", "FILE", N_("a batch to check by a saved analysis"), Path, True),
    ),
    N_("answers to questions about a file"): (
        Option("--sheet", "sheet", "NAME", N_("the sheet of a workbook")),
        Option("--separator", "separator", "C", N_("what parts the cells of a line")),
        Option("--encoding", "encoding", "NAME", N_("the text's encoding, such as cp1251")),
        Option("--skip-bad-rows", "skip_bad_rows", "", N_("leave such rows out, and count them")),
        Option("--keep-na", "keep_na", "", N_("NA, None and the like are classes")),
        Option("--decimal", "decimal", "point|comma", N_("the decimal mark")),
        Option("--date-order", "date_order", "day|month", N_("which comes first in 03/04/2026")),
        Option("--letter-case", "letter_case", "merge|keep", N_("whether Cat and cat are one")),
        Option("--score-of", "score_of", "positive|predicted", N_("the class that a score is for")),
        Option("--class-order", "class_order", "A,B,C",
               N_("the class or label that each score column, list item or predicted code is"),
               lambda text: text.split(",")),
        Option("--labels-per-row", "labels_per_row", "one|several",
               N_("whether a row is of one class, or has any number of labels")),
        Option("--blank-label", "blank_label", "unknown|no",
               N_("what a blank truth means among several labels")),
        Option("--unlabelled", "unlabelled", "estimate|ignore",
               N_("estimate for all rows, if score or chance chose the labelled ones; or judge "
                  "those alone")),
        Option("--trust-names", "trust_names", "", N_("each score is for the class it names")),
        Option("--separate-prediction", "are_separate_models", "",
               N_("the prediction is a model of its own, not the score's")),
        Option("--minus-one", "minus_one", "negative|positive", N_("what a predicted -1 means")),
        Option("--minus-100", "minus_100", "gap|class", N_("what a label of -100 is")),
        Option("--limits", "limits", "rank|text", N_("what a score such as <0.01 is")),
        Option("--abstentions", "abstentions", "keep|skip",
               N_("whether rows with an undecided outcome or prediction, or no confidence, count")),
    ),
    N_("the threshold"): (
        Option("--threshold", "threshold", "T",
               N_("default: 0.5 in [0, 1], 0 across zero, else the median")),
        Option("--choose", "choose", "RULE", N_("one aim and any bounds: {rules}"), repeats=True),
        Option("--rule-out", "rule_out", "X", N_("a number or a rule: clear what is short of it")),
        Option("--rule-in", "rule_in", "X", N_("the same, to flag; what lies between is reviewed")),
        Option("--guarantee", "guarantee", "C", N_("the rule holds with this confidence"), _share),
        Option("--cost-fp", "cost_fp", "X", N_("the cost of a false alarm, or its column"), _cost),
        Option("--cost-fn", "cost_fn", "Y", N_("the cost of a miss, or its column"), _cost),
        Option("--cost-review", "cost_review", "X",
               N_("the cost of a review, which then finds the truth"), float),
        Option("--rank-by", "rank_by", "saving", N_("lead with each row's expected saving")),
        Option("--prevalence", "prevalence", "P", N_("the positives' share in the field"), _share),
        Option("--calibrate", "calibrate", "platt|isotonic|temperature|shift",
               N_("recalibrate the scores, or make probabilities of them")),
        Option("--partial-fpr", "partial_fpr", "X", N_("add the ROC AUC up to this FPR"), _share),
        Option("--at-fpr", "at_fpr", "X", N_("add the best recall at this FPR or under"), _share),
        Option("--beta", "beta", "B", N_("add F-beta: recall matters B times as much"), float),
        Option("--abstain-under", "abstain_under", "X",
               N_("with many classes: a confidence, 'error<=X' or 'coverage>=X'"), read_abstention),
        Option("--by", "by", "COL", N_("results for each value of a column; repeat to cross two"),
               repeats=True),
        Option("--bands", "bands", "EDGES", N_("cut --by at, say, 18,40,65"), repeats=True),
        Option("--reference", "reference", "VALUE", N_("the slice that ratios are taken against")),
        Option("--find-slices", "find_slices", "", N_("search for slices where a model fails")),
        Option("--every", "every", "|".join(EVERY), N_("with --by on dates: the period")),
    ),
}
# fmt: on
_BY_FIELD = {option.field: option for group in _GROUPS.values() for option in group}


def option_for(field: str) -> Option:
    return _BY_FIELD[field]


def add_file_options(parser: Parser) -> None:
    for title, options in _GROUPS.items():
        group = parser.add_argument_group(_(title))
        for option in options:
            option.add_to(group)


def read_options(args: argparse.Namespace) -> ReadOptions:
    """Return those of the parsed arguments that say how to read a file."""
    given: dict[str, Any] = {
        field.name: tuple(value) if isinstance(value, list) else value
        for field in fields(ReadOptions)
        if (value := getattr(args, field.name, None)) or isinstance(value, float)
    }
    return ReadOptions.from_user(**given)


def request_of(args: argparse.Namespace) -> Request:
    """Return what the parsed arguments ask to open, refusing options that conflict."""
    if args.choose and args.threshold:
        raise Problem(_("Give either --threshold or --choose, not both."))
    if args.guarantee is not None and not (args.choose or args.rule_out or args.rule_in):
        raise Problem(_("--guarantee needs a rule, such as --choose 'recall>=0.95'."))
    if args.data and not (args.file and is_analysis(args.file)):
        text = _("--data applies a saved analysis, so FILE must be a {ending} file.", ending=SUFFIX)
        raise Problem(text)
    conditions = {field.name: getattr(args, field.name) for field in fields(Conditions)}
    overrides = Overrides(
        args.lower_is_positive,
        None
        if args.threshold is None
        else read_number(args.threshold, "threshold", is_option=True),
        Rule.parse(args.choose, args.guarantee) if args.choose else None,
        {key: value for key, value in conditions.items() if value is not None},
        tuple(args.where or ()),
        args.split,
        args.partial_fpr,
        args.at_fpr,
        calibrate=args.calibrate,
        abstain_under=args.abstain_under,
        rank_by=args.rank_by,
    )
    is_saved = bool(args.file and is_analysis(args.file))
    options = read_options(args)
    if args.lower_is_positive and not is_saved:  # which answers the question of direction
        options = replace(options, score_of=options.score_of or "positive")
    overrides = with_band(overrides, args.rule_out, args.rule_in, args.guarantee, is_saved)
    slices = SliceSpec.asked(args.by or (), args.every, args.reference, args.bands or ())
    added = tuple(args.add or ())
    return Request(
        args.file,
        options,
        replace(overrides, slices=slices),
        added,
        args.test,
        args.data[-1] if args.data else None,
        find_slices=args.find_slices,
        corrections=args.corrections,
    )


def with_advice(problem: Problem) -> str:
    """Return the problem's text, with the options that answer each of its questions."""
    if isinstance(problem, DayOrMonth):
        return f"{problem} {_advice([Answer('date_order')])}"
    if not isinstance(problem, Question):
        return str(problem)
    lines = list(map(_with_answers, problem.ambiguities))
    if isinstance(problem, AmbiguousTable) and problem.may_be_batch:
        lines.append(batch_advice(problem.reading.table.path))
    return "\n".join(lines)


def batch_advice(path: Path | None) -> str:
    """Return the commands for a file that may have no labels."""
    file = shlex.quote(str(path or "FILE"))
    text = _("If it is a new batch with no labels, check it or decide it with a saved analysis:")
    check, decide = (
        f"report SAVED{SUFFIX} --data {file}",
        f"apply SAVED{SUFFIX} {file} --out OUT.csv",
    )
    return f"{text}\n  limen {check}\n  limen {decide}"


def _with_answers(ambiguity: Ambiguity) -> str:
    """Return a question with its answers. Those that are whole readings have a line each."""
    if not any(answer.reading for answer in ambiguity.answers):
        return f"{ambiguity.text} {_advice(ambiguity.answers)}"
    lines = [f"{ambiguity.text} {_('Answer with one of:')}"]
    for answer in ambiguity.answers:
        typed = " ".join(option_for(part.field).written(part.value) for part in answer.parts)
        meanings = answer.reading, *(_(option_for(part.field).help) for part in answer.unspoken)
        lines.append(f"{typed} ({'; '.join(filter(None, meanings))})")
    return "\n  ".join(lines)


def _advice(answers: Sequence[Answer]) -> str:
    ways: dict[Option, list[str]] = {}
    for answer in answers:
        option = _BY_FIELD[answer.field]
        ways.setdefault(option, []).append(option.written(answer.value))
    listed = [
        f"{' | '.join(written)} ({_(option.help, rules=RULE_FORMS)})"
        for option, written in ways.items()
    ]
    if len(answers) == 1:
        return _("Answer with {option}.", option=listed[0])
    return _("Answer with one of: {options}.", options="; ".join(listed))
