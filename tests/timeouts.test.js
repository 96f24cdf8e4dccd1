// The AI SDK's own time-outs, from a real `streamText`, through an edge to a budget.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { streamText } from "ai";
import { run, startEdge, startFirstink } from "./support/firstink.js";
import { until } from "./support/processes.js";
import { DONE, content, gate, sse, startSite, stream } from "./support/site.js";

const EACH = 30;
const FINISH = sse({ choices: [{ index: 0, delta: {}, finish_reason: "stop" }] });

for (const [when, steps, hasToken] of [
  ["before the first token", [gate()], false],
  ["after the first token", [content("Hello"), gate()], true],
]) {
  test(`time-outs ${when} are errors, and break a budget`, async (context) => {
    const [site, collector] = [await startSite(), await startFirstink()];
    context.after(site.close);
    context.after(collector.stop);
    site.route("/good/chat/completions", stream([content("Hello"), FINISH, DONE]));
    site.route("/stuck/chat/completions", stream(steps));
    site.route("/api/chat", ({ body }, response) => {
      const model = createOpenAICompatible({ name: "scripted", baseURL: `${site.url}/${body}` })("m");
      const timeout = `${body}` === "stuck" ? 2000 : undefined;
      streamText({ model, prompt: "Hi", timeout, onError() {} }).pipeUIMessageStreamToResponse(response);
    });
    const edge = await startEdge(context, site.url, collector);
    const askAll = async (body, total) => {
      const ask = async () => (await fetch(`${edge.url}/api/chat`, { method: "POST", body })).text();
      await Promise.all(Array.from({ length: EACH }, ask));
      await until("the records", () => collector.stored("edge").length === total);
      return run("check", "--db", collector.db, "--budget", "first_token_ms:p95<=60000", "--min-n", "20");
    };

    assert.equal((await askAll("good", EACH)).status, 0);
    const { status, stdout } = await askAll("stuck", 2 * EACH);
    const failed = collector.stored("edge").filter(({ outcome }) => outcome !== "completed");
    assert.deepEqual(
      failed.map((record) => [record.outcome, record.error_type, "first_token_ms" in record]),
      Array(EACH).fill(["error", "timeout", hasToken]),
    );
    assert.ok(status === 1 && stdout.includes("BROKEN"), stdout);
  });
}
