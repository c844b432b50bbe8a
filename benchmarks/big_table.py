"""A large CSV against bare DuckDB, in one run: python benchmarks/big_table.py [ROWS]

Each load runs in a process of its own, which reports its seconds without imports, and its peak memory. The `plain`
file is as a program writes one. The `written` file has the same values as a spreadsheet shows them, which DuckDB
leaves as text and groundwell types. The machine should be otherwise idle.
"""

import json
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import duckdb
import pyarrow.compute  # noqa: F401

from groundwell.connectors.formats import delimited
from groundwell.core.documents import ReadOptions

LOADS = 2
QUERIES = 15
AGGREGATE = "SELECT region, count(*), sum(amount) FROM {} GROUP BY region ORDER BY region"

ORDERS = """
SELECT i + 1 AS order_id, 'C' || lpad((hash(i, 1) % 200000)::VARCHAR, 6, '0') AS customer,
    ['East', 'West', 'North', 'South', '华东'][1 + (hash(i, 2) % 5)::INT] AS region,
    DATE '2023-01-01' + (hash(i, 3) % 1096)::INT AS ordered,
    TIMESTAMP '2023-01-01' + to_seconds((i * 19)::BIGINT) AS paid,
    (1 + hash(i, 4) % 20)::INT AS quantity, ((hash(i, 5) % 500000) / 100)::DECIMAL(9, 2) AS amount,
    CASE WHEN hash(i, 6) % 10 = 0 THEN 'Leave at door, ring twice' END AS note
FROM range({rows}) AS numbers(i)
"""
STYLES = {
    "plain": "*",
    "written": """* REPLACE (strftime(ordered, '%d/%m/%Y') AS ordered, strftime(paid, '%Y/%m/%d %H:%M:%S') AS paid,
        format('${:,.2f}', amount::DOUBLE) AS amount)""",
}


def write(file, style, rows):
    duckdb.execute("SET enable_progress_bar = false")
    duckdb.execute(f"COPY (SELECT {STYLES[style]} FROM ({ORDERS.format(rows=rows)})) TO '{file}'")


def copy(file):
    duckdb.execute(f"SET enable_progress_bar = false; COPY (FROM '{file}') TO '{file.parent.parent}/copy.parquet'")


def load(file):
    with tempfile.TemporaryDirectory() as scratch:
        delimited.read(file, ReadOptions(Path(scratch)))


def measured(job, *arguments):
    """Seconds, CPU seconds and peak resident megabytes."""
    start, cpu = time.perf_counter(), time.process_time()
    job(*arguments)
    peak = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM"))
    return time.perf_counter() - start, time.process_time() - cpu, int(peak.split()[1]) / 1024


def apart(job, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measured, job, *arguments).result()


def loading(file):
    pairs = [(apart(copy, file), apart(load, file)) for _ in range(LOADS)]
    bare, own = (min(runs) for runs in zip(*pairs, strict=True))
    return {
        "duckdb_s": bare[0],
        "groundwell_s": own[0],
        "ratio": own[0] / bare[0],
        "cpu_ratio": own[1] / bare[1],
        "resident_mb": max(run[2] for _, run in pairs),
    }


def milliseconds(query):
    start = time.perf_counter()
    query()
    return 1000 * (time.perf_counter() - start)


def querying(file, store):
    from groundwell import Assistant

    with Assistant(file.parent, store=store) as assistant:
        assistant.sql(AGGREGATE.format(file.stem))
        parquet = max(store.rglob("*.parquet"), key=lambda path: path.stat().st_size)
        pairs = [
            (
                milliseconds(lambda: duckdb.execute(AGGREGATE.format(f"'{parquet}'")).fetchall()),
                milliseconds(lambda: assistant.sql(AGGREGATE.format(file.stem))),
            )
            for _ in range(QUERIES)
        ]
    bare, own = map(statistics.median, zip(*pairs, strict=True))
    return {"duckdb_ms": bare, "sql_ms": own, "allowed_ms": 3 * bare + 50}


def main(rows):
    for style in STYLES:
        with tempfile.TemporaryDirectory() as work:
            file = Path(work, "data", "orders.csv")
            file.parent.mkdir()
            apart(write, file, style, rows)
            figures = {"file_mb": file.stat().st_size / 2**20, **loading(file), **querying(file, Path(work, "store"))}
        print(json.dumps({"file": style, "rows": rows} | {k: round(v, 2) for k, v in figures.items()}), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5_000_000)
