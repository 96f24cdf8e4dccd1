// What can happen to the replicas of a shard, on real ClickHouse servers and a real ZooKeeper.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { promisify } from "node:util";
import { loseDisk, loseReplicaUnderLoad } from "../support/failover.js";
import { BINARY, startFirstink } from "../support/firstink.js";
import { assertCountedOnce } from "../support/senders.js";
import { scratch, sleep, until } from "../support/processes.js";
import { startReplicas } from "../support/replicas.js";

const DAY_MS = 86_400_000;

const record = (id, time = Date.now()) => ({ id, vantage: "server", time, server_first_token_ms: 100 });

const run = async (...args) => (await promisify(execFile)(BINARY, args)).stdout;

async function storedIds(db) {
  const lines = (await run("export", "--db", db)).split("\n").filter(Boolean);
  return lines.map((line) => JSON.parse(line).id).sort();
}

function importRecords(db, records) {
  const file = `${scratch()}/records.jsonl`;
  fs.writeFileSync(file, records.map((it) => JSON.stringify(it)).join("\n"));
  return run("import", file, "--db", db);
}

const succeeds = (promise) =>
  promise.then(
    () => true,
    () => false,
  );

const idsOn = (replica) => replica.sql("SELECT DISTINCT id FROM firstink.records WHERE NOT is_void ORDER BY id");

async function startWithCollector(context) {
  const cluster = await startReplicas(context);
  const collector = await startFirstink("serve", ["--db", cluster.db]);
  context.after(() => collector.stop());
  const send = async (id) => (await collector.post("/v1/records", [record(id)])).ok;
  return { ...cluster, collector, send };
}

const untilInactive = (observer) =>
  until(
    "ZooKeeper to notice the death",
    async () => (await observer.sql("SELECT max(active_replicas) FROM system.replicas")) === "1",
    60_000,
  );

test("under heavy load, each replica in turn loses its disk, and each record counts once", async (context) => {
  const size = { requestsInBatch: 2000, batchesInPhase: 20 };
  const { a, b, db, load, collector, dropFromZooKeeper } = await loseReplicaUnderLoad(context, size);

  await a.revive();
  await until("the advice", () => collector.output().includes("drop that one from ZooKeeper first"), 60_000);
  await untilInactive(b);
  await dropFromZooKeeper(a);
  const hasCaughtUp = async () => {
    const open = "SELECT count() FROM system.replication_queue WHERE type = 'GET_PART' AND create_time < now() - 2";
    return collector.output().includes("in use again") && (await a.sql(open)) === "0";
  };
  await until("the new replica to be filled", hasCaughtUp, 300_000);
  await load.phase();

  await loseDisk(context, b, load);
  await load.phase();
  await assertCountedOnce(context, { sent: await load.stop(), db, collector });
});

test("a record is not acknowledged before the other replica has it", async (context) => {
  const { b, send } = await startWithCollector(context);
  assert.ok(await send("first"));
  await b.sql("SYSTEM STOP FETCHES firstink.records");
  const sending = send("second");
  assert.equal(await Promise.race([sending, sleep(4000, "no reply")]), "no reply");
  await b.sql("SYSTEM START FETCHES firstink.records");
  assert.ok(await sending);
  assert.equal(await idsOn(b), "first\nsecond");
});

test("a running replica that cannot fetch is left out in the end, and is taken back", async (context) => {
  const { b, collector, send } = await startWithCollector(context);
  await b.sql("SYSTEM STOP FETCHES");
  await until("an insert without b", () => send("first"), 120_000);
  assert.match(collector.output(), /still catching up/);
  await b.sql("SYSTEM START FETCHES");
  await until("b to be taken back", () => collector.output().includes("in use again"), 90_000);
  assert.ok(await send("second"));
  assert.equal(await idsOn(b), "first\nsecond");
});

test("a replica that has missed records is never read, even if it is the only one left", async (context) => {
  const { a, b, db, send } = await startWithCollector(context);
  assert.ok(await send("on both"));
  await a.kill();
  await until("an insert on b", () => send("on b"));
  await untilInactive(b);
  await b.kill();
  await a.revive();
  const refusal = () => storedIds(db).then(assert.fail, (error) => /only a missing replica has/.test(error.stderr));
  await until("the cause", refusal, 60_000);
  assert.equal(await send("refused"), false);

  await b.revive();
  await until("the store", () => succeeds(storedIds(db)), 90_000);
  assert.deepEqual(await storedIds(db), ["on b", "on both"]);
});

for (const [name, stopped] of [
  ["without having heard that it was left out", ""],
  ["after it has heard that it was left out", "firstink.records"],
]) {
  test(`a replica that was left out for seconds is not read when the other dies, ${name}`, async (context) => {
    const { a, b, db, collector, send } = await startWithCollector(context);
    assert.ok(await send("on both"));
    await b.sql(`SYSTEM STOP FETCHES ${stopped}`);
    process.kill(b.pid(), "SIGSTOP");
    const sending = send("on a");
    await until("b to be left out", () => collector.output().includes("going on without"), 30_000);
    process.kill(b.pid(), "SIGCONT");
    assert.ok(await sending);
    if (stopped) {
      await until("the note", async () => (await b.sql("SELECT count() FROM firstink.degraded_writes")) !== "0");
    }
    await collector.stop();
    await a.kill();
    await b.sql("SYSTEM START FETCHES");
    await assert.rejects(storedIds(db), /only a missing replica has/);

    await a.revive();
    await until("the store", () => succeeds(storedIds(db)), 90_000);
    assert.deepEqual(await storedIds(db), ["on a", "on both"]);
  });
}

test("a part that dies with its replica holds up only deletions, and only until that is dropped", async (context) => {
  const { a, b, db, send, dropFromZooKeeper } = await startWithCollector(context);
  assert.ok(await send("first"));
  await b.sql("SYSTEM STOP FETCHES firstink.records");
  const sending = send("second");
  await until("the part", async () => (await idsOn(a)).includes("second"));
  await a.kill();
  await a.wipe();
  await b.sql("SYSTEM START FETCHES firstink.records");
  assert.equal(await sending, false);
  await until("the retry", () => send("second"), 60_000);
  assert.deepEqual(await storedIds(db), ["first", "second"]);

  await assert.rejects(run("delete", "--db", db, "--id", "first"), /drop it from ZooKeeper/);
  await untilInactive(b);
  await dropFromZooKeeper(a);
  await until("the deletion", () => succeeds(run("delete", "--db", db, "--id", "first")), 180_000);
  assert.deepEqual(await storedIds(db), ["second"]);
});

test("ingest goes on without a replica that hangs, and that one catches up", async (context) => {
  const { a, send } = await startWithCollector(context);
  assert.ok(await send("first"));
  process.kill(a.pid(), "SIGSTOP");
  try {
    await until("an insert on b", () => send("second"), 90_000);
  } finally {
    process.kill(a.pid(), "SIGCONT");
  }
  await until("a to catch up", async () => (await idsOn(a)) === "first\nsecond", 90_000);
  await until("a further insert", () => send("third"), 60_000);
});

test("without ZooKeeper nothing is acknowledged, and ingest resumes with it", async (context) => {
  const { zooKeeper, db, collector, send } = await startWithCollector(context);
  assert.ok(await send("first"));
  await zooKeeper.stop();
  assert.equal((await collector.post("/v1/records", [record("second")])).status, 503);
  const latecomer = await startFirstink("serve", ["--db", db]);
  context.after(() => latecomer.stop());
  await zooKeeper.revive();
  await until("the retry", () => send("second"), 90_000);
  await until("the other collector", async () => (await latecomer.post("/v1/records", [record("third")])).ok);
  assert.deepEqual(await storedIds(db), ["first", "second", "third"]);
});

test("a deletion reaches both replicas, and deleted records can be imported again", async (context) => {
  const { a, b, db } = await startReplicas(context);
  const records = [record("new"), record("old", Date.now() - 40 * DAY_MS), record("other")];
  await importRecords(db, records);
  // In ClickHouse 18 only the leader drops partitions, and that is `a`.
  const followerFirst = `clickhouse://${b.host}|${a.host}/firstink`;
  await run("delete", "--db", followerFirst, "--before", "30d");
  await run("delete", "--db", followerFirst, "--id", "new");
  assert.deepEqual([await idsOn(a), await idsOn(b)], ["other", "other"]);
  await run("delete", "--db", db, "--id", "other");

  await importRecords(db, records);
  await run("delete", "--db", db, "--id", "new");
  assert.deepEqual(await storedIds(db), ["old", "other"]);
});

test("a third replica is filled, and a replicated store takes a further shard", async (context) => {
  const { a, b, db, addReplica } = await startReplicas(context);
  await importRecords(db, [record("first")]);
  const c = await addReplica("c");
  const d = await addReplica("d", "2");
  const e = await addReplica("e", "2");
  await importRecords(`clickhouse://${a.host}|${b.host}|${c.host}/firstink`, [record("second")]);
  await until("c to be filled", async () => (await idsOn(c)) === "first\nsecond", 60_000);

  const grown = `clickhouse://${a.host}|${b.host}|${c.host},${d.host}|${e.host}/firstink`;
  const more = Array.from({ length: 40 }, (_, index) => record(`more ${index}`));
  await importRecords(grown, more);
  await Promise.all([a, b, d].map((replica) => replica.kill()));
  assert.match(await idsOn(e), /more/);
  assert.deepEqual(await storedIds(grown), ["first", ...more.map(({ id }) => id), "second"].sort());
});

test("an address that would lose or hide records is refused", async (context) => {
  const { a, b, db, addReplica } = await startReplicas(context);
  await importRecords(db, [record("first")]);
  await assert.rejects(storedIds(`clickhouse://${a.host}/firstink`), /is one of several replicas/);
  await assert.rejects(storedIds(`clickhouse://${a.host}|${a.host}/firstink`), /not replicas of each other/);

  const stranger = await addReplica("c", "2");
  const mixed = importRecords(`clickhouse://${a.host}|${stranger.host}/mixed`, [record("first")]);
  await assert.rejects(mixed, /not replicas of each other/);

  await importRecords(`clickhouse://${b.host}/plain`, [record("first")]);
  const halfPlain = importRecords(`clickhouse://${a.host}|${b.host}/plain`, [record("second")]);
  await assert.rejects(halfPlain, /has this database without replication/);
  assert.equal(await a.sql("SELECT count() FROM system.databases WHERE name = 'plain'"), "0");
});
