"""Everything on offer: the folder's own files, and what each `[[sources]]` entry adds."""

from collections.abc import Sequence
from pathlib import Path

from ..core.errors import UsageError
from ..core.models.library import Models
from ..core.progress import Progress
from ..core.settings import Settings
from ..core.store.store import Store
from .files import list_files
from .sync import sync


def sync_sources(
    folder: Path, private: Sequence[Path], store: Store, settings: Settings, models: Models, progress: Progress
) -> int:
    """Gives the number of sources. `private` are the store and the settings files, which are never read."""
    if settings.sources:
        raise UsageError("This version cannot use [[sources]]. Remove them from the settings.")
    return sync(list_files(folder, settings.exclude, private), store, settings, models, progress)
