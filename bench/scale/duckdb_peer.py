"""Loads records into DuckDB, joins them once, and times queries on the joined rows, warm.

Usage: duckdb_peer.py RECORDS.jsonl DATABASE SQL… It prints each query's rows and its median time in ms, as JSON.
"""

import json
import statistics
import sys
import time

import duckdb

# One row for each record, with the labels of its whole request. Each tag is a column of its own.
JOIN = """
CREATE TABLE joined AS
SELECT own.* EXCLUDE (tags, model, route, region, tenant, node), request.* EXCLUDE (request_id)
FROM records own JOIN (
    SELECT request_id, any_value(tags.plan) AS plan, any_value(COLUMNS('^(model|route|region|tenant|node)$'))
    FROM records GROUP BY request_id
) request USING (request_id)
ORDER BY own.time
"""


def timed(connection: duckdb.DuckDBPyConnection, sql: str) -> dict[str, object]:
    rows = connection.execute(sql).fetchall()
    times = []
    for _ in range(5):
        began = time.perf_counter()
        connection.execute(sql).fetchall()
        times.append((time.perf_counter() - began) * 1000)
    return {"rows": rows, "ms": statistics.median(times)}


def main(records: str, database: str, *queries: str) -> None:
    connection = duckdb.connect(database)
    connection.execute("SET enable_progress_bar = false")
    connection.execute("CREATE TABLE records AS SELECT * FROM read_json(?)", [records])
    connection.execute(JOIN)
    connection.execute("CHECKPOINT")
    json.dump([timed(connection, sql) for sql in queries], sys.stdout)


main(*sys.argv[1:])
