// From a click to a stored record.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CHAT, OTHER, assertFields, assertRising, inEachEngine } from "../support/rig.js";
import { DONE, content, delta, gate, proxy, reasoning, sse, words } from "../support/site.js";

inEachEngine("measuring an answer", (rig) => {
  function openWithModuleBehind(wasm) {
    rig.site.route("/ink/", async (request, response, rest) => {
      if (rest.endsWith(".wasm")) await wasm();
      proxy(rig.collector.url)(request, response, rest);
    });
    return rig.open({ head: '<script src="/ink/firstink.js"></script>', ready: false });
  }

  test("one script tag takes an answer from the click to the store", async () => {
    const usage = sse({ choices: [], usage: { prompt_tokens: 9, completion_tokens: 4 }, timings: { prompt_ms: 12.5 } });
    const steps = [
      200,
      delta({ role: "assistant" }),
      200,
      reasoning("Hmm"),
      200,
      content("Secret "),
      1300,
      content("words"),
      usage,
      DONE,
    ];
    rig.script(OTHER, steps, { headers: { "x-request-id": "r-1", "server-timing": "queue;dur=7" } });
    await rig.open({ attributes: 'data-surface="chat"', route: "/chats/12345?token=secret" });
    await rig.browser.type("#prompt", "A secret question");
    await rig.send(async (url) => (await chat.sleep(300), chat.ask(url)), `${OTHER}?key=secret`);

    const record = await rig.record();
    assertFields(record, {
      ...{ v: 1, vantage: "browser", outcome: "completed", status: 200, dialect: "openai-chat", model: "scripted" },
      ...{
        surface: "chat",
        route: OTHER,
        page: "/chats/:id",
        device: "desktop",
        request_id: "r-1",
        response_id: "chat-1",
      },
      ...{ input_tokens: 9, output_tokens: 4, prefill_ms: 12.5, queue_ms: 7, content_chars: 12, chunks: 3, stalls: 1 },
      browser: { chromium: "chrome", firefox: "firefox", webkit: "safari" }[rig.engine],
      time: [Date.now() - 20_000, Date.now()],
      lead_ms: [295, 1000],
      headers_ms: [0, record.first_chunk_ms - 100],
      first_token_ms: [record.first_chunk_ms + 100, record.first_content_ms - 100],
      gap_max_ms: [1150, 1600],
      reader_starved_ms: [850, 1300],
      wait_ms: [record.lead_ms + record.first_paint_ms - 0.2, record.lead_ms + record.first_paint_ms + 0.2],
    });
    assertRising(record, "first_content_ms", "first_paint_ms", "last_token_ms", "last_paint_ms");

    const { received, ...stored } = await rig.collector.find(({ id }) => id === record.id);
    assert.deepEqual(stored, record);
    assert.ok(received > record.time);
    assert.doesNotMatch(JSON.stringify(stored), /secret/i);
  });

  test("a placeholder is feedback and never the paint, even if the answer starts alike", async () => {
    rig.script(CHAT, [600, ...words("Typing speed is no measure of thought."), DONE]);
    await rig.open();
    await rig.send(async (url) => {
      const bubble = chat.add("<p>Typing.</p>");
      const dots = setInterval(
        () => (bubble.textContent = bubble.textContent == "Typing." ? "Typing…" : "Typing."),
        50,
      );
      const answer = await chat.ask(url, () => {});
      await chat.sleep(300);
      clearInterval(dots);
      bubble.textContent = answer;
    });
    const record = await rig.record();
    assertFields(record, {
      first_feedback_ms: [-100, 450],
      first_paint_ms: [record.total_ms + 290, record.total_ms + 700],
    });
  });

  test("a placeholder with no answer after it sets no paint", async () => {
    rig.script(CHAT, [400, content("Never shown"), DONE]);
    await rig.open();
    await rig.send((url) => (chat.add("<p>Typing…</p>"), chat.ask(url, () => {})));
    assertFields(await rig.record(), {
      first_feedback_ms: [-100, 300],
      first_paint_ms: undefined,
      wait_ms: undefined,
      "missing.first_paint_ms": "not_shown",
    });
  });

  test("a skeleton that comes before the request is feedback at a negative time", async () => {
    rig.script(CHAT, [200, ...words("Into the skeleton."), DONE]);
    await rig.open();
    await rig.send(async (url) => {
      const skeleton = chat.add('<p class="skeleton" data-firstink-skeleton></p>');
      await chat.sleep(500);
      await chat.ask(url, (answer) => Object.assign(skeleton, { className: "", textContent: answer }));
    });
    const record = await rig.record();
    assertFields(record, { first_feedback_ms: [-record.lead_ms, -200], shift_px: [0, 1] });
    assertRising(record, "first_content_ms", "first_paint_ms");
  });

  test("with the module two seconds late, the chat is not delayed and network times are right", async () => {
    const wasm = gate();
    rig.script(CHAT, [300, content("Early "), 400, content("words"), DONE]);
    await openWithModuleBehind(wasm);
    await rig.send();

    // The whole answer is on the page while the module is still held back.
    assert.equal(await rig.run(() => chat.sending), "Early words");
    const [first, last] = await rig.run(async () => (await chat.sleep(2000 - performance.now()), chat.arrivals));
    assert.deepEqual(await rig.run(() => records), []);
    wasm.open();

    const record = await rig.record();
    assertFields(record, {
      outcome: "completed",
      lead_ms: [0, 500],
      first_content_ms: [first - 100, first + 100],
      last_token_ms: [last - 100, last + 100],
      total_ms: [last - 100, last + 200],
      first_paint_ms: undefined,
      "missing.first_paint_ms": "late",
      "missing.first_feedback_ms": "late",
    });
    await rig.collector.find(({ id }) => id === record.id);
  });

  test("an answer that starts before the module and streams after it has its paint", async () => {
    const [wasm, text] = [gate(), gate()];
    rig.script(CHAT, [delta({ role: "assistant" }), text, ...words("In time after all."), DONE]);
    await openWithModuleBehind(wasm);
    await rig.send();
    wasm.open();
    await rig.run(() => firstink.ready);
    text.open();
    assertRising(await rig.record(), "first_chunk_ms", "first_content_ms", "first_paint_ms");
  });
});
