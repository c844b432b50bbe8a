"""The commands. Each is a thin view of a tool."""

import io
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import typer

from ...agent.ask import TOOLS
from ...agent.service import Service
from ...core.errors import GroundwellError, UsageError
from ...core.records import Answer, Record
from . import display
from .progress import progress_bars

FAILED, WRONG_USAGE, DECLINED = 1, 2, 3

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

Folder = Annotated[Path, typer.Option("--dir", "-d", help="The folder to read.")]
StorePlace = Annotated[
    Path | None, typer.Option("--store", help="Where to keep the index, if not in your data folder.")
]
Config = Annotated[Path | None, typer.Option("--config", help="A settings file that you trust.")]
Json = Annotated[bool, typer.Option("--json", help="Print the record that the MCP tool returns.")]
User = Annotated[str | None, typer.Option("--as", help="See only what this user may see.")]
AsOf = Annotated[str | None, typer.Option("--as-of", metavar="YYYY-MM-DD", help="Use the documents in force then.")]
Cursor = Annotated[str | None, typer.Option(help="Go on from an earlier result's next_cursor.")]
HERE = Path()


def _show_version(asked: bool) -> None:
    if asked:
        print(version("groundwell"))
        raise typer.Exit


@app.callback()
def groundwell(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Ask a folder of documents and tables. Answers come with checked citations, or are declined."""


@app.command()
def ask(
    question: str,
    steps: Annotated[bool, typer.Option("--steps", help="Show what the agent did.")] = False,
    folder: Folder = HERE, store: StorePlace = None, config: Config = None,
    as_json: Json = False, user: User = None, as_of: AsOf = None,
) -> None:  # fmt: skip
    """Answer a question, or decline with exit status 3."""
    answer: Answer = _call("ask", folder, store, config, user, as_json, question=question, as_of=as_of)
    if steps and not as_json:
        display.show_steps(answer.steps)
    if answer.status == "declined":
        raise typer.Exit(DECLINED)


@app.command()
def search(
    query: str,
    limit: Annotated[int | None, typer.Option(help="How many passages: 5, or up to 50.")] = None,
    source: Annotated[str | None, typer.Option(help="Only files that match this glob.")] = None,
    folder: Folder = HERE, store: StorePlace = None, config: Config = None,
    as_json: Json = False, user: User = None, as_of: AsOf = None,
) -> None:  # fmt: skip
    """Find the passages that bear on a query."""
    _call("search", folder, store, config, user, as_json, query=query, limit=limit, source=source, as_of=as_of)


@app.command()
def fetch(
    id: str, cursor: Cursor = None,
    folder: Folder = HERE, store: StorePlace = None, config: Config = None,
    as_json: Json = False, user: User = None, as_of: AsOf = None,
) -> None:  # fmt: skip
    """Print a passage by its id, or a document by its path."""
    _call("fetch", folder, store, config, user, as_json, id=id, cursor=cursor, as_of=as_of)


@app.command()
def tables(
    name: Annotated[str | None, typer.Argument()] = None,
    query: Annotated[str | None, typer.Option(help="Only the tables that bear on these words.")] = None,
    cursor: Cursor = None,
    folder: Folder = HERE, store: StorePlace = None, config: Config = None, as_json: Json = False, user: User = None,
) -> None:  # fmt: skip
    """List the tables, with their columns, values and keys."""
    _call("tables", folder, store, config, user, as_json, name=name, query=query, cursor=cursor)


@app.command()
def sql(
    query: str,
    limit: Annotated[int | None, typer.Option(help="How many rows: 50, or up to 1,000.")] = None,
    folder: Folder = HERE, store: StorePlace = None, config: Config = None,
    as_json: Json = False, user: User = None, as_of: AsOf = None,
) -> None:  # fmt: skip
    """Run one read-only DuckDB query over the tables."""
    _call("sql", folder, store, config, user, as_json, query=query, limit=limit, as_of=as_of)


@app.command()
def status(
    cursor: Cursor = None,
    folder: Folder = HERE, store: StorePlace = None, config: Config = None, as_json: Json = False, user: User = None,
) -> None:  # fmt: skip
    """Show what is indexed, pending and skipped, with reasons."""
    _call("status", folder, store, config, user, as_json, cursor=cursor)


@app.command()
def index(folder: Folder = HERE, store: StorePlace = None, config: Config = None, as_json: Json = False) -> None:
    """Read the folder, and return when every passage has its vectors."""
    with _service(folder, store, config) as service:
        result = service.index(None)
    _print(result, as_json)


@app.command()
def mcp(folder: Folder = HERE, store: StorePlace = None, config: Config = None, user: User = None) -> None:
    """Serve the tools to an MCP client over stdio."""
    from ...agent.live import LiveService
    from ..mcp_server import serve_stdio

    service = Service(folder, store, config)
    service.check_user(user)
    serve_stdio(LiveService(service), user)


@contextmanager
def _service(folder: Path, store: Path | None, config: Path | None) -> Iterator[Service]:
    with progress_bars() as progress, closing(Service(folder, store, config, progress)) as service:
        yield service


def _call(
    tool: str, folder: Path, store: Path | None, config: Path | None, user: str | None, as_json: bool, **given: object
) -> Any:
    with _service(folder, store, config) as service:
        result = service.call(TOOLS[tool], given, user)
    _print(result, as_json)
    return result


def _print(result: Record, as_json: bool) -> None:
    if as_json:
        sys.stdout.buffer.write(result.model_dump_json(exclude_none=True).encode() + b"\n")
        sys.stdout.flush()
    else:
        display.show(result)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A console that cannot show Chinese should lose those characters, not the answer.
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="groundwell")
    except (GroundwellError, OSError) as error:
        print(f"groundwell: {display.harmless(str(error))}", file=sys.stderr)
        sys.exit(WRONG_USAGE if isinstance(error, UsageError) else FAILED)
