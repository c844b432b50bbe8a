from datetime import date
from pathlib import Path

from ..core.scope import Scope
from ..tools.toolbox import Toolbox
from .service import Service


class Assistant:
    def __init__(self, folder: str | Path, *, store: str | Path | None = None) -> None:
        self._service = Service(Path(folder), Path(store) if store else None)

    def index(self) -> None:
        self._service.refresh(vectors=False)

    def _toolbox(self) -> Toolbox:
        return self._service.toolbox(Scope(None, date.today()))
