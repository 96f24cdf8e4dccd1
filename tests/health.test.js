// The collector and the edge say how they themselves are doing.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { startShards } from "./support/clickhouse.js";
import { run, startEdge, startFirstink } from "./support/firstink.js";
import { freePort, scratch, until, which } from "./support/processes.js";
import { CHAT, assertFields } from "./support/rig.js";
import { settings } from "./support/settings.js";
import { DONE, content, gate, startSite, stream } from "./support/site.js";

const status = async (url) => (await fetch(url)).status;
const becomes = (url, wanted) => until(`${wanted} at ${url}`, async () => (await status(url)) === wanted, 30_000);

/** Each series of `/metrics` with its value. */
async function scrape(url) {
  const input = await (await fetch(`${url}/metrics`)).text();
  const check = spawnSync(which("promtool"), ["check", "metrics"], { input, encoding: "utf8" });
  assert.equal(check.status, 0, check.stdout + check.stderr);
  return Object.fromEntries([...input.matchAll(/^firstink_(.*) (\S+)$/gm)].map(([, name, value]) => [name, +value]));
}

function assertSeries(found, expected) {
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((name) => [name, found[name]])), expected);
}

async function startCollector(context, ...args) {
  const collector = await startFirstink("serve", args);
  context.after(collector.stop);
  return collector;
}

test("with a shard down it is alive and not ready, and counts what it refuses", async (context) => {
  const { shards, db } = await startShards(context);
  const { url, post } = await startCollector(context, "--db", db);
  await post("/v1/beacon", [{ id: "first" }]);
  await becomes(`${url}/readyz`, 200);
  await until("the store's size", async () => (await scrape(url)).store_bytes > 0);

  await shards[1].kill();
  await becomes(`${url}/readyz`, 503);
  assert.equal(await status(`${url}/healthz`), 200);
  assert.equal((await post("/v1/beacon", [{ id: "a" }, { id: "b" }])).status, 503);
  assertSeries(await scrape(url), {
    ready: 0,
    'batches_total{result="store"}': 1,
    'records_refused_total{reason="store"}': 2,
  });
  await shards[1].revive();
  await becomes(`${url}/readyz`, 200);
});

test("without its SQLite file it is not ready", async (context) => {
  const { url, db } = await startCollector(context);
  await becomes(`${url}/readyz`, 200);
  fs.rmSync(db);
  await becomes(`${url}/readyz`, 503);
});

test("it counts records by what became of them, logs rejections, and measures its join", async (context) => {
  const collector = await startCollector(context);
  const { url, post } = collector;
  const bad = Array.from({ length: 997 }, (_, n) => ({ id: `bad${n}`, wait_ms: "soon" }));
  await post("/v1/beacon", [{ id: "a", request_id: "r" }, ...bad, {}, { id: "x", vantage: "edge" }]);
  await post("/v1/beacon", [{ id: "a" }, { id: "alone" }]);
  await post("/v1/records", [{ id: "e", request_id: "r", vantage: "edge", hop: "front" }]);
  await post("/v1/beacon", [{ id: "b" }], { origin: "https://other.example.com" });
  await fetch(`${url}/v1/report`);
  await until("the log", () => /"rejected":999,"of":1000,"error":"[^"]*wait_ms/.test(collector.output()));

  await until("the survey", async () => 'joined_ratio{hop="",vantage="browser"}' in (await scrape(url)));
  const found = await scrape(url);
  assertSeries(found, {
    ready: 1,
    'records_stored_total{hop="",vantage="browser"}': 2,
    'records_stored_total{hop="front",vantage="edge"}': 1,
    'records_rejected_total{reason="invalid"}': 997,
    'records_rejected_total{reason="no_id"}': 1,
    'records_rejected_total{reason="wrong_vantage"}': 1,
    'batches_total{result="accepted"}': 3,
    'batches_total{result="forbidden"}': 1,
    'backlog_bytes{sender="pages"}': 0,
    'joined_ratio{hop="",vantage="browser"}': 0.5,
    query_seconds_count: 1,
  });
  // The backlog is an upper bound, in which a duplicate may count.
  assertFields(found, { store_bytes: [10_000, 1e7], join_lag_seconds: [0, 60], join_backlog_records: [0, 4] });
});

test("junk in any label leaves an SLO's surface as it is", async (context) => {
  const limits = "[metrics]\nlabel_sets = 3\n[limits]\nlabel_values = 10";
  const { url, post } = await startCollector(context, ...settings(limits));
  const junk = Array.from({ length: 30 }, (_, n) => ({ id: `j${n}`, surface: `s${n}`, model: `m${n}` }));
  await post("/v1/beacon", [...junk, { id: "real", surface: "chat", model: "new", first_paint_ms: 900 }]);
  assertSeries(await scrape(url), {
    'slo_breaches_total{vantage="browser",surface="chat"}': 1,
    'first_paint_seconds_count{vantage="browser",surface="chat",model="(other)",route="(other)"}': 1,
  });
});

test("an edge has its health and its series on a listener of its own", async (context) => {
  const [collector, site, end] = [await startCollector(context), await startSite(), gate()];
  context.after(site.close);
  const health = `http://127.0.0.1:${await freePort()}`;
  const edge = await startEdge(context, site.url, collector, ["--health-listen", new URL(health).host]);
  const ask = () => fetch(edge.url + CHAT, { method: "POST", body: "{}" });
  await becomes(`${health}/readyz`, 200);
  assert.equal(await status(`${edge.url}/metrics`), 404, "that path is the app's");
  site.route(CHAT, stream([content("Hi"), DONE]));
  await (await ask()).text();
  await until("a sent record", async () => (await scrape(health))['edge_records_total{result="sent"}'] === 1);
  await collector.stop();
  site.route(CHAT, (request) => request.socket.destroy());
  await (await ask()).text();
  await until("a waiting record", async () => (await scrape(health)).edge_records_waiting === 1);
  assertSeries(await scrape(health), {
    'edge_requests_total{result="answered"}': 2,
    'edge_requests_total{result="upstream_unreachable"}': 1,
  });

  site.route(CHAT, stream([content("Still open"), end]));
  const open = await ask();
  edge.child.kill("SIGTERM");
  await becomes(`${health}/readyz`, 503);
  assert.equal(await status(`${health}/healthz`), 200);
  end.open();
  await open.text();
});

test("the rules page for lost records, and open a ticket for rejected ones, a silent source or a lost replica", () => {
  const dir = scratch();
  fs.writeFileSync(`${dir}/rules.yml`, run("rules").stdout);
  const healthy = {
    ready: "1x120",
    'batches_total{result="accepted"}': "0+100x120",
    'batches_total{result="store"}': "0x120",
    'batches_total{result="token"}': "0x120",
    'records_rejected_total{reason="invalid"}': "0x120",
    'records_stored_total{vantage="browser"}': "0+100x120",
    'edge_records_total{result="dropped"}': "0x120",
  };
  const firing = (changes, ...names) => ({
    interval: "1m",
    input_series: Object.entries({ ...healthy, ...changes }).map(([name, values]) => ({
      series: `firstink_${name}`,
      values,
    })),
    promql_expr_test: [
      {
        expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
        eval_time: "120m",
        exp_samples: names.map((name) => ({ labels: `{alertname="Firstink${name}"}`, value: 1 })),
      },
    ],
  });
  const tests = [
    firing({}),
    firing({ 'batches_total{result="store"}': "0x116 1x3" }),
    firing({ 'batches_total{result="store"}': "0x110 50+50x9" }, "RecordsLost"),
    firing({ ready: "1x110 0x9" }, "RecordsLost"),
    firing({ 'edge_records_total{result="dropped"}': "0x110 5+5x9" }, "RecordsLost"),
    firing({ 'records_rejected_total{reason="invalid"}': "0+5x120" }, "RecordsRejected"),
    firing({ 'batches_total{result="token"}': "0+20x120" }, "RecordsRejected"),
    firing({ 'records_stored_total{vantage="edge"}': "0+100x60 6000x59" }, "SourceSilent"),
    // After a restart, a silent source has no series at all.
    firing({ 'records_stored_total{vantage="edge"}': "0+100x60" }, "SourceSilent"),
    firing({ 'records_stored_total{vantage="probe"}': "0+1x60 60x59" }),
    firing({ store_unfit_replicas: "0x110 1x9" }),
    firing({ store_unfit_replicas: "0x100 1x19" }, "ReplicaUnfit"),
  ];
  fs.writeFileSync(`${dir}/tests.yml`, JSON.stringify({ rule_files: ["rules.yml"], tests }));
  const result = spawnSync(which("promtool"), ["test", "rules", "tests.yml"], { cwd: dir, encoding: "utf8" });
  assert.equal(result.status, 0, result.stdout + result.stderr);
});
