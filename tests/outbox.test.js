// The kit's outbox, with an injected clock and a collector that is down.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createOutbox } from "../crates/web/js/outbox.js";

/** An outbox whose collector answers once `collector.isUp`. */
function start(context, userAgent = "Chrome/") {
  const collector = { isUp: false, attempts: [], stored: [], beacons: [] };
  const sendBeacon = (_, body) => collector.beacons.push(...JSON.parse(body));
  context.mock.timers.enable({ apis: ["setTimeout", "Date"] });
  context.mock.method(globalThis, "fetch", async (_, { body }) => {
    collector.attempts.push(Date.now());
    if (!collector.isUp) throw new TypeError("Failed to fetch");
    collector.stored.push(...JSON.parse(body));
    return { status: 200, text: async () => "{}" };
  });
  for (const [name, value] of Object.entries({
    location: { href: "http://app/" },
    navigator: { userAgent, sendBeacon },
  })) {
    Object.defineProperty(globalThis, name, { value, configurable: true });
  }
  const outbox = createOutbox();
  outbox.configure({ endpoint: "/" });
  const add = (record) => outbox.add(record.id, JSON.stringify(record));
  async function pass(seconds) {
    for (let tenths = 0; tenths < 10 * seconds; tenths++) {
      await new Promise(setImmediate);
      context.mock.timers.tick(100);
    }
  }
  return { collector, outbox, add, pass };
}

test("records outlast an outage of ten minutes, and no pause is longer than 30 s", async (context) => {
  const { collector, add, pass } = start(context);
  add({ id: "a" });
  await pass(300);
  add({ id: "b" });
  await pass(300);
  collector.isUp = true;
  await pass(31);
  assert.deepEqual(collector.stored, [{ id: "a" }, { id: "b" }]);
  const pauses = collector.attempts.slice(1).map((at, index) => at - collector.attempts[index]);
  assert.ok(Math.max(...pauses) <= 30_100 && pauses.length < 35, `${pauses}`);
});

for (const userAgent of ["Chrome/", "Firefox/"]) {
  test(`switching tabs during an outage loses nothing (${userAgent})`, async (context) => {
    const { collector, outbox, add, pass } = start(context, userAgent);
    add({ id: "a" });
    for (let switches = 0; switches < 8; switches++) {
      await pass(2);
      outbox.sendAll();
    }
    await pass(1);
    collector.isUp = true;
    await pass(31);
    assert.deepEqual(collector.stored, [{ id: "a" }]);
    assert.equal(collector.beacons.length, userAgent === "Firefox/" ? 1 : 0);
  });
}

test("a later record of an answer takes the place of one that still waits", async (context) => {
  const { collector, add, pass } = start(context);
  add({ id: "a", total_ms: 1000 });
  await pass(1);
  add({ id: "a", total_ms: 9000 });
  collector.isUp = true;
  await pass(5);
  assert.deepEqual(collector.stored, [{ id: "a", total_ms: 9000 }]);
});
