// The built binary, as a person at a terminal meets it.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, test } from "node:test";
import { run, startFirstink } from "./support/firstink.js";
import { scratch } from "./support/processes.js";
import { assertFields } from "./support/rig.js";

let collector;
const beacon = (body) => fetch(`${collector.url}/v1/beacon`, { method: "POST", body });

before(async () => {
  collector = await startFirstink();
  const records = [100, 200, 300, 400].map((ms) => ({ id: `a${ms}`, model: "a", outcome: "completed", wait_ms: ms }));
  records.push({ id: "b", model: "=1+1\u001b[2J", outcome: "error", first_feedback_ms: -5, tags: { plan: 'p,"q"' } });
  assert.equal((await beacon(JSON.stringify(records))).status, 200);
});
after(() => collector.stop());

test("a malformed beacon gets a 400 that names the cause, and the collector keeps serving", async () => {
  const response = await beacon('[{"id":"x","wait_ms":"soon"}]');
  assert.equal(response.status, 400);
  assert.deepEqual(await response.json(), { error: "record 0: `wait_ms` must be a number from 0 to 9e15" });
  assert.equal((await beacon("[{")).status, 400);
  assert.equal((await beacon('[{"id":"a100"}]')).status, 200);
  assert.equal(collector.stored().length, 5);
});

test("report prints the same rows as the HTTP route", async () => {
  const rows = JSON.parse(run("report", "--db", collector.db, "--by", "model", "--format", "json").stdout);
  assert.deepEqual(rows[1], {
    ...{ group: { model: "a" }, metric: "wait_ms", vantage: "browser", n: 4, errors: 0, gave_up: 0, missing: 0 },
    ...{ p50: 250, p90: 370, p95: 385, p99: 397, p999: 399.7, max: 400, p50_low: null, p50_high: null, tail_ok: false },
    ...{ approximate: false },
    ...{ p5: 115, no_content: 0, warm_up: 0, success_rate: 1, hit_rate: null, cold_warm_ratio: null },
    ...{ gave_up_rate: 0, gave_up_rate_low: 0, gave_up_rate_high: 0.489891, stopped_rate: 0, starved_share: null },
    ...{ lower_bounds: [], capped: 0 },
  });
  assert.deepEqual(await (await fetch(`${collector.url}/v1/report?by=model`)).json(), rows);
});

test("a label stays text in the terminal and in a spreadsheet", () => {
  const table = run("report", "--db", collector.db, "--by", "model").stdout;
  assert.match(table, /a +\*4 +0 +0 +0 +250\.0/);
  assert.ok(table.includes("\\u{1b}[2J") && !table.includes("\u001b"));

  const last = run("export", "--db", collector.db, "--format", "csv").stdout.trim().split("\n").at(-1);
  for (const cell of [String.raw`,"'""=1+1\u001b[2J""",`, ",-5,", ',"{""plan"":""p,\\""q\\""""}",'])
    assert.ok(last.includes(cell), `${cell} in ${last}`);
});

test("--since leaves out older records", () => {
  assert.equal(run("export", "--db", collector.db, "--since", "1h").stdout.trim().split("\n").length, 5);
  assert.equal(run("export", "--db", collector.db, "--since", "2999-01-01").stdout, "");
});

test("bad usage exits 2 and names the cause", () => {
  const db = ["--db", collector.db];
  for (const [args, cause] of [
    [["report", "--db", `${collector.db}.typo`], /typo: there is no such database/],
    [["report", ...db, "--metric", "speed"], /"speed" is not a metric; use one of .*wait_ms/],
    [["report", ...db, "--by", "colour"], /"colour" is not a label/],
    [["export", ...db, "--since", "lately"], /"lately" is not a time/],
    [["serve", ...db, "--listen", "0.0.0.0:0"], /not on loopback.* needs a read token and a write token/],
    [["serve", ...db, "--listen", new URL(collector.url).host], /cannot listen on .* in use/],
    [["demo", ...db, "--listen", "0.0.0.0:0"], /must be on loopback/],
    [["report", ...db, "--where", "model"], /write LABEL=VALUE/],
    [["diagnose", ...db, "--request", "nobody"], /no record has this/],
    [["delete", ...db], /--tenant/],
    [
      ["edge", "--upstream", "http://user:secret@127.0.0.1:1"],
      /^error: --upstream: give an http or https URL(?!.*secret)/,
    ],
    [["import", ...db, "absent.log"], /cannot read absent.log/],
    [["demo", ...db, "--listen", "127.0.0.1:0", "--upstream", "localhost:1"], /http or https URL/],
  ]) {
    const { status, stderr } = run(...args);
    assert.equal(status, 2, stderr);
    assert.match(stderr, cause);
  }
});

test("report, diagnose and check read a sheet directly, and its export as CSV reads back the same", () => {
  const dir = scratch();
  fs.writeFileSync(
    `${dir}/runs.csv`,
    `Model;Latency\n${Array.from({ length: 21 }, (_, n) => `=m;1,${10 + n}`).join("\n")}`,
  );
  const sheet = [`${dir}/runs.csv`, "--map", "first_token_ms=Latency:s"];
  const report = (...source) =>
    JSON.parse(run("report", ...source, "--by", "model,tags.file", "--format", "json").stdout);
  assertFields(report(...sheet)[0], {
    group: { model: "=m", "tags.file": "runs" },
    vantage: "probe",
    n: 21,
    p50: 1200,
  });
  assert.match(
    run("diagnose", ...sheet).stdout,
    /^Scope\n.*\n\nEvidence\n {2}The median itself.*Conclusion.*Next steps/s,
  );
  assert.match(run("diagnose", ...sheet, "--budget-ms", "2000").stdout, /Conclusion\n {2}Healthy/);
  const check = (limit) => run("check", ...sheet, "--budget", `first_token_ms:${limit}`).status;
  assert.deepEqual(["p95<=1300", "p95<=1200", "p99<=1300", "fast"].map(check), [0, 1, 3, 2]);

  const imported = () => run("import", ...sheet, "--db", `${dir}/a.db`).stdout;
  assert.match(imported() + imported(), /21 stored, 0 there already.*0 stored, 21 there already/s);
  fs.writeFileSync(`${dir}/export.csv`, run("export", "--db", `${dir}/a.db`, "--format", "csv").stdout);
  assert.deepEqual(report(`${dir}/export.csv`), report(...sheet));
});
