// Sampling, consent, the hook, traceparent, DevTools, the overlay, debug mode and the kit's own limits.

import assert from "node:assert/strict";
import { test } from "node:test";
import { installPackage } from "../support/package.js";
import { until } from "../support/processes.js";
import { CHAT, OTHER, assertFields, inBrowsers } from "../support/rig.js";
import { DONE, content, folder, gate, inTurn, reply, sse, stream, words } from "../support/site.js";

const installed = installPackage();

inBrowsers("options", (rig) => {
  function open(options, { ready, head = "" } = {}) {
    rig.script(CHAT, [...words("A short answer."), DONE]);
    rig.site.route("/v1/beacon", reply("{}"));
    rig.site.route("/firstink/", folder(installed));
    head += `<script type="module">import { init } from "/firstink/dist/index.js"; window.firstink = init({ endpoint: "/", ...${options} });</script>`;
    return rig.open({ head, ready });
  }
  const ask = (url = CHAT) => rig.run((url) => chat.ask(url), url);
  const sent = () => rig.site.requests("/v1/beacon").flatMap(({ body }) => JSON.parse(body));

  test("attributes set labels and the sample rate, which each sampled record carries", async () => {
    await rig.open({
      attributes: `data-sample-rate="0.25" data-tenant="a&quot;b" data-reasoning-budget="512" data-tags='{"plan":"pro"}' data-other="x"`,
    });
    await rig.run(() => {
      let draws = 0;
      Math.random = () => (draws++ % 100) / 100;
      for (let n = 0; n < 100; n++) firstink.start().end();
    });
    const records = await rig.flushed();
    assert.equal(records.length, 25);
    assertFields(records[0], {
      sample_rate: 0.25,
      tenant: 'a"b',
      reasoning_budget: 512,
      tags: { plan: "pro" },
      other: undefined,
    });
  });

  test("without consent nothing is loaded or measured, and withdrawing it drops what is not sent", async () => {
    await open("{ consent: false }");
    await ask();
    assert.deepEqual(rig.site.requests("/firstink/dist/module.js"), []);
    await rig.run(() => (firstink.consent(true), firstink.ready));
    await ask();
    assert.equal((await rig.flushed()).length, 1);
    await ask();
    await rig.run(() => firstink.consent(false));
    await ask();
    await rig.run(() => firstink.consent(true));
    assert.equal((await rig.flushed()).length, 1);
    assert.equal(sent().length, 1);
  });

  test("stop() sends what has ended, leaves an open stream to the app, and no timer runs afterwards", async () => {
    const rest = gate();
    const counter = `<script>{ window.timers = new Set(); const [set, clear] = [setInterval, clearInterval];
      setInterval = (...args) => { const id = set(...args); timers.add(id); return id; };
      clearInterval = (id) => (timers.delete(id), clear(id)); }</script>`;
    await open("{}", { head: counter });
    assert.equal(await rig.run(() => window.timers.size), 0);
    rig.script(OTHER, [content("Half "), rest, content("whole"), DONE]);
    await ask();
    await rig.send((url) => chat.ask(url), OTHER);
    await until("the first half", () => rig.run(() => document.querySelector("#log").textContent.includes("Half")));
    await rig.run(() => firstink.stop());
    rest.open();
    assert.equal(await rig.run(() => chat.sending), "Half whole");
    await ask();
    await until("the beacon", () => sent().length === 2);
    assert.deepEqual(
      sent().map(({ outcome }) => outcome),
      ["completed", "abandoned"],
    );
    assert.deepEqual(await rig.run(() => [window.timers.size, fetch === window.nativeFetch]), [0, true]);
  });

  test("onRecord edits, replaces or drops a record, may call the kit, and may fail", async () => {
    await open(`{ onRecord(record) {
      firstink.label({ variant: "later" });
      if (record.route == "edit") record.tenant = "edited";
      if (record.route == "replace") return { id: record.id, route: "replaced" };
      if (record.route == "fail") throw new Error("the app's own");
      return record.route == "drop" ? null : 1;
    } }`);
    await rig.run(() =>
      ["edit", "replace", "drop", "fail"].forEach((route) => firstink.start({ labels: { route } }).end()),
    );
    assert.deepEqual(await rig.flushed(), sent());
    assert.deepEqual(
      sent().map(({ route, tenant }) => [route, tenant]),
      [
        ["edit", "edited"],
        ["replaced", undefined],
        ["fail", undefined],
      ],
    );
  });

  test("traceparent goes only to model requests, and its flag follows the sampling", async () => {
    rig.script(OTHER, [content("Hi"), DONE]);
    const flagsWith = async (options) => {
      await open(`{ traceparent: ["/v1/", "/backend/", "/custom/ask"], ${options} }`);
      await rig.run(
        async (chatUrl, otherUrl) => {
          await fetch("/v1/models");
          for (const url of ["/v1/analytics", "/custom/ask", chatUrl, otherUrl, otherUrl])
            await (await chat.post(url)).text();
        },
        CHAT,
        OTHER,
      );
      const last = ["/v1/models", "/v1/analytics", "/custom/ask", CHAT].map((path) => rig.site.requests(path).at(-1));
      return [...last, ...rig.site.requests(OTHER).slice(-2)]
        .map(({ headers }) => headers.traceparent?.slice(-2) ?? "-")
        .join(" ");
    };
    assert.equal(await flagsWith(""), "- - 01 01 - 01", "a route is learned from its first answer");
    assert.equal(await flagsWith("traceRate: 0"), "- - 00 00 - 00");
    assert.equal(await flagsWith("sampleRate: 0"), "- - 00 00 - -");
  });

  test("with no option, the trace comes from the response or from another SDK's header", async () => {
    await open("{}");
    const header = (digit, flags = "01") => `00-${digit.repeat(32)}-${digit.repeat(16)}-${flags}`;
    const responses = [
      { "server-timing": `db;dur=1, traceparent;desc="${header("a")}"` },
      { traceresponse: header("b", "00") },
      {},
    ];
    rig.site.route(CHAT, inTurn(...responses.map((headers) => stream([content("Hi"), DONE], { headers }))));
    await rig.run(
      async (url, traceparent) => {
        for (const headers of [{}, {}, [["Traceparent", traceparent]]])
          await (await chat.post(url, { headers })).text();
      },
      CHAT,
      header("c"),
    );
    assert.deepEqual(
      (await rig.records(3)).map(({ trace_id, parent_span_id }) => [trace_id[0], parent_span_id?.[0]]),
      [
        ["a", "a"],
        ["b", undefined],
        ["c", "c"],
      ],
    );
    assert.equal(rig.site.requests(CHAT)[0].headers.traceparent, undefined);
  });

  test("another SDK's header is found on an XMLHttpRequest too", async () => {
    rig.script(CHAT, [content("Hi"), DONE]);
    await rig.open();
    await rig.run((url) => {
      const request = new XMLHttpRequest();
      request.open("POST", url);
      request.setRequestHeader("traceparent", `00-${"d".repeat(32)}-${"e".repeat(16)}-01`);
      request.send("{}");
    }, CHAT);
    assertFields(await rig.record(), { trace_id: "d".repeat(32), parent_span_id: "e".repeat(16) });
  });

  test("traceparent goes to the URLs that are named, and the app's own wins; ignored URLs are left alone", async () => {
    await open(`{ traceparent: /completions/, ignore: "ignored" }`);
    rig.script(OTHER, [content("Hi"), DONE]);
    const own = `00-${"a".repeat(32)}-${"b".repeat(16)}-01`;
    await rig.run(
      async (url, other, traceparent) => {
        await (await fetch(new Request(url, { method: "POST", body: "kept", headers: { "x-app": "kept" } }))).text();
        await (await chat.post(url, { headers: { traceparent } })).text();
        await chat.ask(other);
        await chat.ask(`${url}?ignored`);
      },
      CHAT,
      OTHER,
      own,
    );
    const [added, kept, ignored] = rig.site.requests(CHAT);
    assert.match(added.headers.traceparent, /^00-[0-9a-f]{32}-[0-9a-f]{16}-01$/);
    assert.deepEqual([added.headers["x-app"], `${added.body}`, kept.headers.traceparent], ["kept", "kept", own]);
    assert.deepEqual(
      [ignored, rig.site.requests(OTHER)[0]].map(({ headers }) => headers.traceparent),
      [undefined, undefined],
    );
    assert.deepEqual(
      (await rig.records(3)).map(({ trace_id }) => trace_id),
      [added.headers.traceparent.slice(3, 35), "a".repeat(32), undefined],
    );
  });

  test("the last answer has marks for DevTools, and the overlay is loaded only on demand", async () => {
    await open("{}");
    await ask();
    await ask();
    const record = (await rig.flushed())[1];
    const entries = await rig.run(() => ["mark", "measure"].flatMap((type) => performance.getEntriesByType(type)));
    assert.equal(entries.filter(({ name }) => name === "firstink:first_paint").length, 1);
    assertFields(
      entries.find(({ name }) => name === "firstink:waiting"),
      { duration: [record.wait_ms - 1, record.wait_ms + 1] },
    );
    assert.deepEqual(rig.site.requests("/firstink/dist/overlay.js"), []);

    const opener = `<script>{ const attach = Element.prototype.attachShadow;
      Element.prototype.attachShadow = function (init) { return (window.overlay = attach.call(this, init)); }; }</script>`;
    await open("{ overlay: true }", { head: opener });
    await ask();
    await rig.record();
    assert.match(
      await rig.run(() => window.overlay.host.isConnected && window.overlay.textContent),
      /\d ms waited.*First token/,
    );
    await rig.run(() => firstink.stop());
    await until("the overlay to go", () => rig.run(() => !window.overlay.host.isConnected));
  });

  test("debug mode says why a request made no record, without its query", async () => {
    await open("{ debug: true }", {
      head: "<script>window.said = []; console.info = (text) => said.push(text)</script>",
    });
    rig.script("/news", [sse({ unread: 1 })]);
    await rig.run(async (url) => {
      for (const path of ["/pages/chat.css?key=secret", "/news"]) await (await fetch(path)).text();
      await (await window.nativeFetch(url, { method: "POST" })).text();
    }, CHAT);
    const said = await until("three reasons", () => rig.run(() => window.said.length >= 3 && window.said.join("\n")));
    for (const reason of [
      /chat\.css: its content type/,
      /news: its body is in no dialect/,
      /completions: it did not pass through the tap/,
    ]) {
      assert.match(said, reason);
    }
    assert.doesNotMatch(said, /secret|firstink\.wasm|beacon/);
  });

  test("past the loader's queue, or with too many answers open, the kit gives up with a reason", async () => {
    await open("{ consent: false }");
    await rig.run((event) => {
      firstink.consent(true);
      const turn = firstink.start();
      for (let n = 0; n < 50_000; n++) turn.chunk(event);
      turn.end();
    }, content("Hi"));
    assertFields((await rig.flushed())[0], {
      first_content_ms: [0, 1000],
      outcome: undefined,
      "missing.outcome": "queue_full",
    });

    await rig.run(() => Array.from({ length: 129 }, () => firstink.start().content("Hi")));
    assertFields((await rig.records(2))[1], { "missing.outcome": "too_many_answers" });
    await rig.run(() => firstink.consent(false));
  });
});
