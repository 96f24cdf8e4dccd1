// What an answer costs in CPU and disk, on SQLite, on two shards and on two replicas. `.ci/full sizing` runs it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { test } from "node:test";
import { startShards } from "../../tests/support/clickhouse.js";
import { startFirstink } from "../../tests/support/firstink.js";
import { sleep } from "../../tests/support/processes.js";
import { startReplicas } from "../../tests/support/replicas.js";

const [IN_BATCH, SENDERS] = [1000, 16];
const TICKS_PER_S = Number(execFileSync("getconf", ["CLK_TCK"]));

const around = (/** @type {number} */ ms) => Math.round(10 * ms * Math.exp(Math.random() * 2 - 1)) / 10;

/**
 * A browser's record with all that the kit sets, and a server's. Ids are random.
 * @param {number} beats the length of the rhythm
 */
function answer(beats) {
  const [shared, ms] = [
    { time: Date.now(), request_id: randomUUID(), response_id: `chatcmpl-${randomUUID()}` },
    around(400),
  ];
  const names = `lead headers first_chunk first_token first_content first_feedback first_paint wait last_token total
    last_paint gap_p50 gap_p95 gap_max stalled paint_gap_max freeze_max blocked reader_starved paint_starved`;
  const browser = {
    ...{ id: randomUUID(), ...shared, vantage: "browser", dialect: "openai-chat", route: "/api/chat", surface: "chat" },
    ...{ model: `model-${Math.floor(ms) % 8}`, browser: "chrome", device: "desktop", page: "/", outcome: "completed" },
    ...{ status: 200, chunks: 300, events: 300, content_chars: 1200, input_tokens: 900, output_tokens: 300 },
    ...Object.fromEntries(names.split(/\s+/).map((name) => [`${name}_ms`, around(ms)])),
    rhythm: beats ? Array.from({ length: beats }, () => [around(20), 0, Math.ceil(around(6)), 2, around(9)]) : null,
  };
  const stages = { server_first_token_ms: ms, queue_ms: around(30), prefill_ms: around(90) };
  return [browser, { id: randomUUID(), ...shared, vantage: "server", node: `node-${Math.floor(ms) % 6}`, ...stages }];
}

/** @param {number[]} pids */
function cpuSeconds(pids) {
  const ticks = (/** @type {number} */ pid) => fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13, 15);
  return pids.flatMap(ticks).reduce((sum, count) => sum + Number(count), 0) / TICKS_PER_S;
}

/**
 * Each new id is sought among all earlier ones, so an empty store would flatter the figures. These stand for 10 million answers in all.
 * @param {Server[]} shards one replica of each
 */
async function addOlderKeys(shards) {
  const rows = `SELECT now() - 20 * 86400, intHash64(number) AS id, id, 0 FROM numbers(${60_000_000 / shards.length})`;
  for (const shard of shards) assert.equal(await shard.sql(`INSERT INTO firstink.keys ${rows}`), "");
}

/** @typedef {{ sql: (text: string) => Promise<string>, pid: () => number }} Server */

/**
 * `others` are the processes that run beside one replica of each shard.
 * @type {Record<string, (context: import("node:test").TestContext) => Promise<{ db: string, shards: Server[], others: number[] }>>}
 */
const ENGINES = {
  SQLite: async () => ({ db: "firstink.db", shards: [], others: [] }),
  "two shards": async (context) => ({ ...(await startShards(context)), others: [] }),
  async "two replicas"(context) {
    const { db, a, b, zooKeeper } = await startReplicas(context);
    return { db, shards: [a], others: [b.pid(), zooKeeper.pid()] };
  },
};

for (const [engine, startEngine] of Object.entries(ENGINES)) {
  for (const [beats, count] of [
    [0, 200_000],
    [200, 60_000],
  ]) {
    test(`${engine}, ${beats ? "with the longest rhythm" : "without a rhythm"}`, async (context) => {
      const { db, shards, others } = await startEngine(context);
      const collector = await startFirstink("serve", ["--db", db]);
      context.after(collector.stop);
      await addOlderKeys(shards);
      const own = [collector.child.pid];
      const theirs = [...shards.map((shard) => shard.pid()), ...others];
      const size = async () => {
        const parts = "SELECT sum(bytes_on_disk) FROM system.parts WHERE active";
        const sizes = await Promise.all(shards.map((shard) => shard.sql(parts)));
        return shards.length ? sizes.reduce((sum, bytes) => sum + Number(bytes), 0) : fs.statSync(collector.db).size;
      };
      const used = async () => {
        // Joins and merges go on for a while.
        let busySeconds;
        do {
          const before = cpuSeconds([...own, ...theirs]);
          await sleep(6000);
          busySeconds = cpuSeconds([...own, ...theirs]) - before;
        } while (busySeconds > 0.5);
        return [cpuSeconds(own) * 1000, cpuSeconds(theirs) * 1000, await size()];
      };
      const before = await used();
      let sent = 0;
      const send = async () => {
        while ((sent += IN_BATCH) <= count) {
          const records = Array.from({ length: IN_BATCH }, () => answer(beats)).flat();
          // An overloaded collector answers before it has read the body, which can break the connection.
          while (!(await collector.post("/v1/records", records).catch(() => {}))?.ok) await sleep(100);
        }
      };
      const report = async (start = performance.now()) => {
        const rows = await (await fetch(`${collector.url}/v1/report?metric=wait_ms&by=node`)).json();
        assert.equal(
          rows.reduce((/** @type {number} */ sum, /** @type {any} */ { n }) => sum + n, 0),
          count,
        );
        return performance.now() - start;
      };
      await Promise.all(Array.from({ length: SENDERS }, send));
      const [ours, servers, bytes] = (await used()).map((all, index) => (all - before[index]) / count);
      context.diagnostic(`an answer: ${ours.toFixed(2)} ms in the collector, ${servers.toFixed(2)} ms in ClickHouse`);
      context.diagnostic(`${Math.round(bytes)} bytes; a report on ${count} takes ${Math.round(await report())} ms`);
    });
  }
}
