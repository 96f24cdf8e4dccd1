// Queries beside DuckDB on the same rows.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import { json as readJson } from "node:stream/consumers";
import { median } from "../../tests/support/figures.js";
import { ROOT, pythonTool } from "../../tests/support/processes.js";

const PERCENTILES = "quantile_cont(b.first_paint_ms, [0.5, 0.9, 0.95, 0.99, 0.999])";
const ANSWERS = "b.vantage = 'browser' AND b.outcome <> 'error'";
const byModelAndRoute = (more = "") =>
  `SELECT model, route, count(*), ${PERCENTILES} FROM records b WHERE ${ANSWERS} ${more} GROUP BY ALL ORDER BY ALL`;

/** A name, our route, and the same in SQL. */
const QUERIES = [
  ["by model and route", "report?metric=first_paint_ms&by=model,route", byModelAndRoute()],
  [
    "joined: paint by the server's node",
    "report?metric=first_paint_ms&by=node",
    `SELECT s.node, count(*), ${PERCENTILES} FROM records b LEFT JOIN (FROM records WHERE vantage = 'server') s
     USING (request_id) WHERE ${ANSWERS} GROUP BY ALL ORDER BY s.node NULLS FIRST`,
  ],
  [
    "a tag that 5% have",
    "report?metric=first_paint_ms&by=model,route&where=tags.plan=team",
    byModelAndRoute("AND tags.plan = 'team'"),
  ],
  [
    "the 20 slowest, with a diagnosis",
    "diagnosis?metric=first_paint_ms",
    `SELECT first_paint_ms FROM records b WHERE ${ANSWERS} ORDER BY 1 DESC LIMIT 20`,
  ],
];

/**
 * The median of five after a first one. A slow query is asked only once.
 * @param {string} url
 */
async function timed(url) {
  for (const times = []; ;) {
    const start = performance.now();
    // `fetch` gives up after five minutes.
    const json = await readJson((await once(http.get(url), "response"))[0]);
    times.push(performance.now() - start);
    if (times[0] > 2000 || times.length > 5) return { json, ms: median(times.slice(-5)) };
  }
}

/**
 * Both must have said the same, or the times would mean nothing.
 * @param {any} ours
 * @param {any[][]} rows
 */
function assertSame(ours, rows) {
  if (ours.slowest)
    return assert.deepEqual(
      ours.slowest.map((/** @type {any} */ it) => [it.value]),
      rows,
    );
  assert.equal(ours.length, rows.length);
  rows.forEach((row, index) => {
    const { n, p50, p90, p95, p99, p999 } = ours[index];
    assert.equal(n, row.at(-2));
    [p50, p90, p95, p99, p999].forEach((ms, at) => assert.ok(Math.abs(ms / row.at(-1)[at] - 1) <= 0.01));
  });
}

/**
 * The times of each query. The first is by model and route.
 * @param {string} url A collector with the records of `records.jsonl` in `dir`.
 * @param {string} dir
 */
export async function compareQueries(url, dir) {
  const args = [`${ROOT}/bench/scale/duckdb_peer.py`, "records.jsonl", "duck.db", ...QUERIES.map(([, , sql]) => sql)];
  const duck = JSON.parse(`${execFileSync(`${pythonTool("duckdb==2.0.1")}/bin/python`, args, { cwd: dir })}`);
  const times = [];
  for (const [index, [name, route]] of QUERIES.entries()) {
    const { json, ms } = await timed(`${url}/v1/${route}`);
    assertSame(json, duck[index].rows);
    times.push({ name, ours: ms, theirs: Number(duck[index].ms) });
  }
  return times;
}
