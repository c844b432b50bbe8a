"""Bringing the store's passages and tables up to date with the sources."""

import hashlib
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..core.documents import Document, ReadOptions, Validity
from ..core.errors import ModelUnavailable, Unreadable
from ..core.models.library import Models
from ..core.passages import Passage
from ..core.patterns import matches
from ..core.progress import Progress
from ..core.settings import Settings
from ..core.store.manifest import Source, StoredTable
from ..core.store.store import Store
from ..core.store.writer import Update, Writer
from . import chunking
from .files import Entry
from .stated_dates import stated_validity

# Raise it when the same file would give other passages or tables; every source is then read again.
READING_VERSION = 1
# A commit costs about a second, so it comes after this much parsing, or this many passages in memory.
COMMIT_SECONDS = 20
COMMIT_PASSAGES = 20_000


@dataclass(frozen=True)
class Recipe:
    """The settings that bear on how one source is read."""

    chunking: str
    options: tuple[tuple[str, str], ...]
    dated_by_settings: bool

    @classmethod
    def of(cls, name: str, settings: Settings) -> "Recipe":
        rules = [
            rule
            for rule in settings.tables
            if matches(rule.match, name) or matches(rule.match.rpartition("#")[0], name)
        ]
        options = {key: value for rule in rules for key in ("date_order", "decimal") if (value := getattr(rule, key))}
        dated = any(matches(rule.match, name) for rule in settings.dates)
        return cls(settings.search.chunking, tuple(sorted(options.items())), dated)

    def revision(self, entry: Entry) -> str:
        return hashlib.sha256(f"{READING_VERSION} {self} {entry.revision} {entry.place!r}".encode()).hexdigest()[:16]


def sync(entries: Iterable[Entry], store: Store, settings: Settings, models: Models, progress: Progress) -> int:
    """Reads what is new or changed and forgets what is gone. Gives the number of sources on offer."""
    known = store.manifest().sources
    offered = {entry.name: (entry, Recipe.of(entry.name, settings)) for entry in entries}
    changed = [
        (entry, recipe)
        for name, (entry, recipe) in offered.items()
        if name not in known or known[name].revision != recipe.revision(entry)
    ]
    gone = known.keys() - offered.keys()
    if not changed and not gone:
        return len(offered)
    writer = Writer(store)
    with tempfile.TemporaryDirectory(dir=writer.scratch_folder()) as scratch:
        batch: list[Update] = []
        held, started = 0, time.monotonic()
        for done, (entry, recipe) in enumerate(changed):
            progress("Reading files", done, len(changed))
            batch.append(read_entry(entry, recipe, Path(scratch), models))
            held += len(batch[-1].passages)
            if held > COMMIT_PASSAGES or time.monotonic() - started > COMMIT_SECONDS:
                writer.commit_sources(batch)
                batch, held, started = [], 0, time.monotonic()
        # Last, so that a renamed file still finds its old vectors.
        writer.commit_sources(batch, gone)
    progress("Reading files", len(changed), len(changed))
    return len(offered)


def read_entry(entry: Entry, recipe: Recipe, scratch: Path, models: Models) -> Update:
    """A source that cannot be read becomes one that is skipped, with the reason."""
    blank = Source(key=0, revision=recipe.revision(entry), url=entry.url)
    options = ReadOptions(scratch, **dict(recipe.options))  # type: ignore[arg-type]
    try:
        document = entry.read(options)
        passages = _chunk(entry.name, document, recipe, models)
        if not passages and not document.tables:
            raise Unreadable(" ".join(document.notes) or "It is empty.")
        facts = {
            "title": document.title or PurePosixPath(entry.name).stem,
            "passages": len(passages),
            "tables": tuple(StoredTable(**dict(table.shape), file=str(table.file)) for table in document.tables),
            "validity": _validity(document, options, recipe),
            "notes": document.notes,
        }
        return Update(entry.name, blank.model_copy(update=facts), passages)
    except Unreadable as error:
        reason = str(error)
    except (OSError, ModelUnavailable):
        # A full disk or a missing model is no fault of the source, which must keep what the store has of it.
        raise
    except Exception as error:
        reason = f"Reading it failed ({type(error).__name__}: {str(error)[:200]}). It may be damaged."
    return Update(entry.name, blank.model_copy(update={"skipped": reason}))


def _chunk(name: str, document: Document, recipe: Recipe, models: Models) -> list[Passage]:
    if recipe.chunking == "semantic":
        return chunking.by_topic(name, document, models.embed_passages)
    return (chunking.by_size if recipe.chunking == "fixed" else chunking.by_structure)(name, document)


def _validity(document: Document, options: ReadOptions, recipe: Recipe) -> Validity | None:
    """Front matter outranks the text. An unclear date in the text matters only when nothing outranks it."""
    own = document.validity
    try:
        stated = stated_validity(document.blocks, options)
    except Unreadable:
        if not recipe.dated_by_settings and not (own and (own.effective_from or own.effective_to)):
            raise
        return own
    return stated.model_copy(update=own.model_dump(exclude_defaults=True)) if own and stated else own or stated
