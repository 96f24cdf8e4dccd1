// Server timings from the OpenTelemetry SDK and from a real nginx's log.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import fs from "node:fs";
import { after, before, test } from "node:test";
import { SpanKind } from "@opentelemetry/api";
import { BINARY, run, startFirstink } from "./support/firstink.js";
import { DOCUMENTED, runNginx, startNginx } from "./support/nginx.js";
import { startTracer } from "./support/otel.js";
import { ROOT, freePort, scratch, start, stop, until } from "./support/processes.js";
import { assertFields } from "./support/rig.js";
import { DONE, content, gate, startSite, stream } from "./support/site.js";

let collector;
before(async () => (collector = await startFirstink()));
after(() => collector.stop());

for (const [encoding, options] of Object.entries({
  protobuf: {},
  JSON: { json: true },
  "gzipped protobuf": { compression: "gzip" },
})) {
  test(`vLLM's span, as ${encoding}, has its queue inside its time to first token`, async () => {
    const vllm = startTracer(collector, "vllm", options);
    const attributes = {
      ...{
        "gen_ai.request.id": `chatcmpl-${encoding}`,
        "gen_ai.response.model": "/models/tiny",
        "gen_ai.prompt": "private words",
      },
      ...{ "gen_ai.usage.prompt_tokens": 12, "gen_ai.usage.completion_tokens": 40, "gen_ai.latency.e2e": 2.5 },
      ...{
        "gen_ai.latency.time_to_first_token": 1,
        "gen_ai.latency.time_in_queue": 0.7,
        "gen_ai.latency.time_in_model_prefill": 0.25,
      },
    };
    const { traceId } = vllm.span("llm_request", { kind: SpanKind.SERVER, attributes });
    vllm.span("GET /health", {});
    await vllm.flush();
    const { ms, records } = await collector.waterfall(traceId, 1);
    assert.deepEqual(ms, { queue: 700, prefill: 250, unexplained: 50 });
    assertFields(records[0], {
      model: "tiny",
      node: "gpu-1",
      input_tokens: 12,
      output_tokens: 40,
      total_ms: 2500,
      hop: undefined,
      response_id: `chatcmpl-${encoding}`,
    });
    assert.doesNotMatch(run("export", "--db", collector.db).stdout, /private words|health/);
  });
}

test("SGLang's prefill, which includes its queue, is not called prefill", async () => {
  const sglang = startTracer(collector, "sglang");
  const attributes = { "gen_ai.latency.time_to_first_token": 1, "gen_ai.latency.time_in_model_prefill": 0.95 };
  const lumped = sglang.span("request", { attributes });
  const split = sglang.span("request", { attributes: { ...attributes, "gen_ai.latency.time_in_queue": 0.8 } });
  await sglang.flush();
  assert.deepEqual((await collector.waterfall(lumped.traceId, 1)).ms, { server: 1000 });
  assert.deepEqual((await collector.waterfall(split.traceId, 1)).ms, { queue: 800, prefill: 150, unexplained: 50 });
});

test("spans of one trace that come apart and in any order make one waterfall", async () => {
  const [app, server, from] = [
    startTracer(collector, "app", { json: true }),
    startTracer(collector, "vllm"),
    Date.now() - 9000,
  ];
  const root = app.span("POST /chat", { from, ms: 5000 });
  app.span("retrieval docs", { parent: root, from, ms: 600, attributes: { "gen_ai.operation.name": "retrieval" } });
  const attributes = {
    ...{ "gen_ai.operation.name": "chat", "gen_ai.request.model": "m", "gen_ai.response.time_to_first_chunk": 0.42 },
    ...{
      "gen_ai.usage.input_tokens": 100,
      "gen_ai.usage.cache_read.input_tokens": 80,
      "gen_ai.usage.output_tokens": 9,
    },
  };
  const call = app.span("chat m", { parent: root, from: from + 600, kind: SpanKind.CLIENT, attributes });
  const inner = server.span("llm_request", {
    parent: call,
    from: from + 610,
    attributes: { "gen_ai.latency.time_to_first_token": 0.4 },
  });
  await server.flush();
  server.span("prefill", { parent: inner, from: from + 610, ms: 250 });
  server.span("kv.transfer", { parent: inner, from: from + 700, ms: 310 });
  await Promise.all([
    server.flush(),
    collector.post("/v1/beacon", [{ id: "page", trace_id: root.traceId, first_token_ms: 1100 }]),
    app.flush(),
  ]);

  const { ms, records } = await collector.waterfall("page", 3);
  assert.deepEqual(ms, { transit: 100, "span:retrieval": 600, prefill: 250, kv_ready: 150 });
  assertFields(records[1], {
    hop: "app",
    first_chunk_ms: 420,
    input_tokens: 100,
    cached_tokens: 80,
    server_first_token_ms: undefined,
  });
});

test("a bad span is counted in the reply, and a bad export gets a 4xx", async () => {
  const send = (body, type = "application/json") => collector.post("/v1/traces", body, { "content-type": type });
  const span = {
    traceId: "xyz",
    spanId: "1",
    attributes: [{ key: "gen_ai.system", value: { stringValue: "openai" } }],
  };
  assertFields(await (await send({ resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] })).json(), {
    "partialSuccess.rejectedSpans": 1,
  });
  const micros = `${Date.now()}000`;
  const ids = { traceId: "a".repeat(32), spanId: "b".repeat(16) };
  const spans = [{ ...span, ...ids, startTimeUnixNano: micros, endTimeUnixNano: micros }];
  const { partialSuccess } = await (await send({ resourceSpans: [{ scopeSpans: [{ spans }] }] })).json();
  assert.match(partialSuccess.errorMessage, /in nanoseconds, not in microseconds/);
  const statuses = await Promise.all([send([]), send("x", "application/x-protobuf"), send({}, "text/plain")]);
  assert.deepEqual(
    statuses.map(({ status }) => status),
    [400, 400, 415],
  );
});

test("the nginx block of the docs passes each chunk on, keeps inherited lines, and logs only the model's route", async (context) => {
  const [site, dir, port, held] = [await startSite(), scratch(), await freePort(), gate()];
  site.route("/api/chat", stream([content("Hello"), held, DONE]));
  const block = DOCUMENTED.replace("/var/log/nginx", dir)
    .replace("8080", `127.0.0.1:${port}`)
    .replace("http://127.0.0.1:3000", site.url);
  const theirs = `access_log ${dir}/theirs.log; proxy_set_header X-Theirs up; add_header X-Theirs down;`;
  const nginx = await runNginx(port, `${theirs} root ${dir}; log_not_found off; ${block}`);
  context.after(() => Promise.all([nginx.stop(), site.close()]));

  const response = await fetch(`${nginx.url}/api/chat`, { method: "POST", signal: AbortSignal.timeout(10_000) });
  const reader = response.body.getReader();
  assert.match(`${Buffer.from((await reader.read()).value)}`, /Hello/);
  held.open();
  while (!(await reader.read()).done);
  const [{ headers }] = site.requests("/api/chat");
  assert.deepEqual([headers["x-theirs"], response.headers.get("x-theirs")], ["up", "down"]);
  assert.equal(response.headers.get("server-timing"), `rid;desc="${headers["x-request-id"]}"`);
  const line = await until("the line", () => JSON.parse(fs.readFileSync(`${dir}/firstink.log`, "utf8")));
  assert.equal(line.rid, headers["x-request-id"]);
  assert.match(fs.readFileSync(`${dir}/theirs.log`, "utf8"), /POST \/api\/chat/);
});

test("the docs' own record is taken, and split into its stages", async () => {
  const [, command] = /```sh\n(curl .*?)\n```/s.exec(fs.readFileSync(`${ROOT}/docs/sources.md`, "utf8"));
  execSync(`${command.replace("http://127.0.0.1:4747", collector.url)} --silent --noproxy '*'`);
  assert.deepEqual((await collector.waterfall("r-17", 1)).ms, {
    queue: 100,
    prefill: 500,
    kv_ready: 300,
    unexplained: 50,
  });
});

test("nginx's log is followed across rotation, and importing it again adds nothing", async (context) => {
  const site = await startSite();
  site.route("/chat", stream([150, content("Hello"), DONE]));
  const nginx = await startNginx(site.url);
  const follower = await start(BINARY, ["import", "--follow", nginx.log, "--collector", collector.url]);
  context.after(() => Promise.all([nginx.stop(), stop(follower), site.close()]));
  const logged = () => collector.stored("server").filter(({ hop }) => hop === "nginx");
  const ask = async (id) => {
    await (
      await fetch(`${nginx.url}/passed/chat?key=secret`, { method: "POST", headers: { "x-request-id": id } })
    ).text();
    return until(id, () => logged().find(({ request_id }) => request_id === id));
  };
  assertFields(await ask("before-rotation"), {
    route: "/passed/chat",
    total_ms: [145, 2000],
    headers_ms: [0, 140],
    first_token_ms: undefined,
    outcome: "completed",
  });
  fs.renameSync(nginx.log, `${nginx.log}.1`);
  await ask("after-renaming");
  nginx.process.kill("SIGUSR1");
  await until("the new log", () => fs.existsSync(nginx.log));
  await ask("after-reopening");
  fs.truncateSync(nginx.log);
  await ask("after-truncating");

  assert.match(run("import", `${nginx.log}.1`, "--db", collector.db).stdout, /: 0 stored, 2 there already, 0 left out/);
  assert.equal(logged().length, 4);
});

test("an export imports whole, and a bad line is named without losing the others", () => {
  const [dir, exported] = [scratch(), run("export", "--db", collector.db).stdout];
  fs.writeFileSync(`${dir}/all.jsonl`, `{"wait_ms":"soon"}\n${exported}`);
  const { status, stderr } = run("import", `${dir}/all.jsonl`, "--db", `${dir}/copy.db`);
  assert.ok(status === 2 && stderr.includes("all.jsonl, line 1: `wait_ms` must be a number"), stderr);
  assert.equal(run("export", "--db", `${dir}/copy.db`).stdout, exported);
});
