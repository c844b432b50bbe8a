"""The text of rows under a row or column rule. The store's passages hold whole rows, so a user's are made for them."""

from pathlib import PurePosixPath

from ..connectors.chunking import by_structure
from ..connectors.tables.row_text import sections
from ..core.documents import Document
from ..core.scope import Visible
from ..core.store import rows
from ..core.store.manifest import Source
from ..core.store.quoting import quoted
from ..core.store.user_reader import CutRows
from ..tools.catalog import Catalog

# They are kept in memory for each user.
MAX_ROWS = 5_000


def cut_rows(visible: Visible, catalog: Catalog) -> CutRows:
    documents: dict[str, Document] = {}
    for view in visible.tables.values():
        if view.text_columns and view.source not in visible.texts:
            filled = " OR ".join(f"{quoted(name)} IS NOT NULL" for name in view.text_columns)
            result = catalog.run(f"SELECT * FROM {quoted(view.name)} WHERE {filled}", MAX_ROWS)
            own = sections(view, (dict(zip(result.columns, row, strict=True)) for row in result.rows))
            documents[view.source] = Document(blocks=(*documents.get(view.source, Document()).blocks, *own))
    found = {}
    for name, document in documents.items():
        key, passages = visible.permitted[name].key, by_structure(name, document)
        source = Source(key=key, revision="", url="", title=PurePosixPath(name).stem, passages=len(passages))
        found[name] = source, [rows.passage_row(each) | {"uid": rows.uid_of(key, each.ordinal)} for each in passages]
    return found
