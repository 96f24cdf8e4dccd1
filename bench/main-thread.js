// A page's main-thread time with the kit, as a ratio to the same page without it. `.ci/full speed` runs it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { median } from "../tests/support/figures.js";
import { CHAT, OTHER, assertFields, inBrowsers } from "../tests/support/rig.js";
import { DONE, content, sse } from "../tests/support/site.js";
import { serveSocket } from "../tests/support/sockets.js";

const ROUNDS = 5;
const MAX_RATIO = 1.15;

/** The kit finishes a record a second after the last text, and that is part of its cost. */
const SETTLE_MS = 1300;

/** A thousand messages, 10 ms apart. */
const thousand = (messageAt) => Array.from({ length: 1000 }, (_, index) => [messageAt(index), 10]).flat();

const wordAt = (index) => `word${index % 97} `;

/** Runs in the page. Shows an answer whose format the kit does not know. */
async function askInOwnFormat(url) {
  chat.echo();
  const bubble = chat.add("<p>Typing…</p>");
  const reader = (await chat.post(url)).body.getReader();
  const decoder = new TextDecoder();
  let pending = "";
  let answer = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const events = (pending + decoder.decode(read.value, { stream: true })).split("\n\n");
    pending = events.pop();
    for (const event of events) answer += JSON.parse(event.slice("data: ".length)).patch[1];
    bubble.textContent = answer;
  }
}

/** Runs in the page. Subscribes to what was typed, and keeps a table of prices and a log of trades. */
function showTicker() {
  const prices = Array.from({ length: 40 }, () => chat.add());
  const trades = chat.add("<ul></ul>");
  const socket = new WebSocket(`ws://${location.host}/prices`);
  socket.onopen = () => socket.send(JSON.stringify({ question: chat.prompt }));
  socket.onmessage = ({ data }) => {
    const { row, price } = JSON.parse(data);
    prices[row].textContent = `Share ${row}: ${price}`;
    chat.add(`<li>Share ${row} was traded at ${price}</li>`, trades);
    if (trades.children.length > 20) trades.firstChild.remove();
  };
  return new Promise((resolve) => (socket.onclose = () => resolve()));
}

inBrowsers(
  "main-thread time",
  (rig) => {
    async function busyMs() {
      const { metrics } = await rig.browser.devtools("Performance.getMetrics");
      return metrics.find(({ name }) => name === "TaskDuration").value * 1000;
    }

    /** Opens a page with `head`, and returns what `use` costs it, with the records that came of that. */
    async function timePage(head, use) {
      await rig.open({ head, ready: !!head });
      await rig.browser.type("#prompt", "What are harbours for?");
      await rig.browser.devtools("Performance.enable", { timeDomain: "threadTicks" });
      const before = await busyMs();
      await use();
      await rig.run((ms) => chat.sending.then(() => chat.sleep(ms)), SETTLE_MS);
      const ms = (await busyMs()) - before;
      await rig.browser.devtools("Performance.disable");
      return { ms, records: await rig.run(() => records) };
    }

    /** Returns the median ratio. The pages take turns, because a shared machine changes its speed. */
    async function compare(context, use, checkRecords) {
      const rounds = [];
      for (let round = 0; round < ROUNDS; round++) {
        const bare = await timePage("", use);
        const measured = await timePage(rig.tag(), use);
        checkRecords(measured.records);
        rounds.push({ bareMs: bare.ms, ratio: measured.ms / bare.ms });
      }
      const ratios = rounds.map(({ ratio }) => ratio);
      const bareMs = median(rounds.map(({ bareMs }) => bareMs));
      const each = ratios.map((ratio) => ratio.toFixed(2)).join(", ");
      context.diagnostic(
        `${median(ratios).toFixed(2)} times the bare page's ${bareMs.toFixed(0)} ms (rounds: ${each})`,
      );
      return median(ratios);
    }

    const followedToTheEnd =
      (found_by) =>
      ([record]) =>
        assertFields(record, { found_by, outcome: "completed", last_paint_ms: [record.last_token_ms, Infinity] });

    test("1,000 chunks in a known dialect", async (context) => {
      rig.script(CHAT, [...thousand((index) => content(wordAt(index))), DONE]);
      const ratio = await compare(context, () => rig.send(), followedToTheEnd("dialect"));
      assert.ok(ratio <= MAX_RATIO, `the kit makes it ${ratio.toFixed(2)} times as much`);
    });

    test("1,000 chunks in an unknown format", async (context) => {
      const patchAt = (index) => sse({ patch: ["append", wordAt(index)] });
      rig.script(OTHER, thousand(patchAt));
      await compare(context, () => rig.send(askInOwnFormat, OTHER), followedToTheEnd("screen"));
    });

    test("1,000 messages on a busy page that is no chat, right after a search", async (context) => {
      const tradeAt = (index) => JSON.stringify({ row: index % 40, price: (100 + index / 7).toFixed(2) });
      const trades = [...thousand(tradeAt), (socket) => socket.close()];
      serveSocket(context, rig.site, ...Array(2 * ROUNDS).fill(trades));
      const hasNone = (records) => assert.deepEqual(records, []);
      await compare(context, () => rig.send(showTicker), hasNone);
    });
  },
  { engines: ["chromium"] },
);
