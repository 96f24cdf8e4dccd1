// Queries beside DuckDB on the same rows, and the memory of import, export and diagnosis. `.ci/full scale` runs it.
// SIZES, in millions of records, defaults to 2,20. Each million takes about 1 GB of disk.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { json as readJson } from "node:stream/consumers";
import { test } from "node:test";
import { median } from "../../tests/support/figures.js";
import { BINARY, startFirstink } from "../../tests/support/firstink.js";
import { ROOT, pythonTool, scratch, which } from "../../tests/support/processes.js";
import { writeTraffic } from "./traffic.js";

const SIZES = (process.env.SIZES ?? "2,20").split(",").map(Number);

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
 * @param {string} words
 * @param {string} cwd
 */
function withMemory(words, cwd) {
  const args = ["-f", "%e %M", BINARY, ...words.split(" ")];
  const { stderr, status } = spawnSync(which("time"), args, {
    cwd,
    encoding: "utf8",
    stdio: ["ignore", "ignore", "pipe"],
  });
  assert.equal(status, 0, stderr);
  const [seconds, kilobytes] = stderr.trim().split(/\s/).slice(-2).map(Number);
  return { seconds, megabytes: Math.round(kilobytes / 1000) };
}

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

/** @type {number[]} */
const headline = [];
for (const millions of SIZES) {
  test(`${millions} million records`, async (context) => {
    const dir = scratch();
    context.after(() => fs.rmSync(dir, { recursive: true }));
    await writeTraffic(`${dir}/records.jsonl`, millions * 1e6);
    const memory = ["import records.jsonl", "export", "diagnose"].map((words) => {
      const { seconds, megabytes } = withMemory(words, dir);
      context.diagnostic(`${words}: ${seconds} s, ${megabytes} MB`);
      return megabytes;
    });
    context.diagnostic(
      `on disk: ${(fs.statSync(`${dir}/firstink.db`).size / millions / 1e6).toFixed(0)} bytes for a record`,
    );
    const args = [`${ROOT}/bench/scale/duckdb_peer.py`, "records.jsonl", "duck.db", ...QUERIES.map(([, , sql]) => sql)];
    const theirs = JSON.parse(`${execFileSync(`${pythonTool("duckdb==2.0.1")}/bin/python`, args, { cwd: dir })}`);
    const collector = await startFirstink("serve", [], { cwd: dir });
    for (const [index, [name, route]] of QUERIES.entries()) {
      const [{ json, ms }, duck] = [await timed(`${collector.url}/v1/${route}`), theirs[index]];
      context.diagnostic(
        `${name}: ${ms.toFixed(0)} ms, DuckDB ${duck.ms.toFixed(0)} ms, ratio ${(ms / duck.ms).toFixed(2)}`,
      );
      assertSame(json, duck.rows);
      if (index === 0) headline.push(ms);
    }
    await collector.stop();
    assert.ok(Math.max(...memory) < 1000 && headline.at(-1) <= theirs[0].ms);
    assert.ok(headline.length === 1 || headline.at(-1) / headline[0] < millions / SIZES[0]);
  });
}
