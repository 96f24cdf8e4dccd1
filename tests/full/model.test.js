// SmolLM2 on llama.cpp, measured in Chromium.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ENTER } from "../support/browser.js";
import { copyExample, startVite } from "../support/examples.js";
import { startFirstink } from "../support/firstink.js";
import { withRealModel } from "../support/model.js";
import { sleep, until } from "../support/processes.js";
import { assertFields, assertRising, inBrowsers } from "../support/rig.js";
import { proxy, reply } from "../support/site.js";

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
      await rig.browser.goto(`${demo.url}/#/chat`);
      await until("the app", () => rig.run(() => !!document.querySelector(".send")));
      await rig.browser.type(".composer input", `In one word, what is the capital of France?${ENTER}`);
      const record = await until("the answer", () => demo.stored()[0], 240_000);
      context.diagnostic(describe(record));
      assertFields(record, { model: "smollm2-135m", outcome: "completed", input_tokens: [10, 100], shift_px: [0, 1] });
      assertRising(record, "prefill_ms", ...MARKS);
      assert.ok(await rig.run(() => document.querySelector(".answer").textContent));
    });

    test("llama.cpp's own web UI needs only the script tag", async (context) => {
      const page = await (await fetch(model.url)).text();
      rig.site.route("/", (request, response, rest) =>
        (rest ? proxy(model.url) : reply(page.replace("<head>", `<head>${rig.tag('data-surface="llama.cpp"')}`)))(
          request,
          response,
          rest,
        ),
      );
      await rig.browser.goto(rig.site.url);
      await until(
        "the UI",
        () => rig.run(() => firstink.ready.then(() => !!document.querySelector("textarea:enabled"))),
        30_000,
      );
      await sleep(1000);
      // A prompt that is not cached, so that the UI has time for a frame before the answer.
      await rig.browser.type(
        "textarea",
        `${"I am planning a trip by train. ".repeat(15)}In one word, what is the capital of Italy?${ENTER}`,
      );
      await assertMeasured(context, "llama.cpp");
    });

    test("and so does the AI SDK's useChat", async (context) => {
      const vite = await startVite(copyExample("ai-sdk", rig.collector.url), { MODEL_URL: `${model.url}/v1` });
      context.after(vite.stop);
      await rig.browser.goto(vite.url);
      await until("the UI", () => rig.run(() => firstink.ready.then(() => !!document.querySelector("input"))), 30_000);
      await rig.browser.type("input", `In one word, what is the capital of France?${ENTER}`);
      await assertMeasured(context, "ai-sdk");
    });

    async function assertMeasured(context, name) {
      const record = await until(
        "the answer",
        () => rig.collector.stored().find(({ surface }) => surface === name),
        120_000,
      );
      context.diagnostic(
        `${describe(record)}, lead_ms ${record.lead_ms}, first_feedback_ms ${record.first_feedback_ms}`,
      );
      assertFields(record, {
        outcome: "completed",
        lead_ms: [0, 5000],
        first_feedback_ms: [-5000, record.first_content_ms],
      });
      assertRising(record, ...MARKS, "last_paint_ms");
    }
  },
  { engines: ["chromium"] },
);
