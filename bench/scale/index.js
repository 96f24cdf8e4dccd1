// Ingest beside nginx, queries beside DuckDB, and the memory of import, export and diagnosis. `.ci/full scale` runs it.
// SIZES, in millions of records, defaults to 2,20. Each million takes about 1 GB of disk.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { BINARY, startFirstink } from "../../tests/support/firstink.js";
import { scratch, which } from "../../tests/support/processes.js";
import { compareIngest } from "./ingest.js";
import { compareQueries } from "./queries.js";
import { writeTraffic } from "./traffic.js";

const SIZES = (process.env.SIZES ?? "2,20").split(",").map(Number);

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

test("a new store", async (context) => {
  const collector = await startFirstink();
  context.after(collector.stop);
  const ingest = await compareIngest(collector);
  context.diagnostic(line(ingest));
  assert.ok(ingest.ours / ingest.theirs >= 1 / 3);
});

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
    const collector = await startFirstink("serve", [], { cwd: dir });
    try {
      const times = await compareQueries(collector.url, dir);
      for (const query of times) context.diagnostic(line({ ...query, name: `ms for ${query.name}` }));
      headline.push(times[0].ours);
      context.diagnostic(line(await compareIngest(collector)));
      assert.ok(Math.max(...memory) < 1000 && times[0].ours <= times[0].theirs);
      assert.ok(headline.length === 1 || times[0].ours / headline[0] < millions / SIZES[0]);
    } finally {
      await collector.stop();
    }
  });
}
