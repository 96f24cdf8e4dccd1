// Gradio, Streamlit, Chainlit and Open WebUI behind `firstink edge --inject`, with no options. The page's
// text is watched apart from the kit, and each record must agree with that.

import assert from "node:assert/strict";
import { test } from "node:test";
import { APPS, startApp } from "../support/apps.js";
import { ENTER } from "../support/browser.js";
import { startEdge } from "../support/firstink.js";
import { sleep, until } from "../support/processes.js";
import { CHAT, assertFields, inBrowsers } from "../support/rig.js";
import { DONE, gate, reply, sse, stream, words } from "../support/site.js";

const MARGIN_MS = 120;
const STALL_MS = 1500;

/** The browser resolves no name, so that no page can call home. */
const LOOPBACK_ONLY = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];

const json = (body) => reply(JSON.stringify(body), { type: "application/json" });

const chunk = (delta, finish_reason = null) =>
  sse({ id: "c", object: "chat.completion.chunk", model: "scripted", choices: [{ index: 0, delta, finish_reason }] });

function answer(firstWord) {
  const say = (text) => words(text, 30, (content) => chunk({ content }));
  const start = say(`${firstWord} harbours keep **ships** safe from storms and `);
  const rest = say("swell.\n\n- A wall breaks the waves\n- A light shows the way to the quay");
  return [chunk({ role: "assistant" }), 800, ...start, STALL_MS, ...rest, chunk({}, "stop"), DONE];
}

/** Runs in the page. Resolves with the time from the next Enter to the frame that shows a word. */
function watchFor(word) {
  let askedAt;
  addEventListener("keydown", (event) => event.key == "Enter" && (askedAt = event.timeStamp), true);
  window.trueWait = new Promise(function look(resolve) {
    if (document.body.innerText.includes(word)) setTimeout(() => resolve(performance.now() - askedAt));
    else requestAnimationFrame(() => look(resolve));
  });
}

inBrowsers(
  "an app that nobody changed",
  (rig) => {
    for (const [name, app] of Object.entries(APPS)) {
      test(`${name}: two answers, and a person who leaves`, async (context) => {
        let steps;
        const title = json({
          choices: [{ index: 0, message: { role: "assistant", content: '{"title":"Harbours"}' } }],
        });
        rig.site.route("/v1/models", json({ data: [{ id: "scripted", object: "model" }] }));
        rig.site.route(CHAT, (request, response) =>
          (JSON.parse(request.body).stream ? stream(steps) : title)(request, response),
        );
        const upstream = await startApp(context, app, rig.site.url);
        const edge = await startEdge(context, upstream, rig.collector, ["--inject"]);
        const before = rig.collector.stored().map(({ id }) => id);
        const stored = () => rig.collector.stored().filter(({ id }) => !before.includes(id));

        async function open() {
          await rig.browser.goto(edge.url);
          await until("the text box", () => rig.run((input) => !!document.querySelector(input), app.input), 60_000);
          await sleep(3000);
        }
        await open();
        const press = (label) =>
          [...document.querySelectorAll("button")].find((it) => it.innerText.includes(label)).click() ?? true;
        if (app.welcome) await until("the welcome", () => rig.run(press, app.welcome), 60_000);
        await sleep(1000);
        async function ask(question) {
          await rig.browser.click(app.input);
          await rig.browser.press(question);
          await sleep(400);
          await rig.browser.press(ENTER);
        }

        for (const [index, word] of ["Quartz", "Walnut"].entries()) {
          steps = answer(word);
          await rig.run(watchFor, word);
          await ask("What are harbours for?");
          const wait = await rig.run(() => window.trueWait);
          const record = await until("the record", () => stored()[index], 30_000);
          context.diagnostic(`${name}: waited ${record.wait_ms} ms, truly ${wait.toFixed(0)}, by ${record.found_by}`);
          assertFields(record, { outcome: "completed", wait_ms: [wait - MARGIN_MS, wait + MARGIN_MS] });
          // An app may load its modules during its first answer, and so pass the start of that on late.
          if (index) assertFields(record, { paint_gap_max_ms: [STALL_MS - MARGIN_MS, STALL_MS + 30 + MARGIN_MS] });
        }

        const held = gate();
        steps = [chunk({ role: "assistant" }), held];
        await ask("And lighthouses?");
        await sleep(2000);
        await rig.browser.goto("about:blank");
        const left = await until("the record of leaving", () => stored()[2]);
        assertFields(left, { outcome: "abandoned", total_ms: [1500, 4000], first_content_ms: undefined });
        assert.equal(stored().length, 3);

        // Gradio answers one question at a time.
        held.open();
        await open();
        steps = [...answer("Yarrow").slice(0, 18), gate()];
        await ask("And breakwaters?");
        await until("the text", () => rig.run(() => /Yarrow.*storms/.test(document.body.innerText)));
        await rig.browser.goto("about:blank");
        const cut = await until("the record of leaving in mid-answer", () => stored()[3]);
        assertFields(cut, { outcome: "abandoned", first_content_ms: [700, 5000] });
      });
    }
  },
  { engines: ["chromium"], args: LOOPBACK_ONLY, width: 1200, height: 900 },
);
