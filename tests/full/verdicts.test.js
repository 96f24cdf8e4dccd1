// A file, SQLite and two shards of ClickHouse come to the same verdicts, on more records than are kept exactly.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { startShards } from "../support/clickhouse.js";
import { BINARY, run } from "../support/firstink.js";
import { dice, saved, waiting } from "../support/people.js";
import { scratch } from "../support/processes.js";
import { settings } from "../support/settings.js";

const COUNT = 150_000;
const START_MS = Date.UTC(2026, 0, 1);
const RELEASE_MS = START_MS + 0.8 * COUNT * 1000;

/** Two designs with repeat visitors and mixed rates. One node hangs, and a new release fails one request in five. */
function traffic() {
  const { random, around } = dice(7);
  const records = Array.from({ length: COUNT }, (_, n) => {
    const visit = Math.floor(n / 4);
    const time = START_MS + n * 1000;
    const labels = {
      id: `r${n}`,
      time,
      surface: "chat",
      visit_id: `v${visit}`,
      variant: visit % 2 ? "skeleton" : "spinner",
      sample_rate: visit % 5 ? 1 : 0.2,
      node: `gpu-${Math.floor(random() * 12)}`,
      release: time < RELEASE_MS ? "1.4" : "1.5",
    };
    if (labels.release === "1.5" && random() < 0.2) {
      return { ...labels, vantage: "browser", outcome: "error", status: 503, total_ms: 50 };
    }
    const waitMs = labels.node === "gpu-2" ? Infinity : around(250 + 10 * (visit % 7), 0.2);
    return { ...labels, ...waiting(waitMs, around(labels.variant === "skeleton" ? 6000 : 600, 0.6)) };
  });
  const heavy = { ...records[0], id: "heavy", sample_rate: 1e-6, ...waiting(90_000, Infinity) };
  return [...records, heavy];
}

/** Holds that two JSON values are the same, but for numbers, which may be 1% apart. */
function assertClose(found, expected, path) {
  if (typeof expected === "number") {
    assert.ok(Math.abs(found - expected) <= Math.abs(expected) / 100, `${path} is ${found}, and not ${expected}`);
  } else if (expected && typeof expected === "object") {
    assert.deepEqual(Object.keys(found), Object.keys(expected), path);
    for (const key of Object.keys(expected)) assertClose(found[key], expected[key], `${path}.${key}`);
  } else {
    assert.equal(found, expected, path);
  }
}

const pick = (object, ...keys) => Object.fromEntries(keys.map((key) => [key, object[key]]));

function verdicts(...source) {
  const ask = (...args) => JSON.parse(run(...args, ...source, "--format", "json").stdout);
  const withSlos = [...settings(), "--until", new Date(START_MS + COUNT * 1000).toISOString()];
  const budgets = ["wait_ms:p50<=400", "wait_ms:p90<=400"].flatMap((budget) => ["--budget", budget]);
  const rows = ask("report", "--against", "variant=spinner");
  return {
    exact: {
      diagnosis: ask("diagnose", ...withSlos),
      slos: ask("slo", ...withSlos),
      budgets: ask("check", ...budgets).map((it) => pick(it, "standing", "n", "failures", "missing_reasons", "seen")),
      counts: rows.map((row) => pick(row, "n", "errors", "gave_up", "capped", "lower_bounds")),
      change: pick(rows[1].change, "gave_up_rate", "gave_up_rate_low", "gave_up_rate_high"),
      unrounded: ask("report", "--against", "variant=spinner", "--exact"),
    },
    rounded: {
      percentiles: rows.map((row) => pick(row, "p50", "p50_low", "p50_high", "p90", "p99")),
      halves: ask("patience", "--by", "variant").map((it) => it.half_gone_ms),
    },
  };
}

test("each store gives the verdicts of the file", async (context) => {
  const file = saved(traffic());
  const expected = verdicts(file);
  const { diagnosis, budgets, change } = expected.exact;
  const named = diagnosis.concentrated_in.map(({ trouble, value }) => `${trouble} ${value}`);
  assert.ok(named.includes("slow gpu-2") && named.includes("failed 1.5"), `${named}`);
  assert.deepEqual(diagnosis.onset.new, { dimension: "release", value: "1.5" });
  assert.deepEqual([budgets[0].standing, budgets[1].standing], ["holds", "broken"]);
  assert.ok(change.gave_up_rate_high < 0);

  for (const db of [`${scratch()}/firstink.db`, (await startShards(context)).db]) {
    execFileSync(BINARY, ["import", file, "--db", db]);
    const found = verdicts("--db", db);
    assert.deepEqual(found.exact, expected.exact, db);
    assertClose(found.rounded, expected.rounded, db);
  }
});
