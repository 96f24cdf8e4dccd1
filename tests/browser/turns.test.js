// Ordinary things that chat apps and people do. The page notes how long the person truly waited, and
// the records must hold those waits and no others.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sleep, until } from "../support/processes.js";
import { CHAT, assertFields, inBrowsers } from "../support/rig.js";
import { DONE, content, delta, gate, inTurn, reply, stream, words } from "../support/site.js";

const ANSWER = [500, ...words("Tides turn twice a day in this harbour."), DONE];
const TITLE = [100, ...words("Harbour tides explained"), DONE];
const TOOL_CALL = [200, delta({ tool_calls: [{ function: { name: "search" } }] }), DONE];

const BODY = `<nav id="side">Older</nav><p id="blank" style="height: 100px"></p><script>
  window.waits = [];
  addEventListener("submit", (event) => (window.askedAt = event.timeStamp), true);
  /** Shows the answer, and notes the wait when that is its first text. */
  window.show = (text) => {
    if (window.askedAt) waits.push(performance.now() - askedAt);
    if (window.askedAt) window.bubble = chat.add();
    window.askedAt = 0;
    bubble.textContent = text;
  };
  window.showTitle = (text) => (side.textContent = text);
</script>`;

inBrowsers("a turn", (rig) => {
  const open = (options) => rig.open({ body: BODY, ...options });
  const ask = (action = (url) => chat.ask(url, window.show), ...values) => rig.ask("A question", action, ...values);

  /** Returns the records, in the order of their requests. */
  async function assertTrueWaits(count) {
    const records = await rig.records(count);
    const waits = await rig.run(() => window.waits);
    const waited = records.filter((record) => "wait_ms" in record);
    assert.equal(waited.length, waits.length, JSON.stringify(records));
    waits.forEach((ms, index) => assertFields(waited[index], { wait_ms: [ms - 100, ms + 200] }));
    return records;
  }

  test("is one record, found by its dialect, with the id of the visit", async () => {
    rig.script(CHAT, ANSWER);
    await open();
    await ask();
    await rig.record();
    await ask();
    const [first, second] = await assertTrueWaits(2);
    assertFields(second, { found_by: "dialect", visit_id: first.visit_id, phase: undefined });
    await open();
    await ask();
    assert.notEqual((await rig.record()).visit_id, first.visit_id);
  });

  test("a new question after a failure is no retry", async () => {
    rig.site.route(CHAT, inTurn(reply("{}", { status: 500 }), stream(ANSWER)));
    await open();
    const slowly = async (url) => (await chat.sleep(1300), chat.ask(url, window.show));
    await ask(slowly);
    await rig.record();
    await ask(slowly);
    assertFields((await assertTrueWaits(2))[1], { retries: 0 });
  });

  const TITLES = {
    before: [
      TITLE,
      ANSWER,
      (url) => [chat.ask(url, window.showTitle), chat.sleep(600).then(() => chat.ask(url, window.show))],
    ],
    during: [
      ANSWER,
      TITLE,
      (url) => [chat.ask(url, window.show), chat.sleep(150).then(() => chat.ask(url, window.showTitle))],
    ],
    after: [ANSWER, TITLE, (url) => [chat.ask(url, window.show).then(() => chat.ask(url, window.showTitle))]],
  };
  for (const [when, [first, second, app]] of Object.entries(TITLES)) {
    test(`a title ${when} the answer is background`, async () => {
      rig.site.route(CHAT, inTurn(stream(first), stream(second)));
      await open();
      await ask(app);
      const title = (await assertTrueWaits(2))[first === TITLE ? 0 : 1];
      assertFields(title, { phase: "background", lead_ms: undefined, wait_ms: undefined });
    });
  }

  test("survives a stray click during a tool call", async () => {
    rig.site.route(CHAT, inTurn(stream(TOOL_CALL), stream(ANSWER)));
    await open();
    await ask(async (url) => {
      await chat.ask(url, window.show);
      await new Promise((resolve) => (document.querySelector("#blank").onclick = resolve));
      await chat.sleep(300);
      await chat.ask(url, window.show);
    });
    await sleep(1200);
    await rig.browser.click("#blank");
    assertFields((await assertTrueWaits(2))[1], { step: 2 });
  });

  test("goes on with a second step at another address", async () => {
    rig.script(CHAT, TOOL_CALL);
    rig.script("/agent/next", ANSWER);
    await open();
    await ask(async (url) => {
      await chat.ask(url, window.show);
      await chat.sleep(1000);
      await chat.ask("/agent/next", window.show);
    });
    const [first, second] = await assertTrueWaits(2);
    assertFields(second, { step: 2, turn_id: first.turn_id });
  });

  test("survives an upload of six seconds before its request", async () => {
    rig.site.route("/upload", (_, response) => setTimeout(() => response.end(), 6000));
    rig.script(CHAT, ANSWER);
    await open();
    await ask(async (url) => (await chat.post("/upload"), chat.ask(url, window.show)));
    await assertTrueWaits(1);
  });

  test("JSON that is drawn as cards is seen, with short values too", async () => {
    const json = '{"items": [{"city": "Oslo", "price": "€95"}, {"city": "Rome", "price": "€120"}]}';
    rig.script(CHAT, [...words(json, 120), DONE]);
    await open();
    await ask((url) =>
      chat.ask(url, (json) => {
        const cards = [...json.matchAll(/"city": "(\w+)", "price": "([^"]+)"/g)];
        if (cards.length) window.show(cards.map(([, city, price]) => `${city} ${price}`).join(" "));
      }),
    );
    assertFields((await assertTrueWaits(1))[0], { paint_gap_max_ms: [300, 800], freeze_max_ms: undefined });
  });

  test("time in another conversation is no wait", async () => {
    const text = gate();
    rig.script(CHAT, [text, ...ANSWER]);
    await open();
    await ask(async (url) => {
      const log = document.querySelector("#log");
      const go = (path, text) => () => (history.pushState(0, "", path), log.replaceChildren(text));
      document.querySelector("#side").onclick = go("/other", "An older conversation.");
      document.querySelector("#blank").onclick = go("/app", await chat.ask(url, () => {}));
    });
    await rig.browser.click("#side");
    text.open();
    await rig.run(() => chat.sending);
    await rig.browser.click("#blank");
    assertFields((await assertTrueWaits(1))[0], { outcome: "completed", "missing.first_paint_ms": "elsewhere" });
  });

  test("time in another conversation is no freeze, also where the address stays", async () => {
    rig.script(CHAT, [100, ...words("Tides turn twice a day in this harbour, and have always done so.", 250), DONE]);
    await open();
    await ask((url) => {
      const log = document.querySelector("#log");
      let away;
      chat.echo();
      document.querySelector("#side").onclick = () => ((away = [...log.children]), log.replaceChildren("Older text."));
      document.querySelector("#blank").onclick = () => log.replaceChildren(...away);
      return chat.ask(url, window.show);
    });
    await until("the first text", () => rig.run(() => window.waits.length));
    await sleep(200);
    await rig.browser.click("#side");
    await sleep(1200);
    await rig.browser.click("#blank");
    assertFields((await assertTrueWaits(1))[0], { freeze_max_ms: undefined, "missing.freeze_max_ms": "elsewhere" });
  });

  test("a slow fade counts once the text can be read", async () => {
    rig.script(CHAT, ANSWER);
    await open();
    await ask((url) => {
      const bubble = chat.add();
      return chat.ask(url, (answer) => {
        if (!bubble.textContent) bubble.animate({ opacity: [0, 1] }, 6000);
        bubble.textContent = answer;
      });
    });
    const record = await rig.record();
    assertFields(record, { first_paint_ms: [record.first_content_ms + 1600, record.first_content_ms + 2300] });
  });

  test("AbortSignal.timeout is an error, and no person giving up", async () => {
    rig.script(CHAT, [gate()]);
    await open();
    await ask(async (url) => {
      const asking = chat.post(url, { signal: AbortSignal.timeout(400) });
      await asking.then(chat.read).catch(() => {});
    });
    assertFields(await rig.record(), { outcome: "error", error_type: "timeout" });
  });

  test("addresses that hold what the person typed are not stored", async () => {
    const url = `/api/users/jane-doe${CHAT}`;
    rig.script(url, ANSWER);
    await open({ route: "/search/is-my-rash-contagious/u/jane.doe" });
    await ask(undefined, url);
    const [record] = await assertTrueWaits(1);
    assertFields(record, { route: `/api/users/:id${CHAT}` });
    assert.doesNotMatch(JSON.stringify(record), /rash|jane/);
  });

  /** Each shows what came in, after a question was typed and sent. */
  const NO_CHAT = {
    "a search with its results": async () => {
      for (const line of await (await chat.post("/search")).json()) chat.add().textContent = line;
    },
    "prices that tick": () => chat.listen("/prices", (text) => document.querySelector("#log").replaceChildren(text)),
    "a log": () =>
      chat.listen("/log", (text) => document.querySelector("#log").append(text, document.createElement("br"))),
    notifications: () => chat.listen("/log", (text) => (chat.add("<div role=status></div>").textContent = text)),
  };
  for (const [name, app] of Object.entries(NO_CHAT)) {
    test(`no chat, no record: ${name}`, async () => {
      const events = (text) => Array.from({ length: 12 }, (_, n) => [`data: ${text(n)}\n\n`, 50]).flat();
      rig.site.route(
        "/search",
        reply('["Tide tables for March", "Harbour opening hours"]', { type: "application/json" }),
      );
      rig.script(
        "/prices",
        events((n) => `Copper futures stand at ${9980 + 7 * n}`),
      );
      rig.script(
        "/log",
        events((n) => `worker ${n} has picked up a job`),
      );
      await open();
      await ask(app);
      await rig.run(() => chat.sending.then(() => chat.sleep(200)));
      assert.match(await rig.run(() => document.querySelector("#log").textContent), /hours|10057|worker 11/);
      assert.deepEqual(await rig.flushed(), []);
    });
  }

  test("where consent is stated, only a clear yes measures", async () => {
    rig.script(CHAT, [content("Hi"), DONE]);
    const counts = {};
    for (const consent of ["no", "0", "False", "denied", "", "{{consent}}", "true", "Granted"]) {
      await open({ attributes: `data-consent="${consent}"` });
      await rig.run((url) => chat.ask(url), CHAT);
      counts[consent] = (await rig.flushed()).length;
    }
    assert.deepEqual(counts, { no: 0, 0: 0, False: 0, denied: 0, "": 0, "{{consent}}": 0, true: 1, Granted: 1 });
  });
});
