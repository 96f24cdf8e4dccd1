// What the collector makes of traces: which it keeps, what of them, and from whom it reads them.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { SpanKind, SpanStatusCode } from "@opentelemetry/api";
import { run, startFirstink } from "./support/firstink.js";
import { startTracer } from "./support/otel.js";
import { until } from "./support/processes.js";
import { assertFields } from "./support/rig.js";
import { settings } from "./support/settings.js";
import { reply, startSite } from "./support/site.js";

const CHAT = { "gen_ai.operation.name": "chat", "gen_ai.request.model": "m" };
const TOKEN = "a-token-of-enough-letters";

let collector;
before(async () => (collector = await startFirstink()));
after(() => collector.stop());

const exported = () => run("export", "--db", collector.db).stdout;
const namesIn = (traceId) =>
  collector
    .stored("server")
    .filter(({ trace_id }) => trace_id === traceId)
    .flatMap(({ spans = [] }) => spans.map(({ name }) => name))
    .sort();

test("a trace is kept once it has a model call or a browser's record, and not before", async () => {
  const app = startTracer(collector, "app");
  const [called, seen, other] = ["called", "seen", "other"].map((name) => app.span(name, {}));
  await app.flush();
  assert.equal(exported(), "");
  app.span("chat", { parent: called, attributes: CHAT });
  await app.flush();
  await collector.post("/v1/beacon", [{ id: "page", trace_id: seen.traceId }]);
  app.span("late", { parent: seen });
  await app.flush();
  const names = [called, seen, other].map(({ traceId }) => namesIn(traceId));
  assert.deepEqual(names, [["called", "chat"], ["late", "seen"], []]);
});

test("spans are kept if their record has gone to another collector of the store", async (context) => {
  const second = await startFirstink("serve", ["--db", collector.db]);
  context.after(second.stop);
  const app = startTracer(collector, "app");
  const { traceId } = app.span("retrieve", {});
  await second.post("/v1/beacon", [{ id: "elsewhere", trace_id: traceId }]);
  await app.flush();
  await until("the span", () => namesIn(traceId).length);
});

test("waiting spans outlast a restart, and are still kept only for a record", async (context) => {
  const first = await startFirstink();
  const app = startTracer(first, "app");
  const [asked] = ["retrieve", "other"].map((name) => app.span(name, {}));
  await app.flush();
  await first.stop();
  const second = await startFirstink("serve", ["--db", first.db]);
  context.after(second.stop);
  await second.post("/v1/beacon", [{ id: "after", trace_id: asked.traceId }]);
  const kept = () => first.stored("server").map(({ id, spans }) => `${id.split("-")[0]} ${spans[0].name}`);
  await until("the span alone", () => kept().join() === "spans retrieve");
});

test("a long agent's trace still joins", async () => {
  const app = startTracer(collector, "agent");
  const parent = app.span("POST /agent", { kind: SpanKind.SERVER });
  for (let step = 0; step < 100; step++) app.span("chat", { parent, attributes: CHAT });
  await app.flush();
  await collector.post("/v1/beacon", [{ id: "agent", trace_id: parent.traceId, page: "/agent", wait_ms: 5 }]);
  const flags = ["--where", "page=/agent", "--by", "model", "--metric", "wait_ms", "--exact", "--format", "json"];
  const rows = JSON.parse(run("report", "--db", collector.db, ...flags).stdout);
  assert.deepEqual([...new Set(rows.map(({ group }) => group.model))], ["m"]);
});

test("no prompt, SQL text, query or error message is stored", async () => {
  const app = startTracer(collector, "app");
  const http = { "http.request.method": "GET", "url.full": "https://db.example/find?q=rash" };
  const parent = app.span("POST /ask/rash?q=rash", { kind: SpanKind.SERVER });
  app.span("SELECT rash FROM patients", { parent });
  app.span("pg.query:SELECT rash", { parent, attributes: { "db.system": "postgresql" } });
  app.span("search my rash", { parent, attributes: { query: "Is my rash catching?" } });
  app.span("embed is this rash of mine catching", { parent });
  app.span("GET https://db.example/find?q=rash", { parent, attributes: http });
  app.span("load user profile", { parent });
  const attributes = { ...CHAT, "error.type": "Cannot say: rash", "http.route": "/ask/rash", "gen_ai.prompt": "rash" };
  app.span("chat rash", { parent, attributes, status: { code: SpanStatusCode.ERROR, message: "rash" } });
  await app.flush();
  assert.doesNotMatch(exported(), /rash/);
  assert.deepEqual(namesIn(parent.traceId), [
    "GET db.example",
    "POST /ask/:id",
    "SELECT",
    "chat",
    "embed",
    "load user profile",
    "pg.query:SELECT",
    "search",
  ]);
});

test("each sender's model call is read, with its first chunk", async () => {
  const from = Date.now() - 5000;
  const langfuse = {
    "langfuse.observation.type": "generation",
    "langfuse.observation.model.name": "m",
    "langfuse.observation.completion_start_time": JSON.stringify(new Date(from + 250)),
  };
  const chunks = [400, 250].map((ms) => ["llm.content.completion.chunk", from + ms]);
  const senders = {
    "AI SDK 7": { attributes: { ...CHAT, "gen_ai.client.operation.time_to_first_chunk": 0.25 } },
    LiteLLM: {
      attributes: { ...CHAT, "gen_ai.operation.name": "acompletion", "gen_ai.response.time_to_first_chunk": 0.25 },
    },
    OpenInference: {
      attributes: { "openinference.span.kind": "LLM", "llm.model_name": "m" },
      events: [["First Token Stream Event", from + 250]],
    },
    OpenLLMetry: { attributes: { "llm.request.type": "chat", "gen_ai.request.model": "m" }, events: chunks },
    Langfuse: { attributes: langfuse },
  };
  for (const json of [false, true]) {
    for (const [hop, options] of Object.entries(senders)) {
      const tracer = startTracer(collector, hop, { json });
      const { traceId } = tracer.span("call", { from, ...options });
      await tracer.flush();
      const { records } = await collector.waterfall(traceId, 1);
      assertFields(records[0], { hop, model: "m", first_chunk_ms: 250 });
    }
  }
});

test("a first chunk whose event the SDK has dropped is missing, and not taken from a later one", async () => {
  const [from, tracer] = [Date.now() - 5000, startTracer(collector, "long")];
  const events = Array.from({ length: 200 }, (_, n) => ["llm.content.completion.chunk", from + n * 10]);
  const { traceId } = tracer.span("call", { from, attributes: CHAT, events });
  await tracer.flush();
  const [record] = (await collector.waterfall(traceId, 1)).records;
  assertFields(record, { first_chunk_ms: undefined, "missing.first_chunk_ms": "events_dropped" });
});

test("a span that looks like a model call and cannot be read is counted and logged", async () => {
  const app = startTracer(collector, "app");
  app.span("a", { attributes: { ...CHAT, "gen_ai.operation.name": "divine" } });
  app.span("b", { attributes: { ...CHAT, "gen_ai.operation.name": "invoke_agent" } });
  await app.flush();
  assert.match(
    await (await fetch(`${collector.url}/metrics`)).text(),
    /^firstink_spans_lost_total{reason="unreadable"} 1$/m,
  );
  await until("the log", () => /cannot be read.*divine/.test(collector.output()));
});

for (const compression of ["none", "gzip"]) {
  test(`vLLM's span comes over gRPC (${compression}), and joins the stream of its completion`, async () => {
    const vllm = startTracer(collector, "vllm", { grpc: true, compression });
    const id = `cmpl-${crypto.randomUUID()}`;
    const attributes = { "gen_ai.request.id": `${id}-0`, "gen_ai.latency.time_to_first_token": 0.4 };
    vllm.span("llm_request", { kind: SpanKind.SERVER, attributes });
    await vllm.flush();
    await collector.post("/v1/beacon", [{ id, response_id: id, first_token_ms: 500 }]);
    assert.deepEqual((await collector.waterfall(id, 2)).ms, { transit: 100, server: 400 });
  });
}

test("gRPC needs the write token too, and its client is told so", async (context) => {
  const guarded = await startFirstink("serve", [], { env: { FIRSTINK_WRITE_TOKEN: TOKEN } });
  context.after(guarded.stop);
  const app = startTracer(guarded, "app", { grpc: true });
  app.span("chat", { attributes: CHAT });
  await assert.rejects(app.flush(), (errors) => /UNAUTHENTICATED: this needs a write token/.test(`${errors}`));
  assert.deepEqual(guarded.stored("server"), []);
});

test("a turn is forwarded once, only in a sampled trace, and is not taken in again", async (context) => {
  const site = await startSite();
  site.route("/v1/traces", reply(""));
  const sender = await startFirstink("serve", settings(`[traces]\notlp = "${site.url}"`));
  context.after(() => Promise.all([sender.stop(), site.close()]));
  const [sampled, unsampled] = ["c", "d"].map((digit) => digit.repeat(32));
  const marks = { time: Date.now(), lead_ms: 20, first_token_ms: 300, first_paint_ms: 320 };
  const turn = { id: "turn", trace_id: sampled, parent_span_id: "e".repeat(16), ...marks };
  await sender.post("/v1/beacon", [{ id: "other", trace_id: unsampled, ...marks }, turn, turn]);
  const { body } = await until("the export", () => site.requests("/v1/traces")[0]);
  const count = (hex) => body.toString("hex").split(hex).length - 1;
  assert.deepEqual([sampled, unsampled, turn.parent_span_id].map(count), [4, 0, 1]);

  await fetch(`${sender.url}/v1/traces`, {
    method: "POST",
    body,
    headers: { "content-type": "application/x-protobuf" },
  });
  assert.deepEqual(sender.stored("server"), []);
});
