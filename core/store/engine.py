"""Importing LanceDB, which takes so long that it waits until it is needed."""

import os
import threading
from functools import cache, partial
from typing import Any

import pydantic

_IMPORTING = threading.Lock()


@cache
def load_engine() -> Any:
    # Its warnings are for programmers, and would otherwise reach users.
    os.environ.setdefault("LANCEDB_LOG", "error")
    with _IMPORTING:
        # A third of the import builds validators for its client of remote catalogues. Deferred, they work the same.
        eager = pydantic.validate_call
        vars(pydantic)["validate_call"] = partial(eager, config={"defer_build": True})
        try:
            import lancedb
        finally:
            vars(pydantic)["validate_call"] = eager
    return lancedb
