// Ingest beside nginx, queries beside DuckDB, the dashboard, and the memory of each command. `.ci/full scale` runs it.
// SIZES, in millions of records, defaults to 2,20. Each million takes about 1 GB of disk.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { BINARY, startFirstink } from "../../tests/support/firstink.js";
import { scratch, which } from "../../tests/support/processes.js";
import { compareIngest } from "./ingest.js";
import { compareQueries, timeDashboard } from "./queries.js";
import { writeTraffic } from "./traffic.js";

const SIZES = (process.env.SIZES ?? "2,20").split(",").map(Number);

const MAX_QUERY_MB = 400;
const MIN_INGEST_RATIO = 0.3;

/** The window reaches back to the made-up traffic. */
const SETTINGS = '[slo.chat]\nmetric = "first_paint_ms"\nthreshold_ms = 1000\nwindow = "36500d"';

const COMMANDS = ["diagnose", "report --view agent --by model", "report --by tenant --exact", "estimate"];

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

/** @param {{ name: string, ours: number, theirs: number }} figures */
const line = ({ name, ours, theirs }) =>
  `${name}: ours ${ours.toFixed(0)}, the peer's ${theirs.toFixed(0)}, ratio ${(ours / theirs).toFixed(2)}`;

/**
 * The most memory that a process has held.
 * @param {number | undefined} pid
 */
const peakMegabytes = (pid) =>
  Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1000;

test("a new store", async (context) => {
  const collector = await startFirstink();
  context.after(collector.stop);
  const ingest = await compareIngest(collector);
  context.diagnostic(line(ingest));
  assert.ok(ingest.ours / ingest.theirs >= 1 / 3);
});

for (const millions of SIZES) {
  test(`${millions} million records`, async (context) => {
    const dir = scratch();
    context.after(() => fs.rmSync(dir, { recursive: true }));
    /** @type {string[]} */
    const misses = [];
    /** Prints a figure, and notes if it misses its target. */
    const note = (/** @type {string} */ figure, isMet = true) => {
      context.diagnostic(figure);
      if (!isMet) misses.push(figure);
    };

    const answers = await writeTraffic(`${dir}/records.jsonl`, millions * 1e6);
    for (const words of ["import records.jsonl", "export", ...COMMANDS]) {
      const { seconds, megabytes } = withMemory(words, dir);
      note(`${words}: ${seconds} s, ${megabytes} MB`, megabytes <= (COMMANDS.includes(words) ? MAX_QUERY_MB : 1000));
    }
    const bytes = fs.statSync(`${dir}/firstink.db`).size;
    note(
      `on disk: ${(bytes / millions / 1e6).toFixed(0)} bytes for a record, ${(bytes / answers).toFixed(0)} for an answer`,
    );

    fs.writeFileSync(`${dir}/firstink.toml`, SETTINGS);
    const collector = await startFirstink("serve", ["--config", "firstink.toml"], { cwd: dir });
    try {
      for (const query of await compareQueries(collector.url, dir)) {
        note(line({ ...query, name: `ms for ${query.name}` }), query.ours <= query.allowed);
      }
      for (const { name, ms } of await timeDashboard(collector.url)) {
        note(`ms for the dashboard, ${name}: ${ms.toFixed(0)}`, ms < (millions <= 2 ? 1000 : 3000));
      }
      const byId = () => fetch(`${collector.url}/v1/report?by=request_id`);
      const start = performance.now();
      const statuses = (await Promise.all([byId(), byId()])).map(({ status }) => status);
      note(
        `ms to refuse two reports by request_id: ${(performance.now() - start).toFixed(0)}`,
        `${statuses}` === "400,400",
      );
      const megabytes = peakMegabytes(collector.child.pid);
      note(`the collector after all queries: ${megabytes.toFixed(0)} MB at most`, megabytes <= MAX_QUERY_MB);
      const ingest = await compareIngest(collector);
      note(line(ingest), ingest.ours / ingest.theirs >= MIN_INGEST_RATIO);
    } finally {
      await collector.stop();
    }
    assert.deepEqual(misses, []);
  });
}
