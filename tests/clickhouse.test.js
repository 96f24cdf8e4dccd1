// The binary on real ClickHouse. The store's own suite is in crates/store.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { startShard, startShards } from "./support/clickhouse.js";
import { checkFailover } from "./support/failover.js";
import { BINARY, run, startFirstink } from "./support/firstink.js";
import { ROOT, scratch, until } from "./support/processes.js";
import { proxy, startSite } from "./support/site.js";
import { makeCertificate } from "./support/tls.js";

const KEPT = `${ROOT}/crates/store/tests/kept/records-1.jsonl`;

test("with a collector killed and a shard restarted under load, each record counts once", (context) =>
  checkFailover(context, { requestsInBatch: 20, batchesInPhase: 12 }));

test("export and import move a store over and back, and every command answers alike", async (context) => {
  const [{ db }, dir] = [await startShards(context), scratch()];
  const move = (from, to) => {
    const moved = spawnSync(BINARY, ["import", "-", "--db", to], { input: run("export", "--db", from).stdout });
    assert.equal(moved.status, 0, `${moved.stderr}`);
  };
  run("import", KEPT, "--db", `${dir}/a.db`);
  move(`${dir}/a.db`, db);
  move(db, `${dir}/b.db`);
  assert.equal(run("export", "--db", `${dir}/b.db`).stdout, run("export", "--db", `${dir}/a.db`).stdout);

  fs.writeFileSync(`${dir}/firstink.toml`, `db = "${db}"\n[slo.chat]\nthreshold_ms = 500\nwindow = "36500d"`);
  for (const words of [
    "report --by model,day",
    "report --view agent",
    "diagnose",
    "diagnose --request b0",
    "check --budget wait_ms:p50<=500",
    "slo",
    "estimate",
  ]) {
    const ask = (...more) => run(...words.split(" "), "--config", `${dir}/firstink.toml`, "--format", "json", ...more);
    const [ours, theirs] = [ask(), ask("--db", `${dir}/a.db`)];
    assert.deepEqual([ours.status, JSON.parse(ours.stdout)], [theirs.status, JSON.parse(theirs.stdout)], words);
  }
  assert.equal(run("delete", "--db", db, "--id", "b0").stdout, "Records deleted: 2\n");
});

test("a collector starts while ClickHouse is down, answers 503, and then stores", async (context) => {
  const { shards, db } = await startShards(context);
  await shards[1].kill();
  const collector = await startFirstink("serve", ["--db", db]);
  context.after(collector.stop);
  const post = () => collector.post("/v1/beacon", [{ id: "a", wait_ms: 5 }]);
  const refused = await post();
  assert.deepEqual([refused.status, refused.headers.get("retry-after")], [503, "5"]);
  assert.equal((await fetch(`${collector.url}/firstink.js`)).status, 200);
  const { status, stderr } = run("report", "--db", db);
  assert.deepEqual([status, stderr.includes(`cannot reach ClickHouse at ${shards[1].host}`)], [2, true]);

  await shards[1].revive();
  assert.equal((await (await post()).json()).stored, 1);
  assert.equal((await (await fetch(`${collector.url}/app/overview`)).json()).has_records, true);
});

test("TLS and a password work, and the password is never shown", async (context) => {
  const [tls, password] = [makeCertificate(), "s3cr/t:p@ss"];
  const shard = await startShard({ tls, password });
  context.after(shard.stop);
  const db = (login) => `clickhouse://${login}@${shard.host}/firstink?secure=true`;
  const attempt = (args, env) => {
    const all = { ...process.env, SSL_CERT_FILE: tls.file, ...env };
    const { status, stdout, stderr } = spawnSync(BINARY, args, { env: all, encoding: "utf8" });
    assert.doesNotMatch(stdout + stderr, /s3cr/);
    return `${status} ${stdout}${stderr}`;
  };
  const right = db(`default:${encodeURIComponent(password)}`);
  assert.match(attempt(["import", KEPT, "--db", right]), /^0 .* stored/);
  assert.match(attempt(["report", "--db", db("default")], { FIRSTINK_DB_PASSWORD: password }), /^0 .*p50/s);
  assert.match(attempt(["report", "--db", db("default:s3cr3t")]), /^2 .*says: .*password/i);
  assert.match(attempt(["report", "--db", right], { SSL_CERT_FILE: makeCertificate().file }), /^2 .*certificate/);
  assert.match(attempt(["report", "--db", right.replace("clickhouse", "postgres")]), /^2 .*clickhouse:\/\/HOST/);
  assert.match(attempt(["report", "--db", right.replace("//", "/")]), /^2 .*clickhouse:\/\/HOST/);
  for (const command of ["report", "import"]) assert.match(attempt([command, right]), /^2 .*goes after --db/);
  assert.match(attempt(["serve", "--help"], { FIRSTINK_DB: right }), /^0 .*FIRSTINK_DB/s);

  const collector = await startFirstink("serve", [], { env: { SSL_CERT_FILE: tls.file, FIRSTINK_DB: right } });
  context.after(collector.stop);
  assert.equal((await collector.post("/v1/beacon", [{ id: "a" }])).status, 200);
  assert.doesNotMatch(collector.output(), /s3cr/);
});

test("when its client leaves, a query is stopped on the shard too", async (context) => {
  const shard = await startShard();
  context.after(shard.stop);
  // Before the shard stands a proxy that never answers a query of the joined rows.
  const site = await startSite();
  context.after(site.close);
  site.route("/", (request, response) => {
    if (!request.body.includes("`joined` FINAL")) proxy(`http://${shard.host}`)(request, response, "");
  });
  const collector = await startFirstink("serve", ["--db", `clickhouse://${new URL(site.url).host}/ink`]);
  context.after(collector.stop);
  const sent = (words) => site.requests("/").find(({ body }) => body.includes(words));

  const client = new AbortController();
  const asking = fetch(`${collector.url}/v1/report`, { signal: client.signal });
  const query = await until("the query", () => sent("`joined` FINAL"));
  client.abort();
  await assert.rejects(asking);
  const id = new URL(query.url, site.url).searchParams.get("query_id");
  await until("its end", () => sent(`KILL QUERY WHERE query_id = '${id}'`) && query.wasCut);
});
