// The longest task while four panes play a 4,000-token answer, in Chromium.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inLab, pane } from "../tests/support/lab.js";

const PANES = [
  pane("flow"),
  pane("thinking", { reveal: "words" }),
  pane("outline", { reveal: "smoothed" }),
  pane("background"),
];

/** @type {[string, string, object][]} */
const RUNS = [
  ["prose, token by token", "Prose and a list", { tokens_per_s: 100 }],
  ["code and tables, in bursts", "Code and a table", { tokens_per_s: 400, burst_tokens: 20 }],
  ["CJK, all in one lump", "中文 · 日本語", { tokens_per_s: 2000, held_tokens: 30_000 }],
];

inLab(
  "four panes, 4,000 tokens",
  (lab) => {
    for (const [name, sample, scenario] of RUNS) {
      test(`${name}: no task over 50 ms`, async (context) => {
        await lab.open({ scenario: { answer_tokens: 4000, reasoning_tokens: 100, ...scenario }, panes: PANES });
        await lab.browser.click("[value=Text]");
        await lab.browser.click(`[value="${sample}"]`);
        await lab.run(async () => {
          await new Promise((resolve) => setTimeout(resolve, 500));
          const seen = Object.assign(window, {
            tasks: /** @type {number[]} */ ([]),
            frames_ms: /** @type {number[]} */ ([]),
          });
          new PerformanceObserver((list) => seen.tasks.push(...list.getEntries().map((task) => task.duration))).observe(
            { type: "longtask" },
          );
          const frame = (/** @type {number} */ at) => (seen.frames_ms.push(at), requestAnimationFrame(frame));
          requestAnimationFrame(frame);
        });
        const records = await lab.play();
        const [tasks, frames] = await lab.run(() => ["tasks", "frames_ms"].map((name) => Reflect.get(window, name)));
        const perSecond = (1000 * frames.length) / (frames.at(-1) - frames[0]);
        context.diagnostic(
          `${name}: ${tasks.length} tasks over 50 ms [${tasks}]; ${perSecond.toFixed(0)} frames a second; ${records[0].content_chars} characters`,
        );
        assert.deepEqual(tasks, []);
        for (const { variant, missing } of records) assert.equal(missing?.last_paint_ms, undefined, variant);
      });
    }
  },
  { engines: ["chromium"] },
);
