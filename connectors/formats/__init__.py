"""Readers, one module for each format. A module has `read(path, options)`, and is imported when first needed."""

from __future__ import annotations

import re
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.errors import Unreadable

if TYPE_CHECKING:
    from ...core.documents import Document, ReadOptions

__all__ = ["is_code", "read", "supported"]

# Each reader's suffixes and whole file names, in lower case.
_FORMATS = {
    "markdown": ".md .markdown .mdx .mdown .mkd .qmd .rmd",
    "text": ".txt .text .rst .adoc .asciidoc .org .tex .srt .vtt readme license licence notice changelog authors",
    "log": ".log",
    "html": ".html .htm .xhtml",
    "pdf": ".pdf",
    "word": ".docx .docm .dotx",
    "slides": ".pptx .pptm .ppsx .potx",
    "image": ".png .jpg .jpeg .tif .tiff .webp .bmp",
    "mail": ".eml .mbox .mbx mbox",
    "openapi": ".yaml .yml",
    "delimited": ".csv .tsv .tab .psv",
    "workbook": ".xlsx .xlsm .xlsb .xls .ods",
    "sqlite": ".sqlite .sqlite3 .db .db3",
    "parquet": ".parquet .pq",
    "json_records": ".json .jsonl .ndjson",
    "code": (
        ".py .pyi .js .jsx .mjs .cjs .ts .tsx .vue .svelte .java .kt .kts .scala .groovy .gradle .go .rs .c .h .cc "
        ".cpp .cxx .hpp .cs .swift .m .rb .php .pl .lua .r .jl .dart .ex .exs .erl .hs .ml .clj .zig .sh .bash .zsh "
        ".ps1 .bat .sql .css .scss .less .proto .graphql .tf .cmake .mk .toml .jsonc .xml .ini .cfg "
        ".conf .properties makefile gnumakefile dockerfile containerfile justfile jenkinsfile gemfile rakefile"
    ),
}


def _reader(path: Path) -> str | None:
    # A rotated log, such as app.log.1 or app.log.2026-01-02, is a log.
    key = ".log" if re.search(r"\.log\.[-\d]+$", path.name.lower()) else (path.suffix or path.name).lower()
    return next((reader for reader, keys in _FORMATS.items() if f" {key} " in f" {keys} " and " " not in key), None)


def is_code(source: str) -> bool:
    return _reader(Path(source)) == "code"


def supported(path: Path) -> bool:
    return _reader(path) is not None


def read(path: Path, options: ReadOptions) -> Document:
    """Raises Unreadable, with a reason that the user can act on."""
    reader = _reader(path)
    if reader is None:
        kind = f"{path.suffix.lower()} files are" if path.suffix else "A file with no suffix is"
        raise Unreadable(f"{kind} not supported. Save it as PDF, .docx, .pptx, HTML, text, CSV or Excel.")
    try:
        document: Document = import_module(f".{reader}", __name__).read(path, options)
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise Unreadable(f"It cannot be opened ({error.strerror}). Check that it is there and may be read.") from error
    except RecursionError as error:
        raise Unreadable("Its content is nested some hundreds of levels deep, past the limit. Flatten it.") from error
    return document
