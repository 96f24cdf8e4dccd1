// The dashboard's figures, its requests and its sources.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNoViolation } from "../support/axe.js";
import { ENTER, LEFT, RIGHT, SHIFT } from "../support/browser.js";
import { startFirstink } from "../support/firstink.js";
import { inLab } from "../support/lab.js";
import { until } from "../support/processes.js";
import { assertFields } from "../support/rig.js";

const HOSTILE = '<img src=x onerror="throw 1">&by=#';

/** 101 requests with waits from 1,000 to 2,000 ms, of which those from 1,500 on missed the cache. */
function traffic() {
  const requests = Array.from({ length: 101 }, (_, n) => {
    const [ms, shared] = [1000 + n * 10, { request_id: `r${n}`, time: Date.now() - n * 1000, outcome: "completed" }];
    const labels = { model: n % 2 ? HOSTILE : "plain", variant: n < 30 ? "a" : "b" };
    return [
      {
        ...shared,
        ...labels,
        id: `b${n}`,
        vantage: "browser",
        wait_ms: ms,
        first_paint_ms: ms,
        first_token_ms: ms - 20,
        first_content_ms: ms - 20,
        chunks: 1,
        rhythm: [[ms - 20, 0, 9, 1, 0]],
      },
      { ...shared, id: `e${n}`, vantage: "edge", hop: "front", first_token_ms: ms - 70 },
      {
        ...shared,
        id: `s${n}`,
        server_first_token_ms: ms - 100,
        queue_ms: ms - 400,
        prefill_ms: 300,
        input_tokens: 100,
        cached_tokens: n < 50 ? 90 : 0,
      },
    ];
  });
  const failed = ["error", "error", "abandoned"].map((outcome, n) => ({
    id: `f${n}`,
    vantage: "browser",
    model: "plain",
    outcome,
  }));
  return [...requests.flat(), ...failed];
}

inLab("the dashboard", (lab, { engine }) => {
  async function serve(context, command = "serve", env) {
    const collector = await startFirstink(command, [], { env });
    context.after(collector.stop);
    lab.url = collector.url;
    return collector;
  }

  test("with no data it shows the tag and what it has refused, and says when the first record arrives", async (context) => {
    const collector = await serve(context);
    await lab.goto("#/sources", ".welcome pre");
    await collector.post("/v1/beacon", [{ id: "refused" }], { origin: "https://app.example" });
    await lab.says(".refused", /Pages of https:\/\/app.example\s+1 batch.*Refused for their origin.*--origins/s);
    await lab.goto("", ".refused");
    assert.equal(await lab.text(".welcome pre"), `<script src="${collector.url}/firstink.js"></script>`);
    await collector.post("/v1/beacon", [{ id: "first", wait_ms: 250 }]);
    await lab.says(".first-record", /The first record has arrived/);
    await lab.says("[data-figure=p50]", /250 ms/);
  });

  test("its figures are the records', its filters live in the address, and labels stay text", async (context) => {
    await (await serve(context)).post("/v1/records", traffic());
    await lab.goto("#/dashboard", ".slowest");
    assert.deepEqual(await lab.texts(".summary strong"), ["1.50 s", "1.95 s", "1.0%", "1.9%", "104"]);
    assert.match(await lab.text(".conclusion"), /^Slow requests lose their time in queue/);
    await lab.goto("#/sources", ".joins");
    assert.match((await lab.rows(".joins"))[0], /^browser\|104\|97%\|.*\|3 with no request, response or trace id/);
    await lab.says(".senders", /Edges and servers\s+1/);

    await lab.goto("#/explore", ".caches");
    assert.deepEqual(await lab.texts(".summary strong"), ["1.50 s", "1.95 s", "1.99 s", "101", "2", "1"]);
    assert.deepEqual(
      (await lab.rows(".vantage-points")).map((row) => row.split("|").slice(0, 2).join(" ")),
      ["browser 1.48 s", "edge · front 1.43 s", "server 1.40 s"],
    );
    assert.match(
      await lab.text(".caches .verdict"),
      /^miss against hit: \+505 ms at the median \(95% interval \+\d+ ms to \+\d+ ms\)\.$/,
    );

    await lab.set("[name=by]", "model");
    await lab.shown(".groups");
    assert.deepEqual(
      (await lab.rows(".groups")).map((row) => row.split("|").toSpliced(1, 5).slice(0, 4).join(" ")),
      ["plain 1.9% 51 2", `${HOSTILE} 0.0% 50 0`],
    );
    await lab.browser.click(".groups tr:last-child a");
    await lab.says("[data-figure=n]", /50/);
    await lab.set("[name=point]", "server");
    await lab.says(".summary h2", /at the server/i);
    await lab.goto(await lab.hash(), ".groups");
    assert.deepEqual(
      [await lab.text(".chip"), await lab.text("[data-figure=p50] strong"), await lab.texts("main img")],
      [`model: ${HOSTILE}`, "1.40 s", []],
    );
    await lab.run(() => void (location.hash = "#/dashboard?metric=speed"));
    await lab.says(".notice", /"speed" is not a metric/);
    assert.deepEqual(await lab.texts(".summary"), []);
  });

  test("a slow request opens its waterfall, and a group's p95 replays in the lab", async (context) => {
    await (await serve(context)).post("/v1/records", traffic());
    await lab.goto("#/requests", ".request-list");
    await lab.browser.click(".request");
    await lab.shown(".waterfall .dominant");
    const segments = (await lab.rows(".segments-of-wait")).map((row) => row.replace(/\n.*\|/, " "));
    assert.deepEqual(
      [await lab.hash(), ...segments],
      ["#/requests?request=b100", "network 50 ms", "hop:front 30 ms", "queue 1.60 s", "prefill 300 ms", "render 20 ms"],
    );
    await lab.browser.click(".waterfall form > button");
    await until("the address", async () => (await lab.hash()) === "#/requests");
    await lab.browser.type("[name=request]", `unknown${ENTER}`);
    await lab.says(".waterfall .problem", /no record has this/);

    await lab.goto("#/explore", ".summary");
    await lab.browser.click(".summary [value=p95]");
    await lab.shown(".stage");
    assertFields((await lab.play("#pane-A .solo"))[0], { first_content_ms: [1925, 2100], content_chars: 9 });
  });

  test("the list of requests sorts, grows, and shows errors and give-ups", async (context) => {
    await (await serve(context)).post("/v1/records", traffic());
    await lab.goto("#/requests", ".request-list");
    await lab.browser.click("[aria-sort] a");
    await lab.says("tbody tr:first-child .request", /^1.00 s$/);
    assert.equal((await lab.rows(".request-list")).length, 25);
    await lab.browser.click(".more");
    await until("more rows", async () => (await lab.rows(".request-list")).length === 100);
    await lab.browser.click("[value=Errors]");
    await lab.says(".request-list", /^2 requests.*Error.*Error/is);
    await lab.browser.click("[value='Gave up']");
    await lab.says(".request-list", /^1 request\s.*Gave up/is);
  });

  test("a fixed link has the period that is on screen", async (context) => {
    const collector = await serve(context);
    await collector.post("/v1/records", traffic());
    await lab.goto("#/explore?since=1h&where=variant%3Da", ".summary");
    const link = new URL(await lab.copied(".toolbar .copy button"));
    const { since, until } = Object.fromEntries(new URLSearchParams(link.hash.split("?")[1]));
    assert.equal(Date.parse(until) - Date.parse(since), 3_600_000);
    await collector.post("/v1/beacon", [{ id: "later", variant: "a", wait_ms: 1 }]);
    await lab.says("[data-figure=n] strong", /^31$/);
    await lab.goto(link.hash, ".summary");
    assert.equal(await lab.text("[data-figure=n] strong"), "30");
  });

  test("a hung collector does not look live, and the page goes on once it recovers", async (context) => {
    const collector = await serve(context);
    await collector.post("/v1/beacon", [{ id: "a", wait_ms: 100 }]);
    await lab.goto("#/explore", ".summary");
    assert.match(await lab.text(".freshness"), /^Live\s+Updated \d\d:\d\d:\d\d UTC$/);
    collector.child.kill("SIGSTOP");
    try {
      await lab.says(".state", /^Waiting for the collector$/);
      await until("the time-out", async () => /not answered within 15 s/.test(await lab.text(".notice")), 30_000);
      assert.deepEqual([await lab.text(".state"), await lab.text("[data-figure=n] strong")], ["Not live", "1"]);
    } finally {
      collector.child.kill("SIGCONT");
    }
    await lab.says(".state", /^Live$/);
    await collector.post("/v1/beacon", [{ id: "b", wait_ms: 100 }]);
    await lab.says("[data-figure=n] strong", /^2$/);
  });

  test("new figures take neither the focus nor a selection that is under way", async (context) => {
    const collector = await serve(context);
    await collector.post("/v1/records", traffic());
    await lab.goto("#/explore", ".summary");
    const update = async (n) => {
      await collector.post("/v1/beacon", [{ id: `late${n}`, time: Date.now() - 50_000, wait_ms: 1500 }]);
      await lab.says("[data-figure=n] strong", new RegExp(`^${n}$`));
    };
    await lab.tabTo(".over-time .brush");
    const selection = () => lab.run(() => document.querySelector(".over-time .cursor").style.cssText);
    await lab.browser.press(LEFT.repeat(2), SHIFT);
    const ofThreeSteps = await selection();
    await lab.browser.press(RIGHT, SHIFT);
    await update(102);
    await lab.browser.press(LEFT, SHIFT);
    assert.equal(await selection(), ofThreeSteps);

    await lab.tabTo(".caches .value");
    await update(103);
    await lab.browser.press(ENTER);
    await lab.says(".chip", /^cache: hit$/);
  });

  test("it asks for a read token, and can be locked again", async (context) => {
    const collector = await serve(context, "serve", { FIRSTINK_READ_TOKEN: "read-0123456789abcdef" });
    await collector.post("/v1/records", traffic());
    await lab.goto("#/dashboard?by=model&request=b7", ".unlock");
    await lab.browser.type("[name=token]", `read-0123456789abcde${ENTER}`);
    await lab.says(".unlock .problem", /does not allow reading/);
    if (engine === "chromium") await assertNoViolation(lab, "locked");
    await lab.browser.type("[name=token]", `f${ENTER}`);
    await lab.says(".waterfall .headline", /1.07 s/);
    await lab.browser.click(".waterfall form > button");
    await lab.shown(".groups");
    await lab.browser.click(".lock");
    await lab.shown(".unlock");
    assert.doesNotMatch(await lab.run(() => document.body.innerHTML + JSON.stringify(sessionStorage)), /plain<|read-0/);
  });
});
