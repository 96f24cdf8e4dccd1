// Two collectors on two shards, of which one of each is killed under load.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { promisify } from "node:util";
import { startShards } from "./clickhouse.js";
import { BINARY, startFirstink } from "./firstink.js";
import { scratch, sleep, until } from "./processes.js";

const SENDERS = 3;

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
export async function checkFailover(context, { requestsInBatch, batchesInPhase }) {
  const [{ shards, db }, dir] = [await startShards(context), scratch()];
  const collectors = await Promise.all([0, 1].map(() => startFirstink("serve", ["--db", db])));
  context.after(() => Promise.all(collectors.map((collector) => collector.stop())));
  const [acknowledged, statuses] = [[], new Map()];
  let isRunning = true;
  context.after(() => (isRunning = false));
  const post = async (collector, records) => {
    const response = await collector.post("/v1/records", records).catch(() => {});
    await response?.text().catch(() => {});
    statuses.set(response?.status, (statuses.get(response?.status) ?? 0) + 1);
    return response?.ok;
  };
  const send = async (sender) => {
    for (let number = 0; isRunning; number++) {
      const records = batch(sender, number, requestsInBatch);
      // Now and then both get a batch at the same moment.
      const to = (attempt) => (number % 4 ? [collectors[(sender + number + attempt) % 2]] : collectors);
      for (
        let attempt = 0;
        !(await Promise.all(to(attempt).map((it) => post(it, records)))).includes(true);
        attempt++
      ) {
        if (context.signal.aborted) return;
        await sleep(50);
      }
      acknowledged.push(records);
    }
  };
  const senders = Promise.all(Array.from({ length: SENDERS }, (_, sender) => send(sender)));
  const phase = (goal = acknowledged.length + batchesInPhase) =>
    until("more batches", () => acknowledged.length >= goal, 300_000);

  await phase();
  await shards[1].kill();
  await until("a 503", () => statuses.get(503) > SENDERS, 60_000);
  await shards[1].revive();
  await phase();
  collectors[0].child.kill("SIGKILL");
  await once(collectors[0].child, "exit");
  await phase();
  isRunning = false;
  await senders;

  const ask = async (...args) => (await promisify(execFile)(BINARY, args, { maxBuffer: Infinity })).stdout;
  const [sent, stored] = [acknowledged.flat(), (await ask("export", "--db", db)).trim().split("\n")];
  assert.deepEqual(stored.map((line) => JSON.parse(line).id).sort(), sent.map(({ id }) => id).sort());
  fs.writeFileSync(`${dir}/sent.jsonl`, sent.map((record) => JSON.stringify(record)).join("\n"));
  await ask("import", `${dir}/sent.jsonl`, "--db", `${dir}/a.db`);
  let worst = 0;
  for (const flags of ["by=model,route", "by=tags.plan&vantage=server", "by=route&hop=front&where=model=m1"]) {
    const words = [...new URLSearchParams(flags)].flatMap(([name, value]) => [`--${name}`, value]);
    const expected = JSON.parse(await ask("report", "--db", `${dir}/a.db`, "--exact", "--format", "json", ...words));
    const found = await (await fetch(`${collectors[1].url}/v1/report?${flags}`)).json();
    const counts = (rows) => rows.map(({ group, n, errors, missing }) => [group, n, errors, missing]);
    assert.deepEqual(counts(found), counts(expected));
    for (const [index, row] of expected.entries()) {
      for (const name of ["p5", "p50", "p95", "p99", "max"].filter((name) => row[name]))
        worst = Math.max(worst, Math.abs(found[index][name] / row[name] - 1));
    }
  }
  const replies = [...statuses].map(([status, count]) => `${count} × ${status ?? "none"}`).join(", ");
  context.diagnostic(`${sent.length} records; replies: ${replies}; worst percentile ${(worst * 100).toFixed(2)}% off`);
  assert.ok(worst <= 0.01);
}
