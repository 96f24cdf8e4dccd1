// Holds `firstink report` to the percentiles that LLMPerf's leaderboard published for its own results.
// Usage: node tests/llmperf.js DIR, with the result files and `published.json` in DIR.

import assert from "node:assert/strict";
import fs from "node:fs";
import { run } from "./support/firstink.js";
import { scratch } from "./support/processes.js";

const dir = process.argv[2];
let count = 0;
for (const [name, metrics] of Object.entries(JSON.parse(fs.readFileSync(`${dir}/published.json`, "utf8")))) {
  for (const [metric, published] of Object.entries(metrics)) {
    const [row] = JSON.parse(run("report", `${dir}/${name}.json`, "--metric", metric, "--format", "json").stdout);
    for (const [percentile, ms] of Object.entries(published)) {
      assert.ok(
        Math.abs(row[percentile] - ms) < 1e-4,
        `${name} ${metric} ${percentile} is ${row[percentile]}, not ${ms}`,
      );
      count++;
    }
  }
}
console.log(`${count} published figures reproduced`);

// Estimates from the first half of each file, against the p95 of its second half. They are reported, not judged.
const folder = scratch();
for (const name of fs.readdirSync(dir).filter((name) => name.endsWith("_70b.json"))) {
  const rows = JSON.parse(fs.readFileSync(`${dir}/${name}`, "utf8"));
  const ask = (command, half) => {
    fs.writeFileSync(`${folder}/half.json`, JSON.stringify(half));
    return JSON.parse(run(command, `${folder}/half.json`, "--format", "json").stdout);
  };
  const { n, p95 } = ask("estimate", rows.slice(0, rows.length / 2)).estimates.sort((a, b) => b.n - a.n)[0];
  const [{ p95: real }] = ask("report", rows.slice(rows.length / 2));
  const off = p95 && real ? `${((p95 / real - 1) * 100).toFixed(1)}% off` : "not known";
  console.log(`${name}: the estimate from ${n} requests is ${off}`);
}
