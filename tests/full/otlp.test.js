// The OTLP export, read by a receiver that others wrote.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startFirstink } from "../support/firstink.js";
import { until } from "../support/processes.js";
import { startRotel } from "../support/rotel.js";
import { settings } from "../support/settings.js";

test("Rotel reads the histograms under the GenAI names", async (context) => {
  const { url, log } = await startRotel(context, "metrics");
  const collector = await startFirstink("serve", settings(`[metrics]\notlp = "${url}"\notlp_every = "1s"`));
  context.after(collector.stop);
  const sampled = { vantage: "browser", model: "m", first_chunk_ms: 250, total_ms: 1000, sample_rate: 0.25 };
  await collector.post("/v1/records", [
    ...Array.from({ length: 5 }, (_, n) => ({ id: `a${n}`, ...sampled })),
    { id: "b", model: "m", server_first_token_ms: 200, tokens_per_s: 50, total_ms: 900 },
  ]);
  await until("the export", () => log().includes("gen_ai.server.time_to_first_token"));
  for (const [name, count, sum] of [
    ["client.operation.duration", 20, 20],
    ["client.operation.time_to_first_chunk", 20, 5],
    ["server.request.duration", 1, 0.9],
    ["server.time_per_output_token", 1, 0.02],
  ]) {
    const part = log().split(`gen_ai.${name}`)[1].split("Metric #")[0];
    assert.match(part, new RegExp(`gen_ai.response.model.*Count: ${count}\\b.*Sum: ${sum}`, "s"));
  }
});
