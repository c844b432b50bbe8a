import pyarrow.parquet as pq
import pytest

from groundwell.connectors.formats import read
from groundwell.core.documents import ReadOptions


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "files").mkdir()
    return tmp_path / "files"


@pytest.fixture
def load(folder, tmp_path):
    """Reads the file of that name, writing it first if its content is given."""

    (tmp_path / "scratch").mkdir()

    def load(name, content=None, **settings):
        if content is not None:
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read(folder / name, ReadOptions(tmp_path / "scratch", **settings))

    return load


@pytest.fixture
def records():
    return lambda table: pq.read_table(table.file).to_pylist()
