"""How long work tells a front door where it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with the stage, the units done and, when known, the units in all."""


def silent(stage: str, done: int, total: int | None) -> None:
    """Progress that nobody watches."""
