// Holds `firstink report` to the percentiles that LLMPerf's leaderboard published for its own results.
// Usage: node tests/llmperf.js DIR, with the result files and `published.json` in DIR.

import assert from "node:assert/strict";
import fs from "node:fs";
import { run } from "./support/firstink.js";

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
