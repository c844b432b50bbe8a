import pyarrow.parquet as pq
import pytest

from groundwell.connectors.tables.grid import read_grid
from groundwell.core.documents import ReadOptions


class Table:
    def __init__(self, table):
        self.shape = table.shape
        self.names = [column.name for column in table.shape.columns]
        self.types = [column.type for column in table.shape.columns]
        self.rows = [list(row.values()) for row in pq.read_table(table.file).to_pylist()]
        self.notes = " ".join(table.shape.notes)


@pytest.fixture
def grid(tmp_path):
    """Reads lines of cells parted by |, and gives the tables and the blocks."""

    def read(*lines, usual_mark=".", **settings):
        sheet = read_grid([line.split("|") for line in lines], ReadOptions(tmp_path, **settings), usual_mark)
        return [Table(table) for table in sheet.tables], sheet.blocks

    return read
