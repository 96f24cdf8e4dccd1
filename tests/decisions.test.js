// Each analysis in each format, and over HTTP.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, test } from "node:test";
import { marked } from "marked";
import { run, startFirstink } from "./support/firstink.js";
import { scratch } from "./support/processes.js";
import { assertFields } from "./support/rig.js";
import { settings } from "./support/settings.js";

const HOSTILE = "=<img src=x>|**[a](b)** @you http://a.example";
const config = settings();
let collector;

const ask = (command, format, ...args) => run(command, "--db", collector.db, ...config, "--format", format, ...args);
const json = (command, ...args) => JSON.parse(ask(command, "json", ...args).stdout);

before(async () => {
  collector = await startFirstink("serve", config);
  const records = Array.from({ length: 200 }, (_, n) => {
    const [model, ms] = n % 2 ? [HOSTILE, 300 + n] : ["deep", 4000 + n];
    const marks = { first_token_ms: ms - 9, first_content_ms: ms - 9, first_paint_ms: ms, predicted_ms: 400 };
    return { id: `r${n}`, vantage: "browser", surface: "chat", model, ...marks, time: Date.now() - n * 1000 };
  });
  await collector.post("/v1/records", records);
});
after(() => collector.stop());

const QUESTIONS = [
  ["report", "report", { view: "chat", against: "model=deep" }, /^model,metric,.*,change_against,change_p50,/],
  ["patience", "patience", { by: "model", "faster-ms": "500" }, /^model,metric,.*,ms,still_waiting,low,high\n/],
  ["diagnose", "diagnosis", {}, /^diagnosis_verdict,diagnosis_dominant,diagnosis_conclusion,.*,render_ms/],
  ["diagnose", "diagnosis", { request: "r1" }, /^name,ms\n/],
  ["check", "check", { budget: "first_paint_ms:p95<=800", "min-n": "5" }, /\nfirst_paint_ms:p95<=800,broken,/],
  ["slo", "slos", {}, /^surface,.*,burn_rate_1h,/],
  ["estimate", "estimate", {}, /^model,input_bucket,cache,reasoning_budget,known,n,/],
  ["estimate", "estimate", { surface: "chat", candidates: "deep,new" }, /\ndeep,.*,false,background\n/],
];

for (const [command, route, parameters, csv] of QUESTIONS) {
  const args = Object.entries(parameters).flatMap(([name, value]) => [`--${name}`, value]);
  test(`${[command, ...args].join(" ")} is the same over HTTP, and keeps labels as text in every format`, async () => {
    const reply = await fetch(`${collector.url}/v1/${route}?${new URLSearchParams(parameters)}`);
    assert.deepEqual(await reply.json(), json(command, ...args));
    assert.match(ask(command, "csv", ...args).stdout, csv);
    assert.doesNotMatch(ask(command, "csv", ...args).stdout, /(^|,)"?=</m);
    const html = marked(ask(command, "markdown", ...args).stdout);
    assert.match(html, /<table>/);
    assert.doesNotMatch(html, /<(img|a|strong)\b|@you/);
  });
}

test("the surface's SLO says what is slow, how the budget stands, and where a request should go", () => {
  assertFields(json("diagnose"), { surface: "chat", budget_ms: 500, slow: 100, "concentrated_in.0.value": "deep" });
  const [chat, completion] = json("slo");
  assertFields(chat, { standing: "broken", n: 200, met: 0.5, budget_left: -49, alert: "page" });
  assertFields(completion, { surface: "completion", standing: "too_few", met: null });
  const { route, calibration } = json("estimate", "--surface", "chat", "--candidates", "new,deep");
  assertFields(route, { decision: "unknown", model: "new" });
  assert.deepEqual(
    calibration.map(({ drift }) => drift),
    [false, true],
  );
  assert.match(ask("estimate", "table", "--budget-ms", "5000", "--candidates", "deep").stdout, /^Use deep\n/);
});

test("the harness's answers without content are counted, and its cold calls held against its warm ones", () => {
  const rows = ["cold,0,3.0,4.0,", "warm,990,1.0,2.0,", "warm,990,1.0,,", "warm,,,,Error code: 429", "warmup,0,9,9,"];
  const file = `${scratch()}/run.csv`;
  const header = "model,prompt_tokens,phase,cached_tokens,ttft_first_chunk_s,ttft_content_s,error";
  fs.writeFileSync(file, [header, ...rows.map((row) => `m,1000,${row}`)].join("\n"));
  const [row] = JSON.parse(run("report", file, "--metric", "first_token_ms", "--format", "json").stdout);
  assertFields(row, { n: 3, errors: 1, no_content: 1, warm_up: 1, cold_warm_ratio: 3, hit_rate: 0.99 });
});

test("a question that has no answer exits 2 and names the cause", () => {
  for (const [args, cause] of [
    [["slo"], /there is no SLO/],
    [["slo", ...settings("[slo.x]\nthreshold_ms = 5\ntarget = 95")], /firstink.toml, line \d+: .*such as 0.99/],
    [["report", ...settings('[metrics]\nlabels = ["request_id"]')], /"request_id" cannot be a label/],
    [["report", "--view", "poems"], /use one of chat, long-text, batch, agent/],
    [["estimate", "--surface", "chat"], /"chat" has no SLO/],
    [["estimate", "--candidates", "a", "--cost", "a"], /write MODEL=NUMBER/],
  ]) {
    const { status, stderr } = run(...args, "--db", collector.db);
    assert.equal(status, 2, stderr);
    assert.match(stderr, cause);
  }
});
