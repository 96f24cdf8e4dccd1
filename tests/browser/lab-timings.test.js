// Real answers in the lab: choosing one, replaying it, and who would have left.

import assert from "node:assert/strict";
import { test } from "node:test";
import { run, startFirstink } from "../support/firstink.js";
import { SHORT, inLab, pane } from "../support/lab.js";
import { saved } from "../support/people.js";
import { assertFields } from "../support/rig.js";

const START = Math.floor(Date.now() / 60_000) * 60_000 - 10 * 3_600_000;

const minute = (index) => `${new Date(START + index * 60_000).toISOString().slice(0, 16).replace("T", " ")} UTC`;

function answer(index, waitMs, gapMs = 20) {
  return {
    ...{ id: `a${index}`, time: START + index * 60_000, vantage: "browser", variant: "flow", outcome: "completed" },
    ...{ first_content_ms: waitMs, wait_ms: waitMs, gap_max_ms: gapMs, total_ms: waitMs + gapMs, chunks: 2 },
    rhythm: [
      [waitMs, 0, 10, 1, 0],
      [gapMs, 0, 10, 1, 0],
    ],
  };
}

const giveUp = (index, afterMs) => ({
  ...{ id: `g${index}`, time: START + index * 60_000, vantage: "browser", variant: "spinner" },
  ...{ outcome: "aborted", lead_ms: 0, total_ms: afterMs },
});

/** Waits of 2.00 to 5.00 s, the slowest first. A quarter of all people leave before any of them, and an edge saw one slower answer. */
const RECORDS = [
  ...Array.from({ length: 301 }, (_, index) => answer(index, 5000 - 10 * index, index === 7 ? 2500 : 20)),
  ...Array.from({ length: 100 }, (_, index) => giveUp(301 + index, 801 + index)),
  { ...answer(500, 60_000), vantage: "edge" },
];

const PICKS = [
  `p50\nfirst text 3.50 s, longest gap 20 ms\n${minute(150)}, variant flow, in a browser`,
  `p95\nfirst text 4.85 s, longest gap 20 ms\n${minute(15)}, variant flow, in a browser`,
  `Slowest\nfirst text 5.00 s, longest gap 20 ms\n${minute(0)}, variant flow, in a browser`,
  `Longest stall\nfirst text 4.93 s, longest gap 2.50 s\n${minute(7)}, variant flow, in a browser`,
  `Latest give-up\nleft after 900 ms\n${minute(400)}, variant spinner, in a browser`,
];

inLab("real timings", (lab) => {
  test("a collector offers what matters, says who would have left, and the list stays", async (context) => {
    const collector = await startFirstink();
    context.after(collector.stop);
    lab.url = collector.url;
    await lab.open({ scenario: { ttft_ms: 1100 }, texts: SHORT, panes: [pane("spinner")] });
    await lab.browser.click("[value='app/timings']");
    await lab.says(".real-timings", /No answer in the collector's last 7 days can be replayed/);
    assert.equal(run("import", saved(RECORDS), "--db", collector.db).status, 0);
    await lab.browser.click("[value='app/timings']");
    await lab.shown(".picks");
    assert.deepEqual(await lab.texts(".picks button"), PICKS);

    await lab.browser.click("nav [href='#/what-if']");
    await lab.browser.click("nav [href='#/lab']");
    await lab.shown(".picks");
    await lab.browser.click(".picks [value='Latest give-up']");
    await lab.browser.click(".play");
    await lab.says(".notice", /^The person gave up here, after 900 ms.$/);
    assert.equal(await lab.text(".ink-turn"), "Working on it");

    await lab.browser.click("[value='Fast chat']");
    await lab.set("[name=ttft_ms]", 1100);
    await lab.play();
    await lab.says(
      ".marks",
      /^First feedback \d+ ms, when \d% would have left\nFirst text 1\.\d\d s, when 25% would have left$/,
    );
    const [feedback, text] = await lab.run(() => [...document.querySelectorAll(".marks b")].map((it) => it.offsetLeft));
    assert.ok(feedback < text, `${feedback} and ${text}`);
  });

  test("a file offers the same, and an edge's record is marked", async () => {
    await lab.open({ panes: [pane("spinner")] });
    await lab.drop({ "week.jsonl": RECORDS.map((record) => JSON.stringify(record)).join("\n") });
    await lab.says(".dropped", /week.jsonl: 5 to replay/);
    assert.deepEqual(await lab.texts(".picks button"), PICKS);
    await lab.drop({ "edge.json": JSON.stringify(RECORDS.slice(-1)) });
    await lab.says(".picks", /at the edge, not in a browser/);
  });

  test("a file reads alike in each format, and what cannot be replayed is named with its place", async () => {
    const record = '{"model":"m","first_content_ms":1300.5,"rhythm":[[1300.5,0,4,1,0]]}';
    const files = {
      "one.json": [record, /^one.json: 1 to replay.$/],
      "list.json": [`[\r\n${record}\r\n]`, /^list.json: 1 to replay.$/],
      "sheet.csv": ["Model;First Content MS;rhythm\nm;1.300,5;[[1300.5,0,4,1,0]]", /^sheet.csv: 1 to replay.$/],
      "cut.jsonl": [`${record}\n{"total_ms":1}\n{"id":`, /2 left out \(line 2: the record has no `rhythm`\)/],
      "bad.csv": ["total_ms,rhythm\n1,[[1]", /cannot be used: line 2: `rhythm` is not JSON/],
      "long.json": ['{"rhythm":[[1e9,0,1,1,0]]}', /cannot be used: the answer took over an hour/],
    };
    await lab.open({ panes: [pane("spinner")] });
    for (const [name, [text, report]] of Object.entries(files)) {
      await lab.drop({ [name]: text });
      await lab.says(".dropped", report);
      assert.match(await lab.text(".about"), /m: first text 1.30 s/);
    }
  });

  test("a replay that ends within a mark does not show it", async () => {
    await lab.open({ texts: { answer: "It is **very important** to rest." }, panes: [pane("blank")] });
    await lab.drop({ "short.json": '{"rhythm":[[100,0,12,3,50]]}' });
    await lab.says(".dropped", /1 to replay/);
    assertFields((await lab.play())[0], { content_chars: 12 });
    assert.deepEqual(await lab.texts(".ink-answer, .ink-answer strong"), ["It is very", "very"]);
  });
});
