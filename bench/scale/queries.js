// Queries beside DuckDB on the same joined rows, and the dashboard's whole load.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { median } from "../../tests/support/figures.js";
import { ROOT, pythonTool } from "../../tests/support/processes.js";

const PERCENTILES = "quantile_cont(first_paint_ms, [0.5, 0.9, 0.95, 0.99, 0.999])";
const ANSWERS = "joined WHERE vantage = 'browser' AND outcome <> 'error'";

/** Where DuckDB takes under the first of these times, the second is allowed. */
const QUICK_MS = 30;
const ALLOWED_MS = 100;

/**
 * @param {string} labels
 * @param {number} most How many times DuckDB's time it may take.
 * @param {string} [plan] The value of a tag that it filters by.
 */
function percentiles(labels, most, plan) {
  const test = plan ? `AND plan = '${plan}'` : "";
  return {
    name: `by ${labels}${plan ? `, for the plan ${plan}` : ""}`,
    route: `report?metric=first_paint_ms&by=${labels}${plan ? `&where=tags.plan=${plan}` : ""}`,
    sql: `SELECT [${labels.replace("tags.", "")}], count(*), ${PERCENTILES} FROM ${ANSWERS} ${test} GROUP BY ${labels.replace("tags.", "")}`,
    most,
  };
}

const QUERIES = [
  percentiles("model,route", 1),
  percentiles("tenant", 3),
  percentiles("tags.plan", 3),
  percentiles("model,route", 3, "team"),
  percentiles("region,node", 3),
  {
    name: "the 20 slowest",
    route: "slowest?metric=first_paint_ms",
    sql: `SELECT first_paint_ms, id, time, model, route FROM ${ANSWERS} ORDER BY 1 DESC LIMIT 20`,
    most: 3,
  },
];

/** No filter, and filters that pass from nearly all requests down to a few. */
const FILTERS = ["", "surface=chat", "tags.plan=free", "model=model-3", "release=1.0", "tenant=tenant-7"];

/**
 * The median of five after a first one. The routes are asked side by side.
 * @param {string[]} urls
 */
async function timed(...urls) {
  const times = [];
  /** @type {any[]} */
  let replies = [];
  for (let round = 0; round <= 5; round++) {
    const start = performance.now();
    replies = await Promise.all(urls.map(async (url) => (await fetch(url)).json()));
    times.push(performance.now() - start);
  }
  return { replies, ms: median(times.slice(1)) };
}

/**
 * Both must have said the same, or the times would mean nothing.
 * @param {any[]} ours
 * @param {any[][]} rows
 */
function assertSame(ours, rows) {
  assert.equal(ours.length, rows.length);
  if (!ours[0].group) {
    assert.deepEqual(
      ours.map(({ value }) => value),
      rows.map(([value]) => value),
    );
    return;
  }
  const theirs = new Map(rows.map(([labels, n, figures]) => [JSON.stringify(labels), { n, figures }]));
  for (const { group, n, p50, p90, p95, p99, p999 } of ours) {
    const row = theirs.get(JSON.stringify(Object.values(group)));
    assert.equal(n, row?.n);
    [p50, p90, p95, p99, p999].forEach((ms, index) => assert.ok(Math.abs(ms / row?.figures[index] - 1) <= 0.01));
  }
}

/**
 * The times of each query, and how long ours may take.
 * @param {string} url A collector with the records of `records.jsonl` in `dir`.
 * @param {string} dir
 */
export async function compareQueries(url, dir) {
  const args = [`${ROOT}/bench/scale/duckdb_peer.py`, "records.jsonl", "duck.db", ...QUERIES.map(({ sql }) => sql)];
  const duck = JSON.parse(`${execFileSync(`${pythonTool("duckdb==2.0.1")}/bin/python`, args, { cwd: dir })}`);
  const times = [];
  for (const [index, { name, route, most }] of QUERIES.entries()) {
    const { replies, ms } = await timed(`${url}/v1/${route}`);
    assertSame(replies[0], duck[index].rows);
    const theirs = Number(duck[index].ms);
    times.push({ name, ours: ms, theirs, allowed: most > 1 && theirs < QUICK_MS ? ALLOWED_MS : most * theirs });
  }
  return times;
}

/**
 * How long all that each of the dashboard's pages asks for takes, with each filter.
 * @param {string} url A collector that has an SLO.
 */
export async function timeDashboard(url) {
  const times = [];
  for (const filter of FILTERS) {
    for (const page of ["overview", "explore", "requests", "sources"]) {
      const slos = page === "overview" ? [`${url}/app/slos`] : [];
      const { replies, ms } = await timed(`${url}/app/${page}?${filter && `where=${filter}`}`, ...slos);
      assert.ok(replies.every((reply) => reply.figures));
      times.push({ name: `${page}, ${filter || "no filter"}`, ms });
    }
  }
  return times;
}
