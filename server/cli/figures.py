"""Measurements as people read them in a terminal."""

from ...quality.calibration import Calibration
from ...quality.evaluation import Evaluation
from ...quality.tuning.tune import Tuning
from .display import show, show_line, show_table

MISSES_SHOWN = 20


@show.register
def _evaluation(run: Evaluation) -> None:
    drafted = f", drafted from the folder by {run.drafted_by} and not reviewed" if run.drafted_by else ""
    show_line(f"{len(run.marks)} questions{drafted}. Judge: {run.judge}.\n", "bold")
    earlier = run.compared.figures if run.compared else None
    rows = [
        [name, f"{value:.3f}", *([f"{earlier[name]:.3f}" if name in earlier else ""] if earlier else [])]
        for name, value in run.figures.items()
    ]
    show_table(["figure", "now", *(["earlier"] if earlier else [])], rows)
    show_line("\nMilliseconds a question: " + ", ".join(f"{kind} {ms}" for kind, ms in run.ms.items()), "dim")
    if misses := [each for each in run.marks if each.stage]:
        show_line("\nMisses: " + ", ".join(f"{stage} {count}" for stage, count in run.misses.items()), "bold")
        listed = [(each.stage, each.outcome, each.case.question, each.why) for each in misses[:MISSES_SHOWN]]
        show_table(["stage", "outcome", "question", "why"], listed)
        if len(misses) > MISSES_SHOWN:
            show_line("--report and --json list them all.", "dim")
    for title, questions in (("Fixed", run.compared.fixed), ("Broken", run.compared.broken)) if run.compared else ():
        for question in questions:
            show_line(f"{title}: {question}")


@show.register
def _calibration(result: Calibration) -> None:
    show_line(
        f"Fitted to a false-answer rate of {result.target:g} on {result.fitted_on} questions. On {result.tested_on} "
        f"others, of which {result.tested_unanswerable} should be declined:\n"
    )
    rows = [[name, *dict(rates).values()] for name, rates in (("now", result.before), ("fitted", result.after))]
    show_table(["", "confidence", "false answers", "false declines", "correctness"], rows)
    if result.made_by_hiding:
        show_line(f"\n{result.made_by_hiding} unanswerable questions were made by hiding their sources.", "dim")
    if result.target * (result.tested_unanswerable + 1) < 1:
        show_line("There are too few unanswerable questions to show so low a rate. Add more.", "yellow")
    show_line(f"\nTo use it, put this in groundwell.toml:\n\n[search]\nconfidence = {result.after.confidence}")


@show.register
def _tuning(result: Tuning) -> None:
    pairs = f"{result.pairs:,} pairs" + " drawn from the folder" * result.drawn
    show_line(
        f"Trained ({result.kind}) for {result.steps} steps on {pairs}. Loss: {result.losses[0]} to {result.losses[1]}."
    )
    show_line(f"On {result.held_back} held back, {result.measure} went from {result.before} to {result.after}.")
    if result.adopted:
        show_line("It is adopted. `groundwell index --rollback` undoes that.", "green")
    else:
        show_line("That is no clear win, so nothing was changed.", "yellow")
