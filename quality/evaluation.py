"""A run over many questions: its figures, how it differs from another, and whether it meets a bar."""

import re
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from pydantic import ValidationError

from ..connectors.formats.decoding import read_text
from ..core.errors import Unreadable, UsageError
from ..core.progress import silent
from ..core.records import Record
from ..tools.toolbox import Toolbox
from .cases import Case
from .marking import Mark, Stage, mark

FIGURES = (
    "correctness", "context-recall", "context-precision", "faithfulness",
    "wrong-answers", "false-declines", "false-answers",
)  # fmt: skip


class Comparison(Record):
    figures: dict[str, float]
    """The earlier run's."""
    fixed: list[str]
    broken: list[str]


class Evaluation(Record):
    format: int = 1
    judge: str
    drafted_by: str | None = None
    figures: dict[str, float]
    """Those that no question bears on are left out."""
    misses: dict[str, int]
    """By stage."""
    ms: dict[str, int]
    """The mean for a question, by kind of step."""
    marks: list[Mark]
    compared: Comparison | None = None


def evaluate(box: Toolbox, cases: Sequence[Case], earlier: Evaluation | None = None) -> Evaluation:
    marks = []
    for done, case in enumerate(cases):
        box.progress("Asking", done, len(cases))
        marks.append(mark(replace(box, progress=silent), case))
    answerable = [each.outcome for each in marks if not each.case.decline]
    values: list[Iterable[float | None]] = [
        (outcome == "right" for outcome in answerable),
        (each.context_recall for each in marks),
        (each.context_precision for each in marks),
        (each.faithfulness for each in marks),
        (outcome == "wrong answer" for outcome in answerable),
        (outcome == "false decline" for outcome in answerable),
        (each.outcome == "false answer" for each in marks if each.case.decline),
    ]
    known = {name: [value for value in each if value is not None] for name, each in zip(FIGURES, values, strict=True)}
    return Evaluation(
        judge=box.chat.settings.model if box.chat else "local",
        drafted_by=next((case.drafted_by for case in cases if case.drafted_by), None),
        figures={name: round(statistics.fmean(each), 3) for name, each in known.items() if each},
        misses={stage: sum(each.stage == stage for each in marks) for stage in get_args(Stage)},
        ms={kind: round(total / len(marks)) for kind, total in sum((Counter(m.ms) for m in marks), Counter()).items()},
        marks=marks,
        compared=_compared(earlier, marks) if earlier else None,
    )


def _compared(earlier: Evaluation, marks: Sequence[Mark]) -> Comparison:
    was = {each.case: each.outcome == "right" for each in earlier.marks}
    changed = [each for each in marks if each.case in was and was[each.case] != (each.outcome == "right")]
    return Comparison(
        figures=earlier.figures,
        fixed=[each.case.question for each in changed if not was[each.case]],
        broken=[each.case.question for each in changed if was[each.case]],
    )


def read_run(path: Path) -> Evaluation:
    try:
        return Evaluation.model_validate_json(read_text(path))
    except (OSError, Unreadable, ValidationError):
        raise UsageError(f"{path} is not a run. Save one with `groundwell eval --json > FILE`.") from None


class Need(Record):
    figure: str
    at_least: bool
    bound: float

    @classmethod
    def of(cls, text: str) -> "Need":
        parts = re.fullmatch(r"([a-z-]+)([<>])=(\d*\.?\d+)", text.replace(" ", "").replace("_", "-").lower())
        if not parts or parts[1] not in FIGURES:
            raise UsageError(f"Write --need as 'correctness>=0.8', with one of {', '.join(FIGURES)}.")
        return cls(figure=parts[1], at_least=parts[2] == ">", bound=float(parts[3]))

    def shortfall(self, run: Evaluation) -> str | None:
        if (value := run.figures.get(self.figure)) is None:
            return f"no question measures {self.figure}"
        met = value >= self.bound if self.at_least else value <= self.bound
        return None if met else f"{self.figure} is {value}, {'under' if self.at_least else 'over'} {self.bound}"
