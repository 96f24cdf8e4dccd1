// `firstink demo`: the Leptos chat, measured by the Rust crate.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ENTER } from "../support/browser.js";
import { startFirstink } from "../support/firstink.js";
import { Lab } from "../support/lab.js";
import { until } from "../support/processes.js";
import { CHAT, assertFields, assertRising, inBrowsers } from "../support/rig.js";
import { DONE, content, gate, reply, words } from "../support/site.js";

inBrowsers("the demo", (rig) => {
  const shown = (selector) =>
    until(selector, () => rig.run((selector) => document.querySelector(selector)?.outerHTML, selector));
  const text = (selector) => rig.run((selector) => document.querySelector(selector).textContent, selector);

  async function openDemo(context, ...args) {
    const demo = await startFirstink("demo", args, { env: { MODEL_ACCESS_KEY: "sk-secret" } });
    context.after(demo.stop);
    await new Lab(rig.browser, demo.url).goto("#/chat", ".send");
    return demo;
  }

  function openWithUpstream(context) {
    rig.site.route("/v1/models", reply('{"data":[{"id":"tiny"}]}', { type: "application/json" }));
    return openDemo(context, "--upstream", `${rig.site.url}/v1`);
  }

  test("one click streams a simulated answer with the timing that was set", async (context) => {
    const demo = await openDemo(context);
    await rig.run(() => {
      for (const [name, value] of Object.entries({ ttft_ms: 600, reasoning_tokens: 50, tokens_per_s: 100 })) {
        Object.assign(document.querySelector(`[name=${name}]`), { value }).dispatchEvent(
          new Event("change", { bubbles: true }),
        );
      }
    });
    await rig.browser.click(".send");

    const record = await demo.find();
    assertFields(record, {
      ...{
        model: "simulated",
        surface: "demo",
        outcome: "completed",
        stalls: 1,
        reasoning_tokens: 50,
      },
      ...{
        first_token_ms: [595, 900],
        first_content_ms: [1095, 1400],
        gap_max_ms: [2300, 2800],
        first_feedback_ms: [-100, 450],
      },
    });
    assertRising(record, "first_reasoning_ms", "first_reasoning_paint_ms", "first_content_ms", "first_paint_ms");
    assert.equal(await text(".badge"), "Simulated");
    assert.equal(await text(".headline strong"), `${(record.wait_ms / 1000).toFixed(2)} s`);
    const phases = await rig.run(() => [...document.querySelectorAll(".person i")].map((phase) => phase.className));
    assert.deepEqual(phases, ["waiting", "thinking", "reading", "starved"]);
    assert.match(await shown(".stored tbody"), /simulated/);
  });

  test("an upstream gets the key and the page does not; the timeline is live; text stays text", async (context) => {
    const start = gate();
    rig.script(CHAT, [start, ...words("<b>Bold</b> stays text."), DONE]);
    const demo = await openWithUpstream(context);
    await rig.browser.type(".composer input", `<i>Hello</i>${ENTER}`);
    await shown(".skeleton");
    await until("a live headline", async () => (await text(".headline span")).includes("still waiting"));
    start.open();

    assertFields(await demo.find(), { model: "scripted", outcome: "completed", lead_ms: [0, 500], shift_px: [0, 1] });
    assert.deepEqual([await text(".prompt"), await text(".answer")], ["<i>Hello</i>", "<b>Bold</b> stays text."]);
    const [request] = rig.site.requests(CHAT);
    assert.equal(request.headers.authorization, "Bearer sk-secret");
    assertFields(JSON.parse(request.body), {
      model: "tiny",
      stream: true,
      messages: [{ role: "user", content: "<i>Hello</i>" }],
    });
    const sources = await (await fetch(`${demo.url}/demo/sources`)).text();
    assert.doesNotMatch(demo.output() + sources + (await shown("html")), /sk-secret/);
  });

  test("Stop closes the upstream's connection, and a refused key is not quoted", async (context) => {
    rig.script(CHAT, [content("Never ending"), gate()]);
    const demo = await openWithUpstream(context);
    await rig.browser.click(".send");
    await shown(".answer");
    await rig.browser.click(".stop");
    await demo.find(({ outcome }) => outcome === "aborted");
    await until("the upstream to be cut", () => rig.site.requests(CHAT)[0].wasCut);

    rig.site.route(CHAT, reply('{"error":{"message":"Bad key sk-secret"}}', { status: 401 }));
    await rig.browser.click(".send");
    assertFields(await demo.find(({ outcome }) => outcome === "error"), {
      status: 401,
      error_type: "upstream_refused_key",
    });
    assert.match(await text(".exchange:last-of-type .problem"), /^HTTP 401: the upstream refused the key/);
  });
});
