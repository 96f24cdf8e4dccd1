// The probe against a real model on llama.cpp, which has two slots.

import assert from "node:assert/strict";
import { test } from "node:test";
import { withRealModel } from "../support/model.js";
import { experiment, probe } from "../support/provider.js";

const model = withRealModel();

const ask = async (context, flags) => {
  const { summary, out, stderr } = await experiment(model.url, flags);
  context.diagnostic(`${flags}\n${stderr}${(await probe("summarize", [out])).stdout}`);
  assert.ok(summary.cells.every(({ errors }) => errors === 0));
  return summary;
};

for (const api of ["chat", "responses", "anthropic"]) {
  test(`over ${api}, warm calls hit the cache and beat cold ones`, async (context) => {
    const size = api === "chat" ? "400 1000 --cold-n 5 --warm-n 8" : "400 --cold-n 2 --warm-n 3";
    const { cells } = await ask(context, `--api ${api} --experiments cold_warm --sizes ${size} --max-tokens 16`);
    for (const { phase, hit_rate, cold_warm_ratio, input_tokens, target_tokens } of cells) {
      if (phase === "warm") assert.ok(hit_rate > 0.8 && cold_warm_ratio > 1.5);
      else assert.ok(hit_rate < 0.1 && Math.abs(input_tokens / target_tokens - 1) < 0.1);
    }
  });
}

test("the default requests are accepted, and their limit holds", async () => {
  const flags = '--experiments decode --decode-n 1 --warm-up 0 --extra-body {"ignore_eos":true}';
  const { rows, stderr } = await experiment(model.url, flags);
  assert.deepEqual([rows[0].outcome, rows[0].output_tokens], ["completed", 256], stderr);
});

test("a timestamp drops the hit rate, and a stable prefix keeps it", async (context) => {
  const flags = "--experiments cache_break --break-size 500 --break-variants stable timestamp --cache-break-n 6";
  const [stable, timestamp] = (await ask(context, `${flags} --max-tokens 16`)).cells;
  assert.ok(stable.hit_rate > 0.8 && timestamp.hit_rate < 0.2);
});

test("the ladder shows queueing once the slots are full", async (context) => {
  const flags = '--experiments concurrency --concurrency 1 2 4 8 --max-tokens 16 --extra-body {"ignore_eos":true}';
  assert.match((await ask(context, flags)).findings[0], /^Requests queue from concurrency 4:/);
});
