// The binary on files and stores that are too large to be taken at once.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { BINARY, run, startFirstink } from "./support/firstink.js";
import { scratch } from "./support/processes.js";

const COUNT = 110_000;
const json = (...args) => JSON.parse(run(...args, "--format", "json").stdout);

test("a large sheet is read in parts, and its store answers within 1% and says so", async (context) => {
  const dir = scratch();
  // Only the last row shows that the commas are decimal ones. Every row has a line break in a quoted cell.
  const row = (n) =>
    `${1.7e12 + n * 9000};m${n % 2};${100 + (n % 800)},${n === COUNT - 1 ? 5 : 125};"a ""long""\r\n${"note ".repeat(9)}"`;
  const lines = [
    "Our latencies",
    "",
    "timestamp;model;ttft_ms;note",
    ...Array.from({ length: COUNT }, (_, n) => row(n)),
    "1;m0;soon;",
  ];
  fs.writeFileSync(`${dir}/big.csv`, lines.join("\r\n"));
  const db = ["--db", `${dir}/firstink.db`];
  const first = run("import", `${dir}/big.csv`, ...db);
  assert.match(
    first.stdout + first.stderr,
    new RegExp(`${COUNT} stored, 0 there already, 1 left out[^]*line ${2 * COUNT + 4}: `),
  );
  const piped = spawnSync(BINARY, ["import", "-", ...db], {
    input: fs.readFileSync(`${dir}/big.csv`),
    encoding: "utf8",
  });
  assert.match(piped.stdout, new RegExp(`0 stored, ${COUNT} there already`));

  const [[quick], [exact]] = [[], ["--exact"]].map((more) => json("report", ...db, "--by", "model", ...more));
  assert.deepEqual(
    [quick.approximate, exact.approximate, quick.n, exact.n, exact.max],
    [true, false, COUNT / 2, COUNT / 2, 898.125],
  );
  for (const name of ["p5", "p50", "p99", "max"]) assert.ok(Math.abs(quick[name] / exact[name] - 1) <= 0.01, name);
  assert.match(run("report", ...db).stdout, /within 1%/);
  assert.equal(json("report", ...db, "--until", "2023-11-20")[0].approximate, false);
  const { sampled, slowest } = json("diagnose", ...db);
  assert.ok(sampled > 0.9 && sampled < 1 && slowest.every(({ value }) => value === 899.125));

  const collector = await startFirstink("serve", [], { cwd: dir });
  context.after(collector.stop);
  await collector.post("/v1/records", [
    { id: "late", vantage: "probe", time: 1.7e12, model: "m0", first_token_ms: 5000 },
  ]);
  const [{ n, max }] = await (await fetch(`${collector.url}/v1/report?by=model`)).json();
  assert.deepEqual([n, max], [COUNT / 2 + 1, 5000]);
});

test("large JSON Lines keep their line numbers, and a large list is read whole", () => {
  const dir = scratch();
  const lines = Array.from({ length: 30_000 }, (_, n) => JSON.stringify({ wait_ms: n, route: `"${"r".repeat(200)}` }));
  fs.writeFileSync(`${dir}/list.json`, `[\n${lines.join(",\n")}\n]`);
  fs.writeFileSync(`${dir}/lines.jsonl`, `${lines.join("\n")}\n{"wait_ms":-1}\n`);
  assert.equal(json("report", `${dir}/list.json`)[0].n, 30_000);
  assert.match(run("report", `${dir}/lines.jsonl`).stderr, /line 30001: `wait_ms`.*\n.*cannot be read: 1\./);
});
