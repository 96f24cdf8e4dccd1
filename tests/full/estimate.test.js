// Estimates from the first half of a real model's answers, against the second half.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { run, startEdge, startFirstink } from "../support/firstink.js";
import { withRealModel } from "../support/model.js";
import { until } from "../support/processes.js";

/** Each has a call that misses the cache and one that hits it. */
const ROUNDS = 300;

const model = withRealModel();

test("they are within 20% of its p95", async (context) => {
  const collector = await startFirstink();
  context.after(collector.stop);
  const edge = await startEdge(context, model.url, collector);
  let middle;
  for (let round = 0; round < ROUNDS; round++) {
    if (round === ROUNDS / 2) middle = new Date().toISOString();
    const system = `${randomUUID()} ${"Answer in a few plain words. ".repeat(1 + (round % 4))}`;
    for (const question of ["What is ink made of?", "What is ink made of, and why is it black?"]) {
      const messages = Object.entries({ system, user: question }).map(([role, content]) => ({ role, content }));
      const body = JSON.stringify({ messages, max_tokens: 2, stream: true, stream_options: { include_usage: true } });
      await (await fetch(`${edge.url}/v1/chat/completions`, { method: "POST", body })).text();
    }
  }
  await until("all records", () => collector.stored("edge").length === 2 * ROUNDS);
  const ask = (...args) => JSON.parse(run(...args, "--db", collector.db, "--format", "json").stdout);
  const actual = ask("report", "--since", middle, "--by", "cache");
  const errors = ask("estimate", "--until", middle)
    .estimates.filter(({ tail_ok }) => tail_ok)
    .map(({ cache, n, p95 }) => {
      const real = actual.find(({ group }) => group.cache === cache).p95;
      context.diagnostic(`${cache}: p95 ${p95.toFixed(0)} ms from ${n}, and then ${real.toFixed(0)} ms`);
      return Math.abs(p95 / real - 1);
    });
  assert.equal(errors.length, 2);
  assert.ok(Math.max(...errors) <= 0.2, `${errors}`);
});
