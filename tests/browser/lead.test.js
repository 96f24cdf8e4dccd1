// Which gesture a request belongs to, retries, and the steps of an agent's turn.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ENTER } from "../support/browser.js";
import { CHAT, OTHER, assertFields, inBrowsers } from "../support/rig.js";
import { DONE, content, delta, inTurn, reply, stream, words } from "../support/site.js";

const TOOL_CALL = [200, delta({ tool_calls: [{ function: { name: "search" } }] }), DONE];

inBrowsers("lead_ms", (rig) => {
  test("runs from Enter, and typing ahead does not reset it", async () => {
    rig.script(CHAT, [...words("An answer."), DONE]);
    await rig.open();
    await rig.run((url) => {
      addEventListener("keydown", (event) => event.key == "Enter" && (window.enteredAt = event.timeStamp));
      chat.onSend = () => new Promise((resolve) => (window.proceed = resolve)).then(() => chat.ask(url));
    }, CHAT);
    await rig.browser.type("#prompt", `First${ENTER}`);
    await rig.run(() => chat.sleep(400));
    await rig.browser.click("#prompt");
    await rig.browser.type("#prompt", "the next one");
    await rig.run(() => window.proceed());

    const [record] = await rig.flushed();
    const expected = await rig.run(() => chat.startedAt - window.enteredAt);
    assertFields(record, { lead_ms: [expected - 100, expected + 100] });
  });

  test("is not inherited by a background request, before the answer's own or after it", async () => {
    rig.script(CHAT, [100, ...words("The answer itself."), DONE]);
    rig.script(OTHER, [content("A title"), 900, DONE]);
    await rig.open();
    await rig.send(
      async (url, other) => {
        const before = chat.ask(other, () => {});
        await chat.sleep(200);
        await chat.ask(url);
        await Promise.all([before, chat.ask(other, () => {})]);
      },
      CHAT,
      OTHER,
    );
    const [before, answer, after] = await rig.records(3);
    assertFields(answer, { route: CHAT, lead_ms: [195, 700] });
    assert.deepEqual([before.lead_ms, after.lead_ms], [undefined, undefined]);
  });

  test("is not set by a click that a script makes", async () => {
    rig.script(CHAT, [content("Hi"), DONE]);
    await rig.open({ body: '<button id="fake" type="button"></button>' });
    await rig.run((url) => (document.querySelector("#fake").click(), chat.ask(url)), CHAT);
    const [record] = await rig.flushed();
    assertFields(record, { lead_ms: undefined, wait_ms: record.first_paint_ms });
  });

  test("is kept by a retry after a 429, which is a record of its own", async () => {
    const refuse = reply('{"error":{"type":"rate_limit_error"}}', { status: 429, type: "application/json" });
    rig.site.route(CHAT, inTurn(refuse, refuse, stream([...words("At last."), DONE])));
    await rig.open();
    await rig.send(async (url) => {
      const bubble = chat.add("<p>Typing…</p>");
      let response;
      while (!(response = await chat.post(url)).ok) await chat.sleep(400);
      await chat.read(response, (answer) => (bubble.textContent = answer));
    });
    const [first, second, last] = await rig.records(3);
    assertFields(first, {
      outcome: "error",
      status: 429,
      error_type: "rate_limit_error",
      retries: 0,
      lead_ms: [0, 300],
    });
    assertFields(second, { outcome: "error", retries: 1 });
    assertFields(last, {
      outcome: "completed",
      retries: 2,
      lead_ms: [795, 1500],
      wait_ms: [795, 1800],
      first_feedback_ms: [-1500, -600],
    });
  });

  test("runs through an agent's steps to the first visible answer", async () => {
    rig.site.route(OTHER, inTurn(stream(TOOL_CALL), stream(TOOL_CALL), stream([200, ...words("Found it."), DONE])));
    await rig.open();
    await rig.send(async (url) => {
      const bubble = chat.add();
      while (!(await chat.ask(url, (answer) => (bubble.textContent = answer)))) await chat.sleep(100);
    }, OTHER);
    const steps = await rig.records(3);
    assert.deepEqual(
      steps.map(({ turn_id, step }) => [turn_id, step]),
      [1, 2, 3].map((step) => [steps[0].turn_id, step]),
    );
    assertFields(steps[0], {
      first_tool_ms: steps[0].first_token_ms,
      first_content_ms: undefined,
      first_paint_ms: undefined,
      wait_ms: undefined,
    });
    assertFields(steps[2], { wait_ms: [795, 1600], retries: 0 });
  });

  test("a turn that the app names spans routes, and waits only once", async () => {
    rig.script(OTHER, [...words("Looking that up."), DONE]);
    rig.script(CHAT, [...words("Here it is."), DONE]);
    await rig.open();
    await rig.send(
      async (...urls) => {
        firstink.label({ turn_id: "t-1" });
        for (const url of urls) await chat.ask(url);
      },
      OTHER,
      CHAT,
    );
    const [first, second] = await rig.records(2);
    assertFields(first, { turn_id: "t-1", step: 1, wait_ms: [0, 600] });
    assertFields(second, {
      turn_id: "t-1",
      step: 2,
      first_paint_ms: [0, 600],
      wait_ms: undefined,
      "missing.wait_ms": "turn_answered",
    });
  });
});
