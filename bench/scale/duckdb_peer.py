"""Loads records into DuckDB and times queries on them, warm.

Usage: duckdb_peer.py RECORDS.jsonl DATABASE SQL… It prints each query's rows and its median time in ms, as JSON.
"""

import json
import statistics
import sys
import time

import duckdb


def timed(connection: duckdb.DuckDBPyConnection, sql: str) -> dict[str, object]:
    rows, times = connection.execute(sql).fetchall(), []
    for _ in range(5):
        began = time.perf_counter()
        connection.execute(sql).fetchall()
        times.append((time.perf_counter() - began) * 1000)
    return {"rows": rows, "ms": statistics.median(times)}


def main(records: str, database: str, *queries: str) -> None:
    connection = duckdb.connect(database)
    connection.execute("SET enable_progress_bar = false")
    connection.execute("CREATE TABLE records AS SELECT * FROM read_json(?)", [records])
    connection.execute("CHECKPOINT")
    json.dump([timed(connection, sql) for sql in queries], sys.stdout)


main(*sys.argv[1:])
