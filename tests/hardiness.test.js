// What must not take the collector down or lose data: hostile senders, read-only files, and being killed.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { BINARY, run, startFirstink } from "./support/firstink.js";
import { ROOT, scratch, start, until, which } from "./support/processes.js";

const KEPT = `${ROOT}/crates/store/tests/kept`;
const MANY = 60_000;

const json = (...args) => JSON.parse(run(...args, "--format", "json").stdout);

/** Runs statements on a SQLite file, and returns the first cell of the last one. */
function sql(db, ...statements) {
  const script = `import sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
print(*[db.execute(it).fetchone() or [""] for it in sys.argv[2:]][-1])`;
  return `${execFileSync("python3", ["-c", script, db, ...statements])}`.trim();
}

/** A store of the release's schema with so many more records, in the tenant `many`. */
function oldStore(count) {
  const db = `${scratch()}/firstink.db`;
  fs.copyFileSync(`${KEPT}/schema-2.db`, db);
  const numbers = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count})`;
  const columns = "id, vantage, tenant, time, start_ms, wait_ms";
  const insert = `${numbers} INSERT INTO records (${columns}) SELECT 'n' || i, 'browser', 'many', i, i, i FROM n`;
  sql(db, "PRAGMA journal_mode = WAL", insert);
  return db;
}

test("an upgrade logs its progress, and goes on from where it was killed", async (context) => {
  const db = oldStore(MANY);
  const collector = await startFirstink("serve", ["--db", db]);
  context.after(collector.stop);
  const joined = () => Number(sql(db, "SELECT joined FROM progress"));
  await until("the first step", joined, 60_000);
  collector.child.kill("SIGKILL");
  await once(collector.child, "exit");
  assert.match(collector.output(), /upgrading the database[^]*joining records.*"all":600\d\d/);
  context.diagnostic(`killed after ${joined()} records`);

  const [{ n, p50 }] = json("report", "--db", db, "--where", "tenant=many");
  assert.deepEqual([n, p50], [MANY, MANY / 2 + 0.5]);
  const kept = fs.readFileSync(`${KEPT}/records-1.jsonl`, "utf8").trim().split("\n");
  assert.equal(run("export", "--db", db).stdout.trim().split("\n").length, MANY + kept.length);
});

test("a file that cannot be written still gives reports, of either schema, and stays as it is", () => {
  // Root may write anything until it gives that right up.
  const unprivileged = process.getuid() === 0 ? [which("setpriv"), "--bounding-set=-dac_override"] : [];
  const attempt = (...args) => {
    const [program, ...rest] = [...unprivileged, BINARY, ...args];
    return spawnSync(program, rest, { encoding: "utf8" });
  };
  const current = oldStore(3);
  run("report", "--db", current);
  for (const [db, fileMode, folderMode] of [
    [oldStore(3), 0o444, 0o755],
    [current, 0o444, 0o755],
    [current, 0o644, 0o555],
  ]) {
    const folder = path.dirname(db);
    const before = fs.readFileSync(db);
    fs.chmodSync(db, fileMode);
    fs.chmodSync(folder, folderMode);
    const report = attempt("report", "--db", db, "--where", "tenant=many", "--format", "json");
    const deletion = attempt("delete", "--db", db, "--tenant", "many");
    fs.chmodSync(folder, 0o755);
    assert.equal(report.stderr, "");
    assert.equal(JSON.parse(report.stdout)[0].n, 3);
    assert.match(deletion.stderr, /read-only/);
    assert.deepEqual([fs.readdirSync(folder), before.equals(fs.readFileSync(db))], [["firstink.db"], true]);
  }
});

test("a backup that is killed leaves nothing behind", async () => {
  const db = oldStore(3);
  sql(db, "CREATE TABLE ballast (bytes)", "INSERT INTO ballast VALUES (zeroblob(20000000))");
  const folder = scratch();
  // Past this size the kernel ends the process with a signal, in the middle of the copy.
  const args = ["--fsize=10000000", "--core=0", BINARY, "backup", "--db", db, "--out", `${folder}/copy.db`];
  const [, signal] = await once(await start(which("prlimit"), args), "exit");
  assert.deepEqual([signal, fs.readdirSync(folder)], ["SIGXFSZ", []]);
  assert.equal(run("backup", "--db", db, "--out", `${folder}/copy.db`).status, 0);
  assert.deepEqual(fs.readdirSync(folder), ["copy.db"]);
  assert.equal(sql(`${folder}/copy.db`, "SELECT length(bytes) FROM ballast"), "20000000");
  assert.equal(sql(`${folder}/copy.db`, "PRAGMA integrity_check"), "ok");
});

test("beacons get 503 once the database's file has been removed", async (context) => {
  const collector = await startFirstink();
  context.after(collector.stop);
  assert.equal((await collector.post("/v1/beacon", [{ id: "a" }])).status, 200);
  fs.rmSync(collector.db);
  assert.equal((await collector.post("/v1/beacon", [{ id: "b" }])).status, 503);
  await until("the cause", () => /has been removed/.test(collector.output()));
});

test("sixty small beacons that unpack to swarms of objects are refused, and the next one is stored", async (context) => {
  const collector = await startFirstink();
  context.after(collector.stop);
  const swarm = `[${'{"":0},'.repeat(149_000)}0]`;
  for (const [text, status] of [
    [swarm, 413],
    [`[{"id":"a","tags":${swarm}}]`, 400],
  ]) {
    const options = { method: "POST", body: gzipSync(text), headers: { "content-encoding": "gzip" } };
    const replies = await Promise.all(Array.from({ length: 60 }, () => fetch(`${collector.url}/v1/beacon`, options)));
    assert.deepEqual([...new Set(replies.map((reply) => reply.status))], [status]);
  }
  assert.equal((await collector.post("/v1/beacon", [{ id: "honest" }])).status, 200);
});

test("stalled uploads from one address leave room for everybody else", async (context) => {
  const cwd = scratch();
  fs.writeFileSync(`${cwd}/firstink.toml`, "proxies = 1");
  const collector = await startFirstink("serve", ["--config", "firstink.toml"], { cwd });
  const from = (address) => ({ "x-forwarded-for": address });
  let refused = 0;
  const uploads = Array.from({ length: 70 }, () => {
    const upload = http.request(`${collector.url}/v1/beacon`, { method: "POST", headers: from("192.0.2.1") });
    upload.on("error", () => {}).once("socket", (socket) => socket.once("close", () => (refused += 1)));
    upload.on("response", () => upload.destroy()).write(" ".repeat(1_040_000));
    return upload;
  });
  context.after(() => {
    for (const upload of uploads) upload.destroy();
    return collector.stop();
  });
  await until("most to be refused", () => refused >= 60);
  const large = [{ id: "large", padding: " ".repeat(900_000) }];
  assert.equal((await collector.post("/v1/beacon", large, from("192.0.2.2"))).status, 200);
  assert.equal((await collector.post("/v1/beacon", [{ id: "small" }], from("192.0.2.1"))).status, 200);
});

test("no output passes on an escape or a bidirectional control, and CSV brings them back", () => {
  const dir = scratch();
  const label = "a\u001b[2J\u009b\u202eb\u2066";
  const record = { id: label, model: label, tags: { [label]: label }, wait_ms: 5 };
  fs.writeFileSync(`${dir}/a.jsonl`, JSON.stringify(record));
  const db = ["--db", `${dir}/a.db`];
  run("import", `${dir}/a.jsonl`, ...db);
  const outputs = ["table", "json", "csv", "markdown"].flatMap((format) => [
    run("report", ...db, "--by", "model", "--format", format),
    run("diagnose", ...db, "--format", format),
    run("diagnose", ...db, "--request", label, "--format", format),
  ]);
  const exports = ["jsonl", "csv"].map((format) => run("export", ...db, "--format", format));
  for (const { stdout, stderr } of [...outputs, ...exports, run("report", `${dir}/${label}`)]) {
    const text = stdout + stderr;
    assert.ok(text && [..."\u001b\u009b\u202e\u2066"].every((control) => !text.includes(control)), text);
  }
  assert.equal(JSON.parse(exports[0].stdout).model, label);
  fs.writeFileSync(`${dir}/b.csv`, exports[1].stdout);
  run("import", `${dir}/b.csv`, "--db", `${dir}/b.db`);
  assert.equal(run("export", "--db", `${dir}/b.db`).stdout, exports[0].stdout);
});
