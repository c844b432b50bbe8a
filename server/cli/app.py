"""The `groundwell` command."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from ...core.errors import GroundwellError, UsageError
from . import asking, looking, measuring, running
from .options import FAILED, WRONG_USAGE

# New objects between collections, at the start and later. Python's own 700 makes a fifth of the start.
FIRST_COLLECTED_AFTER, COLLECTED_AFTER = 2_000_000, 100_000

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for commands in (asking.app, looking.app, running.app, measuring.app):
    app.add_typer(commands)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("groundwell"))
        raise typer.Exit


@app.callback()
def groundwell(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Ask a folder of documents and tables. Answers come with checked citations, or are declined."""


def run() -> None:
    """As a process of its own, which is mostly imports: it collects garbage seldom, and not at all as it ends."""
    gc.set_threshold(FIRST_COLLECTED_AFTER)
    gc.callbacks.append(lambda *_: gc.set_threshold(COLLECTED_AFTER))
    atexit.register(gc.freeze)
    main()


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A console that cannot show Chinese should lose those characters, not the answer.
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="groundwell")
    except (GroundwellError, OSError) as error:
        from .display import complain

        complain(error)
        sys.exit(WRONG_USAGE if isinstance(error, UsageError) else FAILED)
