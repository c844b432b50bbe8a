"""Parsing and embedding on Ray Data. Workers write nothing to the store, so a lost worker's task is run again."""

import logging
import os
import pickle
import tempfile
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from ..core.errors import GroundwellError, Unreachable, UsageError
from ..core.models.library import Models
from ..core.models.runtimes import Vectors
from ..core.settings import ModelSettings
from .executor import Executor, Job, Reading, attempt

T = TypeVar("T")
R = TypeVar("R")
# A task costs Ray tens of milliseconds, and its result must fit in memory.
TASK_FILES, TASK_BYTES = 64, 4 << 20
TASKS_AT_ONCE = 2_000
# A larger file's tables would not fit in a task's result, so the driver reads it.
MAX_SHIPPED_BYTES = 256 << 20
PASSAGES_PER_CPU, MAX_PASSAGES = 4_000, 100_000

Shipped = tuple[Reading | Unreachable, list[bytes]] | None
"""With the files of its tables. None if the worker does not see the file as the driver listed it."""


@contextmanager
def ray_executor(address: str) -> Iterator[Executor]:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray.data
    except ImportError:
        raise UsageError("--ray needs an extra: install groundwell again, as groundwell[ray].") from None
    try:
        ray.init(address=address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, RuntimeError, ValueError) as error:
        raise GroundwellError(f"No Ray cluster answers at {address} ({str(error).splitlines()[0]}).") from error
    try:
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = False
        context.execution_options.preserve_order = True
        yield _RayExecutor()
    finally:
        ray.shutdown()


class _RayExecutor(Executor):
    def passages_at_once(self) -> int:
        import ray

        return min(MAX_PASSAGES, PASSAGES_PER_CPU * max(1, int(ray.cluster_resources().get("CPU", 0))))

    def read(
        self, jobs: Sequence[Job], scratch: Callable[[], Path], models: Models
    ) -> Generator[Reading | Unreachable, None, None]:
        tasks = list(_tasks([job for job in jobs if _is_shipped(job)]))
        with closing(_mapped(partial(_read, models.settings), tasks)) as results:
            shipped = chain.from_iterable(results)
            for job in jobs:
                reading = _received(job, next(shipped), scratch()) if _is_shipped(job) else None
                yield reading or attempt(job, scratch(), models)

    def embed(self, batches: Sequence[Sequence[str]], model: str, models: Models) -> Generator[Vectors, None, None]:
        return _mapped(partial(_embed, models.settings, model), batches)


def _is_shipped(job: Job) -> bool:
    return job[0].size is not None and job[0].size <= MAX_SHIPPED_BYTES


def _tasks(jobs: Sequence[Job]) -> Iterator[list[Job]]:
    task, size = [], 0
    for job in jobs:
        task.append(job)
        size += job[0].size or 0
        if len(task) >= TASK_FILES or size >= TASK_BYTES:
            yield task
            task, size = [], 0
    if task:
        yield task


def _received(job: Job, shipped: Shipped, scratch: Path) -> Reading | Unreachable | None:
    """None for a file that has changed since it was listed."""
    entry, recipe = job
    if not shipped:
        if entry.look and entry.look() == entry.revision:
            raise UsageError(f"A Ray worker does not see {entry.url}. Mount the folder at that path on every node.")
        return None
    reading, files = shipped
    if isinstance(reading, Unreachable):
        return reading
    if reading.source.revision != recipe.revision(entry):
        raise UsageError("A Ray worker reads files differently. Install the same groundwell and extras on every node.")
    tables = []
    for table, data in zip(reading.source.tables, files, strict=True):
        (file := scratch / f"{os.urandom(12).hex()}.parquet").write_bytes(data)
        tables.append(table.model_copy(update={"file": str(file)}))
    return replace(reading, source=reading.source.model_copy(update={"tables": tuple(tables)}))


def _mapped(work: Callable[[T], R], pieces: Sequence[T]) -> Generator[R, None, None]:
    import ray.data

    for start in range(0, len(pieces), TASKS_AT_ONCE):
        items = [{"pickled": pickle.dumps(piece)} for piece in pieces[start : start + TASKS_AT_ONCE]]
        dataset = ray.data.from_items(items, override_num_blocks=len(items)).map(_run, fn_args=(work,))
        try:
            for row in dataset.iter_rows():
                if isinstance(result := pickle.loads(row["pickled"]), GroundwellError):
                    raise result
                yield result
        except ray.exceptions.RayError as error:
            raise GroundwellError(
                f"Ray failed ({str(error).strip().splitlines()[-1][:300]}). What was committed is kept. "
                "Check that every node has this groundwell installed, and run it again."
            ) from error


def _run(row: dict[str, bytes], work: Callable[[Any], object]) -> dict[str, bytes]:
    try:
        return {"pickled": pickle.dumps(work(pickle.loads(row["pickled"])))}
    except GroundwellError as error:
        return {"pickled": pickle.dumps(error)}


@cache
def _models(settings: ModelSettings) -> Models:
    return Models(settings)


def _read(settings: ModelSettings, jobs: Sequence[Job]) -> list[Shipped]:
    def one(job: Job, scratch: Path) -> Shipped:
        if job[0].look and job[0].look() != job[0].revision:
            return None
        reading = attempt(job, scratch, _models(settings))
        tables = reading.source.tables if isinstance(reading, Reading) else ()
        return reading, [Path(table.file).read_bytes() for table in tables]

    with tempfile.TemporaryDirectory() as scratch:
        return [one(job, Path(scratch)) for job in jobs]


def _embed(settings: ModelSettings, model: str, texts: Sequence[str]) -> Vectors:
    return _models(settings).embed_passages(texts, model)
