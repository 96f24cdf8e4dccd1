// SmolLM2 on llama.cpp, measured in Chromium.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ENTER } from "../support/browser.js";
import { startFirstink } from "../support/firstink.js";
import { withRealModel } from "../support/model.js";
import { until } from "../support/processes.js";
import { assertFields, assertRising, inBrowsers } from "../support/rig.js";

const model = withRealModel();
const MARKS = ["first_chunk_ms", "first_token_ms", "first_content_ms", "first_paint_ms"];

const describe = (record) =>
  ["input_tokens", "output_tokens", "prefill_ms", ...MARKS].map((field) => `${field} ${record[field]}`).join(", ");

inBrowsers(
  "a real model",
  (rig) => {
    test("the stored record has the model's own counts and prefill time", async (context) => {
      await rig.open();
      await rig.send(async (url) => {
        const messages = [{ role: "user", content: "Name three colours of the rainbow." }];
        const body = JSON.stringify({
          messages,
          stream: true,
          max_tokens: 40,
          stream_options: { include_usage: true },
        });
        const [bubble, response] = [chat.add("<p>Typing…</p>"), await chat.post(url, { body })];
        const raw = response.clone().text();
        const answer = await chat.read(response, (answer) => (bubble.textContent = answer));
        return { answer, last: JSON.parse((await raw).split("data: ").at(-2)) };
      }, `${model.url}/v1/chat/completions`);

      const { answer, last } = await rig.run(() => chat.sending);
      const record = await rig.collector.find();
      context.diagnostic(describe(record));
      assertFields(record, {
        ...{ model: "smollm2-135m", outcome: "completed", response_id: last.id, content_chars: [...answer].length },
        input_tokens: last.usage.prompt_tokens,
        cached_tokens: last.usage.prompt_tokens_details.cached_tokens,
        output_tokens: last.usage.completion_tokens,
        prefill_ms: [last.timings.prompt_ms - 0.001, last.timings.prompt_ms + 0.001],
      });
      assertRising(record, "prefill_ms", ...MARKS);
    });

    test("the demo relays it with --upstream", async (context) => {
      const demo = await startFirstink("demo", ["--upstream", model.url]);
      context.after(demo.stop);
      await rig.browser.goto(demo.url);
      await until("the app", () => rig.run(() => !!document.querySelector(".send")));
      await rig.browser.type(".composer input", `In one word, what is the capital of France?${ENTER}`);
      const record = await until("the answer", () => demo.stored()[0], 240_000);
      context.diagnostic(describe(record));
      assertFields(record, { model: "smollm2-135m", outcome: "completed", input_tokens: [10, 100], shift_px: [0, 1] });
      assertRising(record, "prefill_ms", ...MARKS);
      assert.ok(await rig.run(() => document.querySelector(".answer").textContent));
    });
  },
  { engines: ["chromium"] },
);
