// The collector as a service: its settings, its upkeep, and what it survives.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { test } from "node:test";
import { run, startFirstink } from "./support/firstink.js";
import { audit, startLoad } from "./support/load.js";
import { scratch, sleep, until, which } from "./support/processes.js";

async function serve(context, toml, args = [], options) {
  const cwd = scratch();
  fs.writeFileSync(`${cwd}/firstink.toml`, toml);
  const collector = await startFirstink("serve", ["--config", "firstink.toml", ...args], { cwd, ...options });
  context.after(collector.stop);
  return collector;
}

test("killed 20 times under load, it loses no acknowledged record and stores none twice", async (context) => {
  const cwd = scratch();
  let collector = await startFirstink("serve", [], { cwd });
  const load = startLoad(() => collector.url);
  context.after(() => Promise.all([load.stop(), collector.stop()]));
  for (let kill = 0; kill < 20; kill++) {
    const before = load.acknowledged.size;
    await until("more records", () => load.acknowledged.size > before + 100);
    await sleep(Math.random() * 50);
    collector.child.kill("SIGKILL");
    await once(collector.child, "exit");
    collector = await startFirstink("serve", [], { cwd });
  }
  await load.stop();
  context.diagnostic(`${load.acknowledged.size} records acknowledged`);
  assert.deepEqual(audit(load, collector), { lost: [], twice: 0 });
});

test("when it cannot write it answers 503, and then recovers", async (context) => {
  // Past this size a write fails, as on a full disk. `.ci/full disk` fills a real one.
  const collector = await serve(context, "", [], { before: ["sh", "-c", 'trap "" XFSZ; exec "$@"', "sh"] });
  const limit = (bytes) => execFileSync(which("prlimit"), [`--pid=${collector.child.pid}`, `--fsize=${bytes}:`]);
  limit(500_000);
  const load = startLoad(() => collector.url);
  context.after(load.stop);
  await until("a 503", () => load.statuses.has(503));
  const before = load.acknowledged.size;
  limit("unlimited");
  await until("recovery", () => load.acknowledged.size > before + 500);
  await load.stop();
  assert.deepEqual([audit(load, collector), [...load.statuses].sort()], [{ lost: [], twice: 0 }, [200, 503]]);
});

test("overloaded by pages, it tells them to come back, and servers still get through", async (context) => {
  const collector = await serve(
    context,
    "limits = { backlog_bytes = 20000, beacon_bytes = 20000, batch_bytes = 20000 }",
  );
  // Each upload takes 4,096 bytes before its body, and has them once the collector asks for that body.
  const uploads = Array.from({ length: 5 }, () =>
    http.request(`${collector.url}/v1/beacon`, { method: "POST", headers: { expect: "100-continue" } }),
  );
  await Promise.all(uploads.map((upload) => once(upload, "continue")));
  const refused = await collector.post("/v1/beacon", []);
  assert.equal(refused.status, 503);
  assert.equal(refused.headers.get("retry-after"), "5");
  assert.match((await refused.json()).error, /overloaded.*limits.backlog_bytes/);
  assert.equal((await collector.post("/v1/records", [{ id: "s" }])).status, 200);
  for (const upload of uploads) {
    const [response] = await once(upload.end("[]"), "response");
    assert.equal(response.resume().statusCode, 200);
  }
  assert.equal((await collector.post("/v1/beacon", [])).status, 200);
});

test("a sender splits its batches to the collector's limits, and waits out its rate", async (context) => {
  const [collector, file] = [
    await serve(context, "limits = { batch_records = 50, server_rate = 20 }"),
    `${scratch()}/records.jsonl`,
  ];
  fs.writeFileSync(file, '{"vantage":"probe","total_ms":5}\n'.repeat(230));
  assert.match(run("import", file, "--collector", collector.url).stdout, /: 230 stored/);
});

test("a flag goes before the environment, and that before the file", async (context) => {
  const toml = 'origins = ["https://file.example"]\nread_tokens = ["file-0123456789abcdef"]';
  const env = { FIRSTINK_ORIGINS: "https://env.example" };
  for (const [name, args, options] of [
    ["file"],
    ["env", [], { env }],
    ["flag", ["--origins", "https://flag.example"], { env }],
  ]) {
    const collector = await serve(context, toml, args, options);
    for (const site of ["file", "env", "flag"]) {
      assert.equal(
        (await collector.post("/v1/beacon", [], { origin: `https://${site}.example` })).ok,
        site === name,
        `${site} under ${name}`,
      );
    }
    assert.equal((await fetch(`${collector.url}/v1/report`)).status, 401);
  }
});

test("a fault in the file is named with its line, and no token is quoted", () => {
  const file = `${scratch()}/firstink.toml`;
  for (const [toml, cause] of [
    ['\nretension = "30d"', /line 2: unknown field `retension`, expected one of .*retention/],
    ['retention = "a month"', /line 1: "a month" is not a duration/],
    ['read_tokens = "secret-0123456789abcdef"', /line 1: tokens are written as a list/],
  ]) {
    fs.writeFileSync(file, toml);
    const { status, stderr } = run("serve", "--config", file);
    assert.ok(status === 2 && cause.test(stderr) && !stderr.includes("secret"), stderr);
  }
});

test("retention, deletion and a backup all work while it runs", async (context) => {
  const collector = await serve(context, "", ["--retention", "1h"]);
  const load = startLoad(() => collector.url, 2);
  context.after(load.stop);
  const old = { id: "old", time: Date.now() - 7_200_000 };
  await collector.post("/v1/records", [old, { id: "a", tenant: "acme" }, { id: "b", request_id: "r" }, { id: "kept" }]);
  await until("some load", () => load.acknowledged.size > 100);
  const [earlier, cwd] = [{ acknowledged: new Set(load.acknowledged) }, scratch()];
  assert.equal(run("delete", "--db", collector.db, "--tenant", "acme").stdout, "Records deleted: 1\n");
  assert.equal(run("delete", "--db", collector.db, "--id", "r").stdout, "Records deleted: 1\n");
  assert.equal(run("backup", "--db", collector.db, "--out", `${cwd}/firstink.db`).status, 0);
  await load.stop();
  assert.deepEqual([...load.statuses], [200]);

  const restored = await startFirstink("serve", [], { cwd, env: { FIRSTINK_RETENTION: "1h" } });
  context.after(restored.stop);
  await until("the old record to go", () => `${restored.stored("server").map(({ id }) => id)}` === "kept");
  assert.deepEqual(audit(earlier, restored), { lost: [], twice: 0 });
});

test("on SIGTERM it finishes the request under way, and its log is JSON without an address of a sender", async (context) => {
  const collector = await serve(context, "proxies = 1");
  await collector.post("/v1/beacon", "not a list", { "x-forwarded-for": "192.0.2.7" });
  const slow = http.request(`${collector.url}/v1/beacon`, { method: "POST", headers: { expect: "100-continue" } });
  slow.flushHeaders();
  await once(slow, "continue");
  const exit = once(collector.child, "close");
  collector.child.kill("SIGTERM");
  await until("new connections to fail", () =>
    fetch(collector.url).then(
      () => false,
      () => true,
    ),
  );
  const [response] = await once(slow.end('[{"id":"last"}]'), "response");
  assert.deepEqual([response.resume().statusCode, (await exit)[0], collector.stored()[0].id], [200, 0, "last"]);
  const log = collector
    .output()
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line));
  assert.deepEqual(
    log.map(({ level, status }) => [level, status]),
    [
      ["INFO", undefined],
      ["WARN", 400],
      ["INFO", undefined],
    ],
  );
  assert.doesNotMatch(collector.output(), /192\.0\.2\.7/);
});
