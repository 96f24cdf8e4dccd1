// Censored percentiles and patience curves beside those of lifelines, on the same records.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { run } from "../support/firstink.js";
import { saved, twoDesigns } from "../support/people.js";
import { ROOT, pythonTool } from "../support/processes.js";

const COUNT = 12_000;
const SHARES = { p5: 0.05, p50: 0.5, p90: 0.9, p95: 0.95, p99: 0.99 };

const ours = (command, file) => JSON.parse(run(command, file, "--by", "variant", "--format", "json").stdout);

function theirs(file, shares) {
  const python = `${pythonTool("lifelines==0.30.0")}/bin/python`;
  const args = ["-W", "ignore", `${ROOT}/tests/support/lifelines_peer.py`, file, ...shares.map(String)];
  return JSON.parse(execFileSync(python, args));
}

const CASES = [
  { name: "unsampled", rateOf: () => 1, intervals: true },
  // lifelines takes a weight for that many observations, so its intervals are too narrow for sampled records.
  { name: "at mixed rates", rateOf: (n) => (n % 3 ? 1 : 0.25), intervals: false },
];

for (const { name, rateOf, intervals } of CASES) {
  const file = saved(twoDesigns(COUNT).map((record, n) => ({ ...record, sample_rate: rateOf(n) })));

  test(`the percentiles of a wait agree, ${name}`, (context) => {
    // lifelines gives one of the values, and a report interpolates. So ours lies between theirs one rank below and above.
    const rank = 1 / (COUNT / 2);
    const shares = Object.values(SHARES).flatMap((share) => [share - rank, share, share + rank]);
    const peer = theirs(file, shares);
    let largest = 0;
    for (const row of ours("report", file)) {
      const percentiles = peer[row.group.variant].percentiles;
      for (const key of Object.keys(SHARES)) {
        const [below, at, above] = percentiles.splice(0, 3);
        if (row.lower_bounds.includes(key)) {
          // lifelines also gives a value that rests on the last few people. A report gives a bound for that.
          assert.ok(key === "p99" && row[key] <= (at ?? Infinity), key);
          continue;
        }
        assert.ok(below <= row[key] && row[key] <= (above ?? Infinity), `${key} is ${row[key]}, and theirs ${at}`);
        largest = Math.max(largest, Math.abs(row[key] / at - 1));
      }
    }
    context.diagnostic(`the largest difference is ${(100 * largest).toFixed(3)}%`);
  });

  test(`the patience curves agree, ${name}`, (context) => {
    const peer = theirs(file, []);
    let points = 0;
    for (const { group, curve, half_gone_ms } of ours("patience", file)) {
      const expected = peer[group.variant];
      assert.equal(half_gone_ms, expected.half_gone_ms);
      assert.ok(curve.length > 5);
      for (const [second, point] of curve.entries()) {
        // Before anybody has left, their interval has no width.
        const keys = intervals && point.still_waiting < 1 ? ["still_waiting", "low", "high"] : ["still_waiting"];
        for (const key of keys) {
          assert.ok(Math.abs(point[key] - expected.curve[second][key]) <= 1e-6, `${key} after ${second} s`);
        }
        points += 1;
      }
    }
    context.diagnostic(`${points} points agree to six decimals`);
  });
}
