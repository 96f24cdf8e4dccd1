// `firstink demo`: the Leptos chat, measured by the Rust crate.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ENTER } from "../support/browser.js";
import { startFirstink } from "../support/firstink.js";
import { Lab } from "../support/lab.js";
import { until } from "../support/processes.js";
import { CHAT, assertFields, assertRising, inBrowsers } from "../support/rig.js";
import { DONE, content, gate, reply, sse, stream, words } from "../support/site.js";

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

  test("a server's record alone is not shown as a missing wait", async (context) => {
    const demo = await openDemo(context);
    await demo.post("/v1/records", [{ id: "early", model: "server-only", server_first_token_ms: 5 }]);
    await rig.run(() => performance.clearResourceTimings());
    const reports = () => performance.getEntriesByType("resource").filter(({ name }) => name.includes("v1/report"));
    await until("a fresh report", async () => (await rig.run(reports)).length >= 2);
    assert.doesNotMatch(await text(".stored"), /server-only/);
  });

  test("an upstream gets the key and the page does not; the timeline is live; text stays text", async (context) => {
    const start = gate();
    rig.script(CHAT, [start, ...words("<b>Bold</b> stays text."), DONE]);
    const demo = await openWithUpstream(context);
    await rig.browser.type(".composer input", `<i>Hello</i>${ENTER}`);
    await shown(".skeleton");
    await until("a live headline", async () => (await text(".headline span")).includes("still waiting"));
    start.open();

    assertFields(await demo.find(), { model: "tiny", outcome: "completed", lead_ms: [0, 500], shift_px: [0, 1] });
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
    await until("a headline of the hang", async () => /Now nothing has come for/.test(await text(".headline span")));
    await rig.browser.click(".stop");
    await demo.find(({ outcome }) => outcome === "aborted");
    await until("the upstream to be cut", () => rig.site.requests(CHAT)[0].wasCut);

    rig.site.route(CHAT, reply('{"error":{"message":"Bad key sk-secret"}}', { status: 401 }));
    await rig.browser.click(".send");
    assertFields(await demo.find(({ outcome }) => outcome === "error"), {
      status: 401,
      error_type: "upstream_refused_key",
    });
    assert.match(
      await text(".exchange:last-of-type .problem"),
      /^HTTP 401: the upstream refused the key.* It said: Bad key \(the key\)$/,
    );
  });

  test("a double click sends once, stops nothing and keeps the focus; a hang is remarked on", async (context) => {
    const start = gate();
    rig.script(CHAT, [start, ...words("Late, but whole."), DONE]);
    const demo = await openWithUpstream(context);
    const { x, y } = await rig.run(() => document.querySelector(".send").getBoundingClientRect());
    const click = [
      { type: "pointerDown", button: 0 },
      { type: "pointerUp", button: 0 },
    ];
    const move = { type: "pointerMove", x: Math.round(x + 20), y: Math.round(y + 10) };
    const actions = [move, ...click, { type: "pause", duration: 80 }, ...click];
    await rig.browser.command("POST", "/actions", { actions: [{ type: "pointer", id: "mouse", actions }] });
    assert.match(await shown(".silence"), /The model has sent nothing for \d+ s/);
    start.open();
    assertFields(await demo.find(), { outcome: "completed" });
    assert.equal(rig.site.requests(CHAT).length, 1);
    assert.equal(await rig.run(() => document.activeElement.textContent), "Send");
  });

  test("the conversation, the draft and the settings outlast another page and a reload", async (context) => {
    rig.script(CHAT, [...words("A kept answer."), DONE]);
    const demo = await openWithUpstream(context);
    await rig.browser.type(".composer input", `A kept question${ENTER}`);
    await demo.find();
    await rig.browser.type(".composer input", "A draft");
    await rig.browser.click("[value=Simulated]");
    await rig.browser.click("[value=Bursty]");
    const state = async () => {
      await shown(".answer");
      return rig.run(() => [
        ...[...document.querySelectorAll(".prompt, .answer, .headline, [aria-pressed=true]")].map(
          (it) => it.textContent,
        ),
        document.querySelector(".composer input").value,
      ]);
    };
    const before = await state();
    await rig.browser.click(".measurement a");
    await shown(".stage");
    await rig.browser.click("nav [href='#/chat']");
    assert.deepEqual(await state(), before);
    await rig.browser.command("POST", "/refresh", {});
    assert.deepEqual(await state(), before);
  });

  test("each kind of failure is put in words, and counts in its model's row", async (context) => {
    const json = (body, status) => reply(JSON.stringify(body), { status, type: "application/json" });
    const failures = [
      [json({ error: { message: "Over quota" } }, 429), /^HTTP 429: Over quota$/],
      [json({ error: "No such model" }, 404), /^HTTP 404: No such model$/],
      [json({ message: "Too long" }, 400), /^HTTP 400: Too long$/],
      [json({ detail: [{ msg: "Field required" }] }, 422), /^HTTP 422: .*Field required/],
      [json([{ error: { message: "Wrong region" } }], 400), /^HTTP 400: Wrong region$/],
      [reply("Backend asleep", { status: 503, type: "text/plain" }), /^HTTP 503: Backend asleep$/],
      [reply("<html>Bad gateway</html>", { status: 502 }), /^HTTP 502: .* an HTML page/],
      [stream([content("Half"), sse({ error: { message: "Overloaded" } })]), /reported an error: Overloaded$/],
      [reply("<html>Sign in</html>"), /^HTTP 200: .* an HTML page/],
      [stream([content(""), DONE]), /^The model's answer was empty.$/],
    ];
    const demo = await openWithUpstream(context);
    for (const [index, [handler, words]] of failures.entries()) {
      rig.site.route(CHAT, handler);
      await rig.browser.type(".composer input", `Question ${index}${ENTER}`);
      await shown(`.exchange:nth-of-type(${index + 1}) .problem`);
      assert.match(await text(".exchange:last-of-type .problem"), words);
    }
    await until("the errors", () => demo.stored().filter(({ outcome }) => outcome === "error").length >= 8);
    assert.deepEqual([...new Set(demo.stored().map(({ model }) => model))], ["tiny"]);
  });
});
