// /metrics and the generated rules, with promtool and a real Prometheus.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { run, startFirstink } from "./support/firstink.js";
import { scratch, until, which } from "./support/processes.js";
import { startPrometheus } from "./support/prometheus.js";
import { settings } from "./support/settings.js";
import { startSite } from "./support/site.js";

const HOSTILE = 'a "b" \\ {{c}}\n: #d';
const config = settings(`[slo.${JSON.stringify(HOSTILE)}]\nthreshold_ms = 5`);
const dir = scratch();
fs.writeFileSync(`${dir}/rules.yml`, run("rules", ...config).stdout);

function promtool(args, input) {
  const { status, stdout, stderr } = spawnSync(which("promtool"), args, { cwd: dir, input, encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
}

let count = 0;
const some = (length, record) => Array.from({ length }, () => ({ id: `r${count++}`, outcome: "completed", ...record }));

test("the rules page on a fast burn, open a ticket on a slow one, and stay quiet otherwise", () => {
  const series = (name, labels, values) => ({ series: `firstink_${name}{vantage="browser",${labels}}`, values });
  const chat = (breaches, requests = "0+100x300") =>
    Object.entries({ requests, records: requests, breaches }).map(([name, values]) =>
      series(`slo_${name}_total`, 'surface="chat"', values),
    );
  const predictions = (low, high) => [
    series("prediction_ratio_bucket", 'model="m",le="0.8"', `0+${low}x300`),
    series("prediction_ratio_bucket", 'model="m",le="1.2"', `0+${high}x300`),
    series("prediction_ratio_count", 'model="m"', "0+10x300"),
    series("prediction_records_total", 'model="m"', "0+10x300"),
  ];
  const firing = (input_series, ...expected) => ({
    interval: "1m",
    input_series,
    promql_expr_test: [
      {
        expr: 'count by (severity, window, model) (ALERTS{alertstate="firing"})',
        eval_time: "300m",
        exp_samples: expected.map((labels) => ({ labels: `{${labels}}`, value: 1 })),
      },
    ],
  });
  const [hour, hours, days] = ['"page",window="1h"', '"page",window="6h"', '"ticket",window="3d"'].map(
    (it) => `severity=${it}`,
  );
  const tests = [
    firing(chat("0+0.5x300")),
    firing(chat("0+2x300"), days),
    firing(chat("0+10x300"), hours, days),
    firing(chat("0+0x280 100+100x19"), hour, hours, days),
    // It was bad, and has been over for ten minutes.
    firing(chat("0+0x278 100+100x10 1100+0x10"), days),
    firing(chat("0+0.05x300", "0+0.05x300")),
    firing(predictions(2, 8)),
    firing(predictions(0, 4), 'severity="ticket",model="m"'),
    firing(predictions(6, 10), 'severity="ticket",model="m"'),
  ];
  fs.writeFileSync(`${dir}/tests.yml`, JSON.stringify({ rule_files: ["rules.yml"], tests }));
  promtool(["check", "rules", "rules.yml"]);
  promtool(["test", "rules", "tests.yml"]);
});

test("Prometheus scrapes it with a read token, and the alert fires on what beacons say", async (context) => {
  const token = "read-0123456789abcdef";
  const collector = await startFirstink("serve", config, { env: { FIRSTINK_READ_TOKEN: token } });
  context.after(collector.stop);
  const { answer } = await startPrometheus(context, {
    targets: [collector.url],
    token,
    rule_files: [`${dir}/rules.yml`],
  });

  assert.equal(await answer('firstink_slo_breaches_total{surface="chat"}'), "0");
  const slow = some(30, { surface: "chat", model: HOSTILE, first_paint_ms: 200_000, sample_rate: 0.5 });
  const quick = some(40, { surface: "chat", first_paint_ms: 90, first_token_ms: 80, predicted_ms: 80 });
  await collector.post("/v1/beacon", [
    ...slow,
    ...quick,
    ...some(9, { surface: "chat", outcome: "abandoned", total_ms: 900 }),
  ]);
  await collector.post("/v1/beacon", slow);
  assert.equal(await answer('ALERTS{alertname="FirstinkErrorBudgetBurn",surface="chat",window="1h"}'), "1");
  assert.equal(await answer('surface:firstink_slo_breaches:ratio_rate1h{surface="chat"} > bool 0.5'), "1");
  assert.equal(await answer(`sum(firstink_requests_total{model=${JSON.stringify(HOSTILE)}})`), "60");
  assert.equal(await answer("sum(firstink_requests_total)"), "100");
  assert.ok((await answer("histogram_quantile(0.95, sum by (le) (firstink_first_paint_seconds_bucket))")) > 150);

  assert.equal((await fetch(`${collector.url}/metrics`)).status, 401);
  const reply = await fetch(`${collector.url}/metrics`, { headers: { authorization: `Bearer ${token}` } });
  promtool(["check", "metrics"], await reply.text());
});

test("the OTLP export has its headers and the GenAI names, and goes on after a refusal", async (context) => {
  const [site, seen] = [await startSite(), []];
  context.after(site.close);
  site.route("/v1/metrics", (request, response) => {
    seen.push({ ...request.headers, body: request.body.toString("latin1") });
    response.writeHead(seen.length === 1 ? 503 : 200).end();
  });
  const collector = await startFirstink("serve", settings(`[metrics]\notlp = "${site.url}"\notlp_every = "200ms"`), {
    env: { OTEL_EXPORTER_OTLP_HEADERS: "authorization=Basic%20abc" },
  });
  context.after(collector.stop);
  await collector.post("/v1/records", some(1, { server_first_token_ms: 5, total_ms: 9 }));
  const last = await until("an export", () =>
    seen.slice(1).find(({ body }) => body.includes("gen_ai.server.time_to_first_token")),
  );
  assert.deepEqual([last.authorization, last["content-type"]], ["Basic abc", "application/x-protobuf"]);
  assert.match(collector.output(), /cannot export the metrics.*the OTLP receiver answered 503/);
});
