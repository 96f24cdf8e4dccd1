// Network times against the page's own reader, in milliseconds.

import assert from "node:assert/strict";
import { test } from "node:test";
import { median } from "../support/figures.js";
import { CHAT, inEachEngine } from "../support/rig.js";
import { DONE, content, delta } from "../support/site.js";

const ANSWERS = 40;

inEachEngine("first_content_ms", (rig) => {
  test("is within 3 ms of the page's own reader at the median", async (context) => {
    rig.script(CHAT, [30, delta({ role: "assistant" }), 90, content("Hello"), 30, content(" there"), DONE]);
    await rig.open();
    const errors = [];
    for (let answer = 0; answer < ANSWERS; answer++) {
      await rig.send();
      const record = (await rig.flushed()).at(-1);
      assert.ok(record.first_feedback_ms < record.first_content_ms && record.first_content_ms <= record.first_paint_ms);
      errors.push(Math.abs(record.first_content_ms - (await rig.run(() => chat.arrivals.splice(0)[0]))));
    }
    context.diagnostic(
      `${rig.engine}: median error ${median(errors).toFixed(1)} ms, worst ${Math.max(...errors).toFixed(1)} ms, n = ${ANSWERS}`,
    );
    assert.ok(median(errors) <= 3);
  });
});
