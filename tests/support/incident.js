// A week in which one release is slow in one region, and the ways through the dashboard to its cause.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { DOWN, ENTER, ESCAPE, LEFT, SHIFT } from "./browser.js";
import { BINARY, startFirstink } from "./firstink.js";
import { dice, waiting } from "./people.js";
import { scratch, until } from "./processes.js";

const HOUR_MS = 3_600_000;
const WEEK_MS = 7 * 24 * HOUR_MS;
const END_MS = Date.now();
const ONSET_MS = END_MS - 30 * HOUR_MS;

const VIEWER = "https://traces.example/trace/";

/** Writes about `count` records, two for each answer. From the onset on, release 2.19 queues for 4 s in eu-west. */
export function writeIncident(count) {
  const { random, around } = dice(18);
  const oneOf = (...values) => values[Math.floor(random() * values.length)];
  const file = `${scratch()}/week.jsonl`;
  const output = fs.openSync(file, "w");
  for (let n = 0; n < count / 2; n++) {
    const time = Math.floor(END_MS - WEEK_MS * (1 - (2 * n) / count));
    const region = oneOf("us-east", "eu-west", "ap-south");
    const release = time >= ONSET_MS ? oneOf("2.2", "2.19") : "2.2";
    const queue_ms = region === "eu-west" && release === "2.19" ? around(4000, 0.15) : around(40, 0.4);
    const prefill_ms = around(300, 0.25);
    const shared = { time, trace_id: n.toString(16).padStart(32, "a") };
    const labels = { region, release, model: oneOf("deep", "quick"), tenant: `team-${n % 300}` };
    const person = waiting(queue_ms + prefill_ms + around(60, 0.3), around(12_000, 0.6));
    const server = { vantage: "server", server_first_token_ms: queue_ms + prefill_ms, queue_ms, prefill_ms };
    const records = [
      { id: `b${n}`, ...shared, ...labels, ...person },
      { id: `s${n}`, ...shared, ...server },
    ];
    fs.writeSync(output, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  }
  fs.closeSync(output);
  return file;
}

/** Imports the file, and starts a collector that links to a trace viewer. */
export async function serveIncident(file, db = `${scratch()}/firstink.db`) {
  execFileSync(BINARY, ["import", file, "--db", db]);
  const config = `${scratch()}/firstink.toml`;
  fs.writeFileSync(config, `[traces]\nviewer = "${VIEWER}{trace_id}"`);
  const collector = await startFirstink("serve", ["--db", db, "--config", config]);
  const ask = (...args) => JSON.parse(execFileSync(BINARY, [...args, "--db", db, "--format", "json"]));
  return { ...collector, ask };
}

/** How a person works the page with the mouse alone. */
export const mouse = (lab) => ({
  follow: (selector) => lab.browser.click(selector),
  chooseLastDays: () => lab.drag(".over-time .brush", [0.64, 0.5], [0.995, 0.5]),
  chooseSlowCrowd: () => lab.drag(".heat-map .brush", [0.45, 0.25], [0.995, 0.01]),
  closeRequest: () => lab.browser.click(".waterfall form > button"),
});

/** The same with the keyboard alone. A chart's cursor starts at its top right. */
export const keyboard = (lab) => {
  const select = async (selector, keys) => {
    await lab.tabTo(selector);
    await lab.browser.press(keys, SHIFT);
    await lab.browser.press(ENTER);
  };
  return {
    follow: (selector) => select(selector, ""),
    chooseLastDays: () => select(".over-time .brush", LEFT.repeat(20)),
    chooseSlowCrowd: () => select(".heat-map .brush", LEFT.repeat(12) + DOWN.repeat(4)),
    closeRequest: () => lab.browser.press(ESCAPE),
  };
};

/** From the first page to the onset, the cause and one slow request. It holds each page to the command line. */
export async function investigate(lab, collector, hands) {
  const step = async (action, selector) => {
    const before = await lab.hash();
    await action();
    await until("another address", async () => (await lab.hash()) !== before);
    await lab.settled();
    await lab.shown(selector);
  };
  const follow = (link, selector) => step(() => hands.follow(link), selector);

  await lab.goto("", ".onset");
  await assertDiagnosis(lab, collector.ask("diagnose"));

  await step(hands.chooseLastDays, ".chip");
  await follow(".tabs [href^='#/explore']", ".heat-map");
  await assertFigures(lab, collector);
  await step(hands.chooseSlowCrowd, ".distinction");
  assert.deepEqual((await lab.texts(".distinction .label")).sort(), ["region eu-west", "release 2.19"]);
  await follow(".distinction [href*='eu-west']", ".distinction");
  await follow(".distinction [href*='2.19']", ".listed");
  await assertFigures(lab, collector);

  await follow(".listed", ".request-list");
  await follow(".request-list .request", ".waterfall .dominant");
  const id = new URLSearchParams((await lab.hash()).split("?")[1]).get("request");
  const waterfall = collector.ask("diagnose", "--request", id);
  assert.equal(waterfall.dominant, "queue");
  assert.deepEqual(
    (await lab.rows(".segments-of-wait")).map((row) => row.replace(/\n.*\|/, " ")),
    waterfall.segments.map(({ name, ms }) => `${name} ${duration(ms)}`),
  );
  const traceLink = await lab.run(() => document.querySelector(".waterfall .trace").href);
  assert.equal(traceLink, VIEWER + waterfall.records[0].trace_id);

  const view = () => lab.texts(".chips, .request-list, .waterfall");
  const seen = await view();
  const link = await lab.hash();
  await step(hands.closeRequest, ".request-list");
  assert.ok(await lab.run(() => document.activeElement.matches(".request")), "the focus is back in the list");
  await lab.goto(link, ".waterfall .dominant");
  await lab.settled();
  assert.deepEqual(await view(), seen);
}

const duration = (ms) => (ms < 999.5 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(2)} s`);

async function assertDiagnosis(lab, diagnosis) {
  assert.ok(
    Math.abs(diagnosis.onset.time - ONSET_MS) < HOUR_MS,
    `the onset is ${diagnosis.onset.time - ONSET_MS} ms off`,
  );
  const clock = new Date(diagnosis.onset.time).toISOString().slice(11, 19);
  assert.match(await lab.text(".onset"), new RegExp(`${clock} UTC`));
  assert.deepEqual(await lab.texts(".causes .label"), ["release 2.19", "region eu-west"]);
  assert.equal((await lab.texts(".finding > p")).join(" "), diagnosis.conclusion);
}

/** The address has the report's flags. */
async function assertFigures(lab, collector) {
  const parameters = [...new URLSearchParams((await lab.hash()).split("?")[1])];
  const flags = parameters.filter(([name]) => name !== "area").map(([name, value]) => `--${name}=${value}`);
  const [row] = collector.ask("report", ...flags);
  const percentiles = ["p50", "p95", "p99"].map(
    (name) => (row.lower_bounds.includes(name) ? "≥\u00a0" : "") + duration(row[name]),
  );
  const counts = [row.n, row.errors, row.gave_up].map((count) => count.toLocaleString("en"));
  assert.deepEqual(await lab.texts(".summary strong"), [...percentiles, ...counts], `${flags}`);
}
