// A browser before vLLM with a real model, and before SGLang's own tracing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startSglang, startVllm } from "../support/model-servers.js";
import { until } from "../support/processes.js";
import { inBrowsers } from "../support/rig.js";
import { proxy } from "../support/site.js";
import { blockWith } from "../support/traced.js";

const TAG = blockWith("<script");

/** Runs in the page. */
async function ask(path, body) {
  const bubble = chat.add();
  const response = await chat.post(path, { body, headers: { "content-type": "application/json" } });
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    bubble.append(...[...text.matchAll(/"(?:text|content)":"(.*?)"/g)].map((it) => it[1]));
  }
}

inBrowsers("a model server's trace", (rig) => {
  /** Asks `url` from a new page, and returns the waterfall once it has `segment`. */
  async function waterfallOf(url, body, segment, { tag = TAG, before } = {}) {
    const { origin, pathname } = new URL(url);
    rig.site.route("/api/chat", (request, response) => proxy(origin)(request, response, pathname.slice(1)));
    await rig.open({ head: tag.replace("http://127.0.0.1:4747", rig.collector.url) });
    await before?.();
    await rig.send(ask, "/api/chat", JSON.stringify(body));
    const [{ id }] = await rig.flushed();
    let waterfall;
    const hasSegment = async () => (waterfall = await rig.collector.waterfall(id, 2)).ms[segment];
    await until(segment, hasSegment, 20_000).catch(() => assert.fail(JSON.stringify(waterfall)));
    return waterfall;
  }

  test("vLLM's queue and prefill", async (context) => {
    const vllm = await startVllm(context, rig.collector);
    const question = { stream: true, max_tokens: 12, temperature: 0 };
    const messages = [{ role: "user", content: "Why do tides turn?" }];
    const before = async () => {
      const body = JSON.stringify({ prompt: "Once", stream: true, max_tokens: 60, ignore_eos: true });
      const headers = { "content-type": "application/json" };
      const response = await fetch(`${vllm}/v1/completions`, { method: "POST", body, headers });
      response.text().catch(() => {});
    };
    const behindAnother = await waterfallOf(`${vllm}/v1/chat/completions`, { ...question, messages }, "queue", {
      before,
    });
    context.diagnostic(JSON.stringify(behindAnother.ms));
    assert.equal(behindAnother.dominant, "queue");

    // Without a trace id, a completion joins by the id in its stream.
    const tag = TAG.replace(/ data-traceparent="[^"]*"/, "");
    const prompt = "The tide turns twice a day. ".repeat(80);
    const alone = await waterfallOf(`${vllm}/v1/completions`, { ...question, prompt }, "prefill", { tag });
    context.diagnostic(JSON.stringify(alone.ms));
    assert.equal(alone.dominant, "prefill");
  });

  test("SGLang's queue and prefill", async (context) => {
    const sglang = await startSglang(context, rig.collector);
    const { ms } = await waterfallOf(`${sglang}/v1/chat/completions`, { queue: 1000, prefill: 400 }, "prefill");
    context.diagnostic(JSON.stringify(ms));
    assert.ok(Math.abs(ms.queue - 1000) < 100 && Math.abs(ms.prefill - 400) < 100, JSON.stringify(ms));
  });
});
