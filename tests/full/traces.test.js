// Delays that are planted behind real back ends, which have their packages' default settings, and a real browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { run, startFirstink } from "../support/firstink.js";
import { until } from "../support/processes.js";
import { inBrowsers } from "../support/rig.js";
import { startRotel } from "../support/rotel.js";
import { settings } from "../support/settings.js";
import { proxy } from "../support/site.js";
import { KEY, MODEL_MS, blockWith, startAiSdk, startFastApi, startLiteLlm, startModel } from "../support/traced.js";

const DELAY_MS = 1000;
const MARGIN_MS = 200;
const SECRET = "my-rash";

const OPENLLMETRY = "opentelemetry-instrumentation-openai==0.62.4";
const OPENINFERENCE = "openinference-instrumentation-openai==0.1.81";

/** What the back end and the model are told, and the segment that must then have so many ms. */
const RETRIEVAL = [{ retrieval: DELAY_MS }, "span:retrieve", DELAY_MS];
const SLOW_MODEL = [{ slow: DELAY_MS }, "provider", DELAY_MS + MODEL_MS];
const EARLY_ROLE = [{ slow: DELAY_MS, earlyRole: true }, "provider", DELAY_MS + MODEL_MS];
const TOOL = [{ tool: DELAY_MS }, "tool:lookup", DELAY_MS];
const RETRY = [{ retry: DELAY_MS }, "retry", DELAY_MS];

/** Runs in the page. It reads the AI SDK's events, OpenAI's chunks, or plain text. */
async function ask(path, body) {
  const bubble = chat.add();
  const response = await chat.post(path, { body, headers: { "content-type": "application/json" } });
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const words = text.startsWith("data:")
      ? [...text.matchAll(/"(?:delta|content)":"(.*?)"/g)].map((it) => it[1])
      : [text];
    bubble.append(...words);
  }
}

inBrowsers("a traced back end", (rig) => {
  let count = 0;

  async function open(backend, collector = rig.collector) {
    rig.site.route("/api/", proxy(`${backend}/api`));
    await rig.open({ head: blockWith("<script").replace("http://127.0.0.1:4747", collector.url) });
  }

  /** Returns the turn's record. */
  async function turn(plan, wrap = (prompt) => prompt) {
    await rig.run(() => void (records.length = 0));
    await rig.send(ask, "/api/chat", wrap(JSON.stringify({ ...plan, key: count++, secret: SECRET })));
    return (await rig.flushed())[0];
  }

  /** Returns the records of the model calls that gave the answers. */
  async function assertFound(context, cases, { records = 2, wrap } = {}) {
    // The first request warms the back end up.
    await turn({}, wrap);
    const ids = [];
    for (const [plan] of cases) ids.push((await turn(plan, wrap)).id);
    const calls = [];
    for (const [index, [, segment, ms]] of cases.entries()) {
      let waterfall;
      const isFound = async () => {
        waterfall = await rig.collector.waterfall(ids[index], records);
        return Math.abs(waterfall.ms[segment] - ms) < MARGIN_MS;
      };
      await until(segment, isFound, 20_000).catch(() => assert.fail(`${segment}: ${JSON.stringify(waterfall)}`));
      context.diagnostic(JSON.stringify(waterfall.ms));
      assert.equal(waterfall.dominant, segment);
      assert.equal(waterfall.records.at(-1).model, "scripted");
      calls.push(waterfall.records.at(-1));
    }
    assert.ok(!run("export", "--db", rig.collector.db).stdout.includes(SECRET));
    assert.match(await (await fetch(`${rig.collector.url}/metrics`)).text(), /reason="unreadable"} 0$/m);
    return calls;
  }

  const assertHasFirstChunk = ({ first_chunk_ms }) =>
    assert.ok(Math.abs(first_chunk_ms - MODEL_MS) < 150, `${first_chunk_ms}`);

  for (const version of [7, 6]) {
    test(`AI SDK ${version}`, async (context) => {
      await open(await startAiSdk(context, rig.collector, await startModel(context), version));
      const [call] = await assertFound(context, [RETRIEVAL, SLOW_MODEL, EARLY_ROLE, TOOL, RETRY]);
      assertHasFirstChunk(call);
    });
  }

  for (const instrumentation of [OPENLLMETRY, OPENINFERENCE]) {
    test(`FastAPI with ${instrumentation}, over gRPC`, async (context) => {
      await open(await startFastApi(context, rig.collector, await startModel(context), instrumentation));
      const [call] = await assertFound(context, [RETRIEVAL, SLOW_MODEL, EARLY_ROLE]);
      assertHasFirstChunk(call);
    });
  }

  test("FastAPI with Langfuse's SDK", async (context) => {
    const model = await startModel(context);
    const env = {
      WITH_LANGFUSE: "1",
      LANGFUSE_PUBLIC_KEY: "none",
      LANGFUSE_SECRET_KEY: "none",
      LANGFUSE_BASE_URL: model,
    };
    await open(await startFastApi(context, rig.collector, model, "langfuse==5.3.0", env));
    const [call] = await assertFound(context, [RETRIEVAL, SLOW_MODEL]);
    assertHasFirstChunk(call);
  });

  test("the LiteLLM proxy, behind FastAPI and by itself", async (context) => {
    const gateway = await startLiteLlm(context, rig.collector, await startModel(context));
    await open(await startFastApi(context, rig.collector, gateway, OPENLLMETRY));
    await assertFound(context, [RETRIEVAL, SLOW_MODEL], { records: 3 });

    rig.site.route("/api/chat", (request, response) => {
      request.headers.authorization = `Bearer ${KEY}`;
      proxy(gateway)(request, response, "v1/chat/completions");
    });
    const wrap = (content) =>
      JSON.stringify({ model: "scripted", stream: true, messages: [{ role: "user", content }] });
    await assertFound(context, [SLOW_MODEL], { wrap });
  });

  test("over many requests, diagnose names the cause and a step that fits", async (context) => {
    await open(await startAiSdk(context, rig.collector, await startModel(context)));
    await turn({});
    const faults = [
      [RETRIEVAL, /Shorten that work/],
      [RETRY, /rate limit/],
      [SLOW_MODEL, /another model or region/],
    ];
    for (const [[plan, segment]] of faults) {
      await rig.run((variant) => firstink.label({ variant }), segment);
      for (let index = 0; index < 24; index++) await turn(index % 4 ? {} : plan);
    }
    const last = await turn({});
    await until("the last spans", async () => (await rig.collector.waterfall(last.id, 2)).ms.backend >= 0, 20_000);
    for (const [[, segment], advice] of faults) {
      const flags = [
        "--db",
        rig.collector.db,
        "--where",
        `variant=${segment}`,
        "--budget-ms",
        "800",
        "--format",
        "json",
      ];
      const diagnosis = JSON.parse(run("diagnose", ...flags).stdout);
      context.diagnostic(`${diagnosis.conclusion} ${diagnosis.next_steps.join(" ")}`);
      assert.equal(diagnosis.dominant, segment);
      assert.match(diagnosis.next_steps.join(" "), advice);
    }
  });

  test("Rotel reads a forwarded turn as the parent of the back end's server span", async (context) => {
    const rotel = await startRotel(context, "traces");
    const collector = await startFirstink(
      "serve",
      settings(blockWith("[traces]\notlp").replace("http://127.0.0.1:4318", rotel.url)),
    );
    context.after(collector.stop);
    await open(await startAiSdk(context, rotel, await startModel(context)), collector);
    const record = await turn({});
    const spanNamed = (name, kind) => {
      const inTrace = rotel
        .log()
        .split("Span #")
        .filter((text) => text.includes(record.trace_id));
      const text = inTrace.find((text) => new RegExp(`Name *: ${name}\\n.*${kind}`, "is").test(text));
      return text && { id: /^ *ID *: (\w+)/m.exec(text)[1], parent: /Parent ID *: *(\w*)/.exec(text)[1] };
    };
    const server = await until("the server's span", () => spanNamed("POST", "Kind *: \\w*Server"), 20_000).catch(() =>
      assert.fail(rotel.log()),
    );
    const own = await until("the turn", () => spanNamed("turn", "firstink.wait_ms"));
    assert.deepEqual([server.parent, spanNamed("waiting", "").parent, own.parent], [own.id, own.id, ""]);
  });
});
