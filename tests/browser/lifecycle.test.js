// Hidden tabs, leaving, clocks, and a collector that is not well.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sleep, until } from "../support/processes.js";
import { CHAT, assertFields, assertRising, inEachEngine } from "../support/rig.js";
import { DONE, content, delta, gate, reply, startSite, stream, words } from "../support/site.js";

inEachEngine("the page's life and the beacon", (rig) => {
  const beacons = () => rig.site.requests("/v1/beacon");
  const sent = () => beacons().flatMap(({ body }) => JSON.parse(body));

  /** The site stands in for the collector, and answers with these statuses, then 200. */
  function openWithOwnCollector(...statuses) {
    rig.site.route("/v1/beacon", (request, response) =>
      reply("{}", { status: statuses.shift() ?? 200 })(request, response),
    );
    return rig.open({ attributes: 'data-endpoint="/"' });
  }

  const byHand = (count, tags = {}) =>
    rig.run(
      (count, tags) => {
        for (let n = 0; n < count; n++) {
          const turn = firstink.start({ labels: { tags } });
          turn.content("Hi");
          turn.end();
        }
        return firstink.flush();
      },
      count,
      tags,
    );

  test("a hidden tab has no paint, keeps its network times, and its final record replaces the stand-in", async () => {
    const text = gate();
    rig.script(CHAT, [delta({ role: "assistant" }), text, ...words("Said to nobody."), DONE], {
      headers: { "x-request-id": "hidden" },
    });
    await rig.open();
    await rig.send();
    await until("the request", () => rig.site.requests(CHAT).length);
    await sleep(200);
    const show = await rig.browser.hide();
    try {
      const standIn = await rig.collector.find(({ request_id }) => request_id === "hidden");
      assertFields(standIn, { outcome: "abandoned" });
      text.open();
      const record = await rig.collector.find(({ id, outcome }) => id === standIn.id && outcome === "completed");
      assertFields(record, { first_paint_ms: undefined, "missing.first_paint_ms": "hidden", content_chars: 15 });
      assertRising(record, "first_chunk_ms", "first_content_ms", "total_ms");
    } finally {
      await show();
    }
    assertFields(await rig.record(), { outcome: "completed" });
  });

  test("a person who leaves while waiting makes one abandoned record", async () => {
    rig.site.route(CHAT, () => {});
    rig.site.route("/elsewhere", reply("<p>Elsewhere"));
    await openWithOwnCollector();
    await rig.send((url) => void chat.ask(url).catch(() => {}));
    await sleep(500);
    await rig.browser.goto(`${rig.site.url}/elsewhere`);
    await until("the beacon", () => sent().length);
    await sleep(300);
    // The record goes out as the page begins to go, and again if the browser then cuts the request.
    assert.ok(sent().length <= 2);
    for (const record of sent()) {
      assertFields(record, {
        id: sent()[0].id,
        outcome: "abandoned",
        total_ms: [450, 5000],
        first_feedback_ms: [-100, 400],
        first_chunk_ms: undefined,
      });
    }
  });

  test("a second abandoned record replaces the first", async () => {
    rig.script(CHAT, [gate()]);
    await rig.open({ attributes: 'data-surface="twice"' });
    await rig.send((url) => void chat.ask(url).catch(() => {}));
    const show = await rig.browser.hide();
    const first = await rig.collector.find(({ surface }) => surface === "twice").finally(show);
    await sleep(1500);
    await rig.browser.goto("about:blank");
    await rig.collector.find(({ id, total_ms }) => id === first.id && total_ms > first.total_ms + 1000);
  });

  test("an error just before the tab is hidden stays an error", async () => {
    rig.site.route(CHAT, (_, response) => response.destroy());
    await rig.open({ attributes: 'data-surface="failed"' });
    await rig.send((url) => chat.ask(url).catch(() => {}));
    await rig.run(() => chat.sending);
    const show = await rig.browser.hide();
    const record = await rig.collector.find(({ surface }) => surface === "failed").finally(show);
    assertFields(record, { outcome: "error", error_type: "network" });
  });

  test("the page still goes into the back/forward cache, and the kit works after it", async () => {
    rig.script(CHAT, [...words("There and back."), DONE]);
    rig.site.route("/elsewhere", reply("<script>setTimeout(() => history.back(), 300)</script>"));
    const wasRestored = async () => {
      await rig.run(
        () =>
          void (
            addEventListener("pageshow", (event) => (window.persisted = event.persisted)),
            setTimeout(() => location.assign("/elsewhere"), 50)
          ),
      );
      await sleep(1200);
      return until("the page to be back", () => rig.run(() => window.chat && { persisted: !!window.persisted }));
    };
    await rig.open({ head: "", ready: false, route: "/bare" });
    const bare = await wasRestored();

    await openWithOwnCollector();
    // No click: after one from its driver, Firefox caches no page at all.
    await rig.run((url) => chat.ask(url), CHAT);
    await rig.flushed();
    assert.deepEqual(await wasRestored(), bare);
    assert.ok(bare.persisted || rig.engine === "webkit", "the browser under test has no back/forward cache");
    await rig.send();
    await rig.flushed();
    assert.equal(new Set(sent().map(({ id }) => id)).size, 2);
    assert.equal(sent().length, 2);
    assertRising(sent()[1], "first_content_ms", "first_paint_ms");
  });

  test("when the clock jumps, what was measured after it is marked and left out", async () => {
    rig.script(CHAT, [content("Before "), 600, content("after"), DONE]);
    await rig.open();
    await rig.send((url) => {
      const now = Date.now;
      setTimeout(() => (Date.now = () => now() + 3_600_000), 400);
      return chat.ask(url);
    });
    assertFields((await rig.flushed())[0], {
      first_content_ms: [0, 400],
      content_chars: 12,
      total_ms: undefined,
      "missing.total_ms": "clock",
      "missing.gap_max_ms": "clock",
    });
  });

  test("large batches are split, and nothing is lost", async () => {
    await openWithOwnCollector();
    await byHand(40, Object.fromEntries(Array.from({ length: 16 }, (_, n) => [n, "字".repeat(80)])));
    assert.equal(new Set(sent().map(({ id }) => id)).size, 40);
    assert.ok(beacons().length > 3 && beacons().every(({ body }) => body.length < 32_768));
    assert.equal(beacons()[0].headers.cookie, undefined);
  });

  test("after a 503 the beacon is tried again, later and later, until it is taken once", async () => {
    await openWithOwnCollector(503, 503);
    await byHand(1);
    await until("the third attempt", () => beacons().length === 3);
    const [first, second, third] = beacons().map(({ at }) => at);
    assert.ok(second - first >= 900 && third - second >= 1900, `${second - first}, ${third - second}`);
    await byHand(1);
    assert.deepEqual(
      beacons().map(({ body }) => JSON.parse(body).length),
      [1, 1, 1, 1],
    );
    assert.equal(new Set(sent().map(({ id }) => id)).size, 2);
  });

  test("a refusal is not tried again, and a blocked collector is not asked for every record", async () => {
    await openWithOwnCollector(400);
    await byHand(1);
    await byHand(1);
    assert.equal(sent().length, 2);

    const blocker = `<script>{ const real = fetch; window.attempts = 0;
      fetch = (url, init) => /beacon/.test(url) ? (attempts++, Promise.reject(new TypeError("blocked"))) : real(url, init); }</script>`;
    await rig.open({ head: blocker + rig.tag() });
    await rig.run(async () => {
      for (let n = 0; n < 20; n++) await chat.sleep(30, firstink.start().end());
    });
    await rig.records(20);
    assert.ok((await rig.run(() => window.attempts)) <= 3);
  });

  test("only the newest 200 records wait for a collector that is down", async () => {
    await openWithOwnCollector(503);
    await byHand(1);
    await byHand(250);
    await until("the records", () => sent().length >= 201);
    await sleep(200);
    assert.equal(sent().length, 1 + 200);
  });

  test("across origins, missing says why ids and timings are unknown, until they are exposed", async (context) => {
    const api = await startSite();
    context.after(api.close);
    const headers = { "access-control-allow-origin": "*", "x-request-id": "r-9", "server-timing": "ttft;dur=40" };
    const exposed = {
      ...headers,
      "access-control-expose-headers": "x-request-id, server-timing",
      "timing-allow-origin": "*",
    };
    api.route("/closed", stream([content("Hi"), DONE], { headers }));
    api.route("/open", stream([200, content("Hi"), DONE], { headers: exposed }));
    await rig.open();
    await rig.run(async (url) => (await chat.ask(`${url}/closed`), chat.ask(`${url}/open`)), api.url);
    const [closed, open] = await rig.records(2);
    assertFields(closed, {
      request_id: undefined,
      "missing.request_id": "cross_origin",
      "missing.server_first_token_ms": "cross_origin",
    });
    assertFields(open, {
      request_id: "r-9",
      server_first_token_ms: 40,
      headers_ms: [0, open.first_chunk_ms - 100],
      missing: undefined,
    });
  });
});
