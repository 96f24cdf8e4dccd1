// What the probe promises whatever the experiment: its cost, its files, and the key.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import https from "node:https";
import { test } from "node:test";
import { run, startEdge, startFirstink } from "./support/firstink.js";
import { freePort, scratch, until } from "./support/processes.js";
import { experiment, probe, readRows, startProbe, startProvider } from "./support/provider.js";
import { DONE, content, gate, proxy, reasoning, reply, sse, stream } from "./support/site.js";
import { makeCertificate } from "./support/tls.js";

const KEY = "sk-a-key-that-must-not-show";
const DECODE = "--experiments decode --warm-up 0 --decode-n";

test("models lists them, and cache says whether cached tokens are reported", async (context) => {
  const provider = await startProvider(context, {
    answer: (call) => void (call.cached = { silent: undefined, forgetful: 0, good: call.cached }[call.body.model]),
  });
  assert.match((await probe(`models --base-url ${provider.url}`)).stdout, /small.*\n +large/);
  for (const [model, verdict] of [
    ["good", /second call hit/],
    ["forgetful", /second call missed/],
    ["silent", /not reported/],
  ])
    assert.match((await probe(`cache --base-url ${provider.base} --model ${model}`)).stdout, verdict);
  assert.deepEqual([provider.calls.length, provider.calls[0].prompt], [6, provider.calls[1].prompt]);
  const { status, stderr } = await probe(`models --base-url ${provider.url}/wrong`);
  assert.ok(status === 2 && stderr.includes("HTTP 404"), stderr);
});

test("a dry run sends and writes nothing, and foretells the run", async (context) => {
  const provider = await startProvider(context, { charsPerToken: 3.5 });
  const flags =
    "--experiments baseline cold_warm cache_break parallel --sizes 2000 6000 --cold-n 2 --warm-n 3 --cache-break-n 2";
  let connections = 0;
  provider.server.on("connection", () => connections++);
  const dry = await experiment(provider.base, `${flags} --dry-run`);
  assert.deepEqual([connections, fs.existsSync(dry.out)], [0, false]);
  const { rows } = await experiment(provider.base, flags);
  assert.equal(rows.length, dry.summary.requests);
  assert.equal(rows.length, provider.calls.length + provider.requests("/v1/models").length);
  const tokens = provider.calls.reduce((sum, { input }) => sum + input, 0);
  assert.ok(Math.abs(dry.summary.prompt_tokens / tokens - 1) < 0.1, `${dry.summary.prompt_tokens} for ${tokens}`);
});

test("--max-requests holds through calibration, a parallel round and repeats", async (context) => {
  for (const [cap, flags] of [
    [1, "cold_warm"],
    [7, "parallel"],
    [8, "decode --decode-n 2 --every 1s"],
  ]) {
    const provider = await startProvider(context);
    const { stderr } = await probe(
      `run --base-url ${provider.base} --models m --sizes 500 --max-requests ${cap} --experiments ${flags}`,
    );
    assert.equal(provider.calls.length, cap);
    assert.match(stderr, /--max-requests leaves out/);
  }
});

test("errors and time-outs become rows, and nothing is sent twice", async (context) => {
  const answers = [
    reply('{"error":{"message":"slow down"}}', { status: 429, headers: { "retry-after": "0" } }),
    (request) => request.socket.destroy(),
    stream([gate()]),
    stream([content("Half"), 50, (response) => response.destroy()]),
    reply("", { status: 307, headers: { location: "/v1/responses" } }),
    reply("<html>A proxy's page</html>"),
    reply('{"choices":[{"message":{"content":"All at once"}}]}', { type: "application/json" }),
    stream([reasoning("Hm"), DONE]),
    stream([content("Whole"), DONE, gate()]),
  ];
  const provider = await startProvider(context, { answer: () => answers.shift() });
  const { rows, summary, stderr, status } = await experiment(provider.base, `${DECODE} 9 --timeout 1s`);
  assert.deepEqual(
    rows.map(({ outcome, error_type }) => `${outcome} ${error_type ?? ""}`.trim()),
    [
      "error http",
      "error network",
      "error timeout",
      "truncated network",
      "error http",
      "error not_a_stream",
      "error not_a_stream",
      "completed",
      "completed",
    ],
  );
  assert.deepEqual([status, provider.calls.length, summary.cells[0].errors], [0, 9, 6]);
  assert.ok(rows[8].total_ms < 800);
  assert.match(stderr, /HTTP 429: slow down/);
  assert.match(
    summary.warnings.join("\n"),
    /7 of 9 requests failed[^]*1 of 2 answers were cut off before any content[^]*too few for a tail/,
  );

  const refused = await experiment(`http://127.0.0.1:${await freePort()}`, `${DECODE} 2`);
  assert.deepEqual([refused.status, refused.rows.map((row) => row.error_type)], [1, ["connect", "connect"]]);
});

test("a connection is used again, unless the server has closed it", async (context) => {
  const closing = stream([content("Bye"), DONE], { headers: { connection: "close" } });
  // As llama.cpp does after every stream.
  const sudden = (request, response) => {
    const { socket } = request;
    response.on("finish", () => setTimeout(() => socket.destroy(), 20));
    stream([content("Bye"), DONE])(request, response);
  };
  const provider = await startProvider(context, { answer: ({ id }) => ({ r0: sudden, r3: closing })[id] });
  const { rows } = await experiment(provider.base, `${DECODE} 5`);
  assert.ok(rows.every(({ outcome }) => outcome === "completed"));
  assert.equal(new Set(provider.requests("/v1/chat/completions").map(({ socket }) => socket)).size, 3);
});

test("each row is on disk when its request ends, and Ctrl-C keeps the open one too", async (context) => {
  const provider = await startProvider(context, { answer: ({ id }) => id === "r3" && stream([gate()]) });
  const out = `${scratch()}/new/folder/run.jsonl`;
  const { child, done } = await startProbe(`run --base-url ${provider.base} --models m ${DECODE} 9 --out`, [out]);
  await until("the fourth call", () => provider.calls.length === 4);
  assert.equal(readRows(out).length, 3);
  child.kill("SIGINT");
  const { status, stdout } = await done;
  assert.deepEqual([status, readRows(out).at(-1).outcome, provider.calls.length], [130, "aborted", 4]);
  assert.match(stdout, /decode\n\n.*\n +3\*/);
});

test("the key is in no output, even when the server sends it back", async (context) => {
  const answers = [
    stream([sse({ id: KEY, model: KEY, choices: [{ delta: { content: KEY } }] }), DONE], {
      headers: { "x-request-id": KEY },
    }),
    reply(JSON.stringify({ error: { message: `Bad key ${KEY.slice(0, 12)}` } }), { status: 401 }),
    reply(JSON.stringify({ error: { message: `No quota for ${KEY}`, type: KEY } }), { status: 400 }),
  ];
  const [provider, page] = [await startProvider(context, { answer: () => answers.shift() }), `${scratch()}/run.html`];
  const { stdout, stderr, out } = await experiment(provider.base, `${DECODE} 3 --html`, [page], {
    MODEL_ACCESS_KEY: KEY,
  });
  assert.equal(provider.calls[0].headers.authorization, `Bearer ${KEY}`);
  assert.match(stderr, /the key was refused[^]*No quota for \[key\]/);
  assert.ok(![stdout, stderr, fs.readFileSync(out), fs.readFileSync(page)].join().includes(KEY.slice(0, 12)));
});

test("a CSV grows with each run, reads back, and never lands on another file", async (context) => {
  const [provider, dir] = [await startProvider(context), scratch()];
  const flags = `run --base-url ${provider.base} --models =m --experiments cold_warm --sizes 600 --cold-n 2 --warm-n 2 --format json --out`;
  const first = await probe(flags, [`${dir}/run.csv`]);
  assert.deepEqual(
    JSON.parse((await probe("summarize --format json --csv", [`${dir}/run.csv`])).stdout),
    JSON.parse(first.stdout),
  );
  await probe(flags, [`${dir}/run.csv`]);
  const [header, ...lines] = fs.readFileSync(`${dir}/run.csv`, "utf8").trim().split("\n");
  assert.match(header, /experiment,phase,concurrency,target_tokens/);
  assert.ok(lines.length === 14 && lines.every((line) => line.includes(",'=m,")));
  const report = JSON.parse(run("report", `${dir}/run.csv`, "--by", "phase", "--format", "json").stdout);
  assert.deepEqual(
    report.map(({ group, n }) => `${group.phase} ${n}`),
    ["cold 4", "prime 2", "warm 4"],
  );

  fs.writeFileSync(`${dir}/theirs.csv`, "a,b\n1,2\n");
  for (const args of [[`${dir}/theirs.csv`], [`${dir}/run.csv`, "--html", `${dir}/run.csv`]])
    assert.equal((await probe(flags, args)).status, 2);
  assert.deepEqual([fs.readFileSync(`${dir}/theirs.csv`, "utf8"), provider.calls.length], ["a,b\n1,2\n", 14]);
});

test("records reach a collector, and join those of an edge", async (context) => {
  const [provider, collector] = [await startProvider(context), await startFirstink()];
  context.after(collector.stop);
  const edge = await startEdge(context, provider.url, collector);
  const { rows } = await experiment(edge.url, `${DECODE} 2 --collector ${collector.url}`);
  assert.deepEqual(
    collector.stored("probe").map(({ id }) => id),
    rows.map(({ id }) => id),
  );
  assert.deepEqual(
    (await collector.waterfall(rows[0].id, 2)).records.map(({ vantage }) => vantage),
    ["probe", "edge"],
  );
});

test("baseline times DNS, connect and TLS apart, and an unknown certificate is refused", async (context) => {
  const [provider, { key, cert, file }] = [await startProvider(context), makeCertificate()];
  const server = https.createServer(
    { key, cert, SNICallback: (_, done) => setTimeout(done, 300, null) },
    async (request, response) => {
      request.body = Buffer.concat(await request.toArray());
      proxy(provider.url)(request, response, request.url.slice(1));
    },
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close().closeAllConnections());
  const ask = (env) =>
    experiment(`https://localhost:${server.address().port}`, "--experiments baseline --baseline-n 3", [], env);
  const { summary } = await ask({ SSL_CERT_FILE: file });
  const [{ n, dns_ms, connect_ms, tls_ms, round_trip_ms }] = summary.round_trips;
  assert.ok(n === 3 && tls_ms >= 290, `${tls_ms}`);
  for (const ms of [dns_ms, connect_ms, round_trip_ms, summary.cells[0].p50])
    assert.ok(ms !== null && ms < 190, `${ms}`);
  assert.ok((await ask({ SSL_CERT_FILE: makeCertificate().file })).rows.every((row) => row.error_type === "tls"));
});

test("bad usage exits 2, names the cause and sends nothing", async (context) => {
  const provider = await startProvider(context);
  const base = `run --base-url ${provider.base}`;
  for (const [words, cause, args] of [
    [base, /name a model/],
    [`${base} --models m --experiments cold`, /cold_warm/],
    [`${base} --models m --sizes big`, /such as 800 or 20k/],
    [`${base} --models m --experiments ab`, /needs an arm/],
    [`${base} --models m --experiments replay`, /--log FILE/],
    [`${base} --models m --extra-body {`, /not JSON/],
    [`${base} --models m --header`, /on one line/, [`Authorization: ${KEY}\nX: y`]],
    [`${base} --models m --key-env ${KEY}`, /that one is not set/],
    [`${base} ${provider.base.replace("127.0.0.1", "localhost")} --models m`, /one key would go to/],
    [`run --models m --base-url ${provider.base}?key=${KEY}`, /without a query/],
  ]) {
    const { status, stderr } = await probe(words, args, { MODEL_ACCESS_KEY: KEY });
    assert.ok(status === 2 && cause.test(stderr) && !stderr.includes(KEY), stderr);
  }
  assert.equal(provider.calls.length, 0);
});
