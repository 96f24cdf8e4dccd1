// What the core's own tests hold, once more through a real network stack: first tokens, framing,
// buffering and limits.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startNginx } from "../support/nginx.js";
import { CHAT, OTHER, assertFields, inEachEngine } from "../support/rig.js";
import { DONE, content, delta, reasoning, reply, sse, words } from "../support/site.js";

/** 100 events of 200 bytes. */
const STEADY = Array.from({ length: 100 }, () => [content("x".repeat(200 - content("").length)), 12]).flat();

inEachEngine("streams", (rig) => {
  async function measure(url, options) {
    await rig.open(options);
    const length = await rig.run(async (url) => (await (await chat.post(url)).arrayBuffer()).byteLength, url);
    return { ...(await rig.flushed())[0], length };
  }

  test("a role and white space are no token; reasoning is; hidden reasoning gives no absurd rate", async () => {
    const usage = sse({
      choices: [],
      usage: { completion_tokens: 5003, completion_tokens_details: { reasoning_tokens: 5000 } },
    });
    rig.script(CHAT, [
      delta({ role: "assistant" }),
      200,
      content("\n"),
      200,
      reasoning("Hmm"),
      200,
      ...words("a b c", 100),
      usage,
      DONE,
    ]);
    const record = await measure(CHAT);
    assertFields(record, {
      first_token_ms: [record.first_chunk_ms + 300, record.first_content_ms - 100],
      first_reasoning_ms: record.first_token_ms,
      tokens_per_s: [4, 20],
    });
    assert.deepEqual(
      record.rhythm.map(([, thought, answered]) => [thought, answered]),
      [
        [3, 0],
        [0, 3],
        [0, 2],
        [0, 1],
      ],
    );
  });

  test("text before a lone </think> was reasoning, on the wire and on the screen", async () => {
    const answer = words("Here is the answer at last.");
    rig.script(CHAT, [...words("Let me think this over."), 400, content("</think>"), ...answer, DONE]);
    await rig.open();
    await rig.send();
    const [record] = await rig.flushed();
    assertFields(record, {
      reasoning_chars: 23,
      content_chars: 27,
      first_content_ms: [record.first_reasoning_ms + 300, 9000],
      first_paint_ms: [record.first_reasoning_paint_ms + 200, 9000],
    });
  });

  test("an acknowledgement on a model's path makes no record", async () => {
    rig.site.route(CHAT, reply('{"status":true,"task_id":"7"}', { type: "application/json" }));
    assert.deepEqual(await measure(CHAT), { length: 29 });
  });

  test("an error inside HTTP 200 is an error, and one chunk has no rate", async () => {
    rig.script(CHAT, [content("Hi") + sse({ usage: { completion_tokens: 50 }, error: { type: "overloaded" } }) + DONE]);
    assertFields(await measure(CHAT), {
      outcome: "error",
      status: 200,
      error_type: "overloaded",
      tokens_per_s: undefined,
    });
  });

  test("a wait of 150 seconds is reported as that", async () => {
    await rig.open();
    await rig.run(() => {
      const now = performance.now.bind(performance);
      const turn = firstink.start();
      // Both clocks move on, a second at a time, as they would for a person who waits.
      const wall = Date.now;
      for (let ms = 1000; ms <= 150_000; ms += 1000) {
        [performance.now, Date.now] = [() => now() + ms, () => wall() + ms];
        turn.chunk(": waiting\n\n");
      }
      turn.content("At last");
      turn.end();
    });
    assertFields((await rig.flushed())[0], { first_content_ms: [150_000, 151_000] });
  });

  test("odd framing, cut at every byte, and an event of several megabytes", async () => {
    const odd = Buffer.from(
      '\ufeff: ping\r\rdata:{"choices":[{"logprobs":{"content":"no"},\r\ndata: "delta":{"content":"é\\ud83d\\ude00"}}]}\r\n\r\ndata: not json\n\n',
    );
    const last = sse({ choices: [{ delta: { content: "!" }, finish_reason: "stop" }] }).trim();
    rig.script(OTHER, [...[...odd].flatMap((byte) => [Buffer.of(byte), 1]), delta({ image: "A".repeat(5e6) }), last]);
    assertFields(await measure(OTHER), { content_chars: 3, outcome: "completed" });
  });

  test("past a limit the kit gives up with a reason, and the app gets every byte", async () => {
    for (const [reason, event] of [
      ["event_too_large", delta({ image: "A".repeat(9e6) })],
      ["event_too_deep", `data: ${"[".repeat(200)}\n\n`],
    ]) {
      rig.script(CHAT, [content("Hi"), 20, event, DONE]);
      const length = (content("Hi") + event + DONE).length;
      assertFields(await measure(CHAT), {
        length,
        first_content_ms: [0, 1000],
        content_chars: undefined,
        "missing.content_chars": reason,
      });
    }
  });

  test("plain text and an app's own events need only an attribute", async () => {
    rig.script(OTHER, ["Plain ", 20, "text"], { headers: { "content-type": "text/plain" } });
    assertFields(await measure(OTHER, { attributes: `data-match="${OTHER}"` }), {
      dialect: "text",
      content_chars: 10,
      outcome: "completed",
    });

    rig.script(OTHER, [
      sse({ kind: "token", text: "Own" }),
      sse({ kind: "status", text: "no" }),
      sse({ kind: "done" }),
    ]);
    const attributes = `data-dialect='{"name": "acme", "content": "text if kind=token", "end": "kind=done"}'`;
    assertFields(await measure(OTHER, { attributes }), { dialect: "acme", content_chars: 3, outcome: "completed" });
  });

  test("real nginx sets buffered when it holds the stream back, and only then", async (context) => {
    const nginx = await startNginx(rig.site.url);
    context.after(nginx.stop);
    for (const [route, buffered] of Object.entries({ healthy: undefined, lumps: "lumps", held: "whole" })) {
      // A browser has 150 ms to hand over a thousand events.
      const steps = route === "held" ? words("word ".repeat(1000), 3) : STEADY;
      rig.script("/", [...steps, DONE]);
      assertFields(await measure(`${nginx.url}/${route}`), {
        outcome: "completed",
        events: steps.length / 2,
        buffered,
      });
    }
  });

  test("a short answer, a fast model and few large events are not buffered", async () => {
    const fast = Array.from({ length: 100 }, () => [content("a ") + content("b "), 1]).flat();
    for (const steps of [
      [300, words("Short and at once.", "").join("")],
      [300, ...fast],
      Array(4)
        .fill([150, content("x".repeat(5000))])
        .flat(),
    ]) {
      rig.script(CHAT, [...steps, DONE]);
      assertFields(await measure(CHAT), { outcome: "completed", buffered: undefined });
    }
  });
});
