// Senders that keep collectors busy, and the check that a store counts each acknowledged record once.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import { promisify } from "node:util";
import { BINARY } from "./firstink.js";
import { scratch, sleep, until } from "./processes.js";

export const SENDERS = 3;

/** One vantage point's records of some requests. Only the server knows the model, so a report needs the join. */
function batch(sender, number, count) {
  return Array.from({ length: count }, (_, index) => {
    const n = number * count + index;
    const [ms, request] = [80 + ((n * 7919) % 10_007) / 7, { request_id: `r${n}`, time: 1.79e12 + n }];
    const own = [
      { vantage: "browser", route: `/${n % 3}`, first_paint_ms: ms + 40, outcome: n % 41 ? "completed" : "error" },
      { vantage: "edge", hop: "front", first_token_ms: ms + 9, tags: { plan: n % 7 ? "free" : "team" } },
      { vantage: "server", model: `m${n % 2}`, server_first_token_ms: ms },
    ];
    return { id: `${sender}-${n}`, ...request, ...own[sender] };
  });
}

/** Senders behave as the kit does behind a load balancer: they try either collector until one acknowledges. */
export function startSenders(context, collectors, { requestsInBatch, batchesInPhase }) {
  const acknowledged = [];
  const statuses = new Map();
  let isRunning = true;
  context.after(() => (isRunning = false));

  async function post(collector, records) {
    const response = await collector.post("/v1/records", records).catch(() => {});
    await response?.text().catch(() => {});
    statuses.set(response?.status, (statuses.get(response?.status) ?? 0) + 1);
    return response?.ok;
  }

  async function send(sender) {
    for (let number = 0; isRunning; number++) {
      const records = batch(sender, number, requestsInBatch);
      for (let attempt = 0; ; attempt++) {
        // Now and then both get a batch at the same moment.
        const targets = number % 4 ? [collectors[(sender + number + attempt) % 2]] : collectors;
        const results = await Promise.all(targets.map((collector) => post(collector, records)));
        if (results.includes(true)) break;
        if (context.signal.aborted) return;
        await sleep(50);
      }
      acknowledged.push(records);
    }
  }

  const senders = Promise.all(Array.from({ length: SENDERS }, (_, sender) => send(sender)));
  return {
    /** How many replies had each status. */
    statuses,
    /** Waits until more batches are acknowledged. */
    phase(count = batchesInPhase) {
      const goal = acknowledged.length + count;
      return until("more batches", () => acknowledged.length >= goal, 300_000);
    },
    /** Returns the acknowledged records. */
    async stop() {
      isRunning = false;
      await senders;
      const replies = [...statuses].map(([status, count]) => `${count} × ${status ?? "none"}`);
      context.diagnostic(`${acknowledged.flat().length} records; replies: ${replies.join(", ")}`);
      return acknowledged.flat();
    },
  };
}

const ask = async (...args) => (await promisify(execFile)(BINARY, args, { maxBuffer: Infinity })).stdout;

/** Compares the export of `db`, and a collector's reports, with a SQLite store of just the records that were `sent`. */
export async function assertCountedOnce(context, { sent, db, collector }) {
  const dir = scratch();
  const stored = (await ask("export", "--db", db)).trim().split("\n");
  assert.deepEqual(stored.map((line) => JSON.parse(line).id).sort(), sent.map(({ id }) => id).sort());
  fs.writeFileSync(`${dir}/sent.jsonl`, sent.map((record) => JSON.stringify(record)).join("\n"));
  await ask("import", `${dir}/sent.jsonl`, "--db", `${dir}/a.db`);
  let worst = 0;
  for (const flags of ["by=model,route", "by=tags.plan&vantage=server", "by=route&hop=front&where=model=m1"]) {
    const words = [...new URLSearchParams(flags)].flatMap(([name, value]) => [`--${name}`, value]);
    const expected = JSON.parse(await ask("report", "--db", `${dir}/a.db`, "--exact", "--format", "json", ...words));
    const found = await (await fetch(`${collector.url}/v1/report?${flags}`)).json();
    const counts = (rows) => rows.map(({ group, n, errors, missing }) => [group, n, errors, missing]);
    assert.deepEqual(counts(found), counts(expected));
    for (const [index, row] of expected.entries()) {
      for (const name of ["p5", "p50", "p95", "p99", "max"].filter((name) => row[name]))
        worst = Math.max(worst, Math.abs(found[index][name] / row[name] - 1));
    }
  }
  context.diagnostic(`worst percentile ${(worst * 100).toFixed(2)}% off`);
  assert.ok(worst <= 0.01);
}
