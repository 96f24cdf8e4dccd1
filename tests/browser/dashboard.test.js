// The dashboard.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNoViolation } from "../support/axe.js";
import { ENTER } from "../support/browser.js";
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
  const rows = (card) =>
    lab.run(
      (card) =>
        [...document.querySelectorAll(`${card} tbody tr`)].map((row) =>
          [...row.cells]
            .map((cell) => cell.innerText.trim())
            .filter(Boolean)
            .join("|"),
        ),
      card,
    );
  const hash = () => lab.run(() => location.hash);

  test("with no data it shows the tag, and says when the first record arrives", async (context) => {
    const collector = await serve(context);
    await lab.goto("", ".welcome pre");
    assert.equal(await lab.text(".welcome pre"), `<script src="${collector.url}/firstink.js"></script>`);
    await collector.post("/v1/beacon", [{ id: "first", wait_ms: 250 }]);
    await lab.says(".first-record", /The first record has arrived/);
    await lab.says("[data-figure=p50]", /250 ms/);
  });

  test("its figures are the records', its filters live in the address, and labels stay text", async (context) => {
    await (await serve(context)).post("/v1/records", traffic());
    await lab.goto("#/dashboard", ".slowest");
    assert.deepEqual(await lab.texts(".summary strong"), ["1.50 s", "1.95 s", "1.99 s", "101", "2", "1"]);
    assert.deepEqual(
      (await rows(".layers")).map((row) => row.split("|").slice(0, 2).join(" ")),
      ["browser 1.48 s", "edge · front 1.43 s", "server 1.40 s"],
    );
    assert.match(
      await lab.text(".caches .verdict"),
      /^miss against hit: \+505 ms at the median \(95% interval \+\d+ ms to \+\d+ ms\)\.$/,
    );
    assert.match(await lab.text(".variants .verdict"), /^b against a: \+505 ms/);
    assert.match((await rows(".joins"))[0], /^browser\|104\|97%\|3 with no request, response or trace id/);
    assert.equal((await rows(".slowest")).length, 20);
    assert.match(await lab.text(".conclusion"), /^Slow requests lose their time in queue/);

    await lab.set("[name=by]", "model");
    await lab.shown(".groups");
    assert.deepEqual(
      (await rows(".groups")).map((row) => row.split("|").slice(0, 4).join(" ")),
      ["plain 51 2 1", `${HOSTILE} 50 0 0`],
    );
    await lab.browser.click(".groups tr:last-child a");
    await lab.says("[data-figure=n]", /50/);
    await lab.set("[name=point]", "server");
    await lab.says(".summary h2", /at the server/i);
    await lab.goto(await hash(), ".groups");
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
    await lab.goto("#/dashboard", ".slowest");
    await lab.browser.click(".slowest a");
    await lab.shown(".waterfall .dominant");
    const segments = (await rows(".waterfall .sideways:first-of-type")).map((row) => row.replace(/\n.*\|/, " "));
    assert.deepEqual(
      [await hash(), ...segments],
      [
        "#/dashboard?request=b100",
        "network 50 ms",
        "hop:front 30 ms",
        "queue 1.60 s",
        "prefill 300 ms",
        "render 20 ms",
      ],
    );
    await lab.browser.click(".waterfall form > button");
    await until("the address", async () => (await hash()) === "#/dashboard");
    await lab.browser.type(".filters [name=request]", `unknown${ENTER}`);
    await lab.says(".waterfall .problem", /no record has this/);

    await lab.goto("#/dashboard", ".slowest");
    await lab.browser.click(".summary [value=p95]");
    await lab.shown(".stage");
    assertFields((await lab.play("#pane-A .solo"))[0], { first_content_ms: [1925, 2100], content_chars: 9 });
  });

  if (engine !== "chromium") return;

  test("it asks for a read token, and axe-core finds no violation, also on a phone", async (context) => {
    const collector = await serve(context, "serve", { FIRSTINK_READ_TOKEN: "read-0123456789abcdef" });
    await collector.post("/v1/records", traffic());
    await lab.goto("#/dashboard?by=model&where=outcome%3Dcompleted", ".unlock");
    await lab.browser.type("[name=token]", `read-0123456789abcde${ENTER}`);
    await lab.says(".unlock .problem", /does not allow reading/);
    await assertNoViolation(lab, "locked");
    await lab.browser.type("[name=token]", `f${ENTER}`);
    await lab.shown(".groups");
    await assertNoViolation(lab, "dashboard");
    await lab.onPhone(context);
    assert.ok(await lab.run(() => document.documentElement.scrollWidth <= innerWidth), "it scrolls sideways");
    await lab.browser.click(".slowest a");
    await lab.shown(".waterfall .dominant");
    await assertNoViolation(lab, "waterfall");
  });

  test("the demo fills it with requests that browser, edge and server all saw", async (context) => {
    await serve(context, "demo");
    await lab.goto("#/dashboard", ".sample");
    const expected = ["browser|40|100%", "edge · demo|40|100%", "server|40|100%"];
    await until("all requests", async () => `${await rows(".joins")}` === `${expected}`, 60_000);
    assertFields({ n: Number(await lab.text("[data-figure=n] strong")) }, { n: 40 });
    assert.deepEqual([(await rows(".caches")).length, (await rows(".variants")).length], [2, 2]);
  });
});
