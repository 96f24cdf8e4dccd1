// Reading from afar: the command line against a collector, exports, and people whom a proxy has signed in.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { after, before, test } from "node:test";
import { BINARY, run, startFirstink } from "./support/firstink.js";
import { saved, twoDesigns } from "./support/people.js";
import { pythonTool, scratch } from "./support/processes.js";
import { settings } from "./support/settings.js";
import { startSite } from "./support/site.js";

const TOKEN = "read-0123456789abcdef";
const env = { ...process.env, FIRSTINK_READ_TOKEN: TOKEN };
const config = settings();

const START = Date.now() - 3_000_000;
const at = (index) => new Date(START + index * 1000).toISOString();

/** Only a server knows the model. */
const RECORDS = twoDesigns(600).flatMap((record, index) => {
  const request = { request_id: `q${index}`, time: START + index * 1000 };
  const tags = { plan: "=1+1 é&" };
  return [
    { ...record, ...request, surface: "chat", tags, input_tokens: index },
    { id: `s${index}`, ...request, vantage: "server", model: `m${index % 2}`, server_first_token_ms: 300 },
  ];
});

let collector;
before(async () => {
  collector = await startFirstink("serve", config, { env });
  assert.equal(run("import", saved(RECORDS), "--db", collector.db).status, 0);
});
after(() => collector.stop());

const ask = (args, options) => spawnSync(BINARY, args, { env, encoding: "utf8", maxBuffer: 1e8, ...options });
const local = (...args) => ask([...args, "--db", collector.db, ...config]);
const remote = (...args) => ask([...args, "--collector", collector.url]);

test("each analysis prints the same through a collector as from its database, and exits alike", () => {
  for (const words of [
    "report --by variant,model --view chat",
    "report --against variant=spinner --where tags.plan==1+1\u00a0é&",
    "report --where model=none",
    "patience --by variant --faster-ms 500",
    "diagnose --budget-ms 2500",
    "diagnose --request q3",
    "check --budget wait_ms:p50<=100 --budget total_ms:p50<=90000 --min-n 9 --min-seen 0.1",
    "check --budget wait_ms:p50<=100 --where model=none",
    `slo --until ${at(700)}`,
    "estimate --candidates m0,m1 --surface chat",
  ]) {
    for (const format of ["table", "json", "csv"]) {
      const args = [...words.split(" ").map((word) => word.replace("\u00a0", " ")), "--format", format];
      const [here, there] = [local(...args), remote(...args)];
      assert.notEqual(here.status, 2, here.stderr);
      assert.deepEqual([there.stderr, there.status, there.stdout], [here.stderr, here.status, here.stdout], `${args}`);
    }
  }
});

test("a missing token, an unknown id and a wrong address are each named", () => {
  for (const [result, words] of [
    [ask(["report", "--collector", collector.url], { env: {} }), /read tokens; put that in FIRSTINK_READ_TOKEN/],
    [remote("diagnose", "--request", "nothing"), /404.*no record has this/],
    [ask(["export", "--collector", `${collector.url}/elsewhere`, "--format", "csv"]), /404.*no such route/],
    [remote("report", "a.jsonl"), /either files or --collector/],
  ]) {
    assert.deepEqual([result.status, result.stdout], [2, ""]);
    assert.match(result.stderr, words);
  }
});

test("an export takes a report's filters, here and through a collector", () => {
  const ids = ({ stdout }) => stdout.match(/(?<="id":")\w+/g) ?? [];
  const period = ["--since", at(10), "--until", at(14)];
  for (const [flags, expected] of [
    [
      [...period, "--where", "model=m1"],
      ["r11", "r13", "s11", "s13"],
    ],
    [
      [...period, "--vantage", "server"],
      ["s10", "s11", "s12", "s13"],
    ],
    [["--hop", "none"], []],
    [[], RECORDS.map(({ id }) => id).sort()],
  ]) {
    const here = local("export", ...flags);
    assert.deepEqual(ids(here).sort(), expected);
    assert.equal(remote("export", ...flags).stdout, here.stdout);
  }
});

test("an export that breaks off is an error", async (context) => {
  const site = await startSite();
  context.after(site.close);
  site.route("/v1/export", (request, response) => {
    response.writeHead(200, { "content-type": "application/jsonl" });
    response.write('{"id":"a"}\n', () => request.socket.destroy());
  });
  const child = spawn(BINARY, ["export", "--collector", site.url], { stdio: "ignore" });
  assert.deepEqual(await once(child, "exit"), [2, null]);
});

test("DuckDB reads an export as Parquet, with its types", () => {
  const file = `${scratch()}/records.parquet`;
  fs.writeFileSync(file, ask(["export", "--collector", collector.url, "--format=parquet"], { encoding: null }).stdout);
  const sql = `SELECT count(*), sum(wait_ms), sum(input_tokens), max(typeof(input_tokens)), max(tags->>'plan') FROM '${file}'`;
  const script = "import duckdb, json, sys; print(json.dumps(duckdb.sql(sys.argv[1]).fetchall()[0]))";
  const row = JSON.parse(execFileSync(`${pythonTool("duckdb==2.0.1")}/bin/python`, ["-c", script, sql]));
  const sum = (field) => RECORDS.reduce((sum, record) => sum + (record[field] ?? 0), 0);
  assert.deepEqual(row, [RECORDS.length, sum("wait_ms"), sum("input_tokens"), "BIGINT", "=1+1 é&"]);
});

test("bash completes a flag", () => {
  const script = `source <("$0" completion bash); COMP_WORDS=(firstink report --coll); COMP_CWORD=2
    _firstink firstink --coll report; echo "\${COMPREPLY[@]}"`;
  assert.equal(`${execFileSync("bash", ["-c", script, BINARY])}`, "--collector\n");
});

test("a proxy's header counts only if it is configured, only from the proxy, and only for reading", async (context) => {
  const signOn = (from) => settings(`[sign_on]\nheader = "X-Forwarded-User"\nfrom = ["${from}"]`);
  const headers = { "x-forwarded-user": "jane", "x-forwarded-for": "10.0.0.7" };
  const status = async ({ url }, headers) => (await fetch(`${url}/v1/report`, { headers })).status;
  const tokens = { ...env, FIRSTINK_WRITE_TOKEN: "write-0123456789abcdef" };
  const [near, far] = [
    await startFirstink("serve", signOn("127.0.0.1"), { env: tokens }),
    await startFirstink("serve", signOn("10.0.0.0/28"), { env: tokens }),
  ];
  context.after(() => Promise.all([near.stop(), far.stop()]));
  assert.equal(await status(near, headers), 200);
  assert.equal(await status(near, { "x-forwarded-user": "" }), 401);
  assert.equal((await near.post("/v1/records", [{ id: "a" }], headers)).status, 401);
  assert.equal(await status(far, headers), 401);
  assert.equal(await status(collector, headers), 401);
  assert.match(run("rules", ...signOn("0.0.0.0/0")).stderr, /would let anybody claim to be signed in/);
});
