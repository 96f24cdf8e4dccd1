// The probe beside the `openai` Python client and NVIDIA's `aiperf`, on one server. `.ci/full probe` runs it.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { percentile } from "../../tests/support/figures.js";
import { BINARY } from "../../tests/support/firstink.js";
import { ROOT, pythonTool, scratch } from "../../tests/support/processes.js";
import { readRows } from "../../tests/support/provider.js";
import { startServer } from "./server.js";

const [STREAMS, ROUNDS] = [256, 6];

/** @typedef {{ response_id: string, first_token_ms: number, time: number }} Row */
/** @typedef {(url: string, dir: string) => Promise<{ rows: Row[], seconds: number }>} Client */

/**
 * Runs a program, and counts its CPU time with that of its children.
 * @param {string} program
 * @param {string} words
 * @param {string} [cwd]
 */
async function timed(program, words, cwd) {
  const args = ["-c", 'TIMEFORMAT="\n%U %S"; time "$@"', "bash", program, ...words.split(/\s+/)];
  const { stdout, stderr } = await promisify(execFile)("bash", args, { cwd, maxBuffer: 1e8 });
  const [user, system] = stderr.trim().split(/\s/).slice(-2).map(Number);
  return { stdout, seconds: user + system };
}

/** @type {Client} */
async function firstink(url, dir) {
  const words = `probe run --base-url ${url} --models scripted --experiments concurrency --concurrency ${STREAMS}
    --concurrency-rounds ${ROUNDS} --out run.jsonl`;
  const { seconds } = await timed(BINARY, words, dir);
  return { seconds, rows: readRows(`${dir}/run.jsonl`).slice(1) };
}

/** @type {Client} */
async function openai(url) {
  const python = `${pythonTool("openai==3.76.1")}/bin/python`;
  return JSON.parse((await timed(python, `bench/probe/openai_peer.py ${url}/v1 ${STREAMS} ${ROUNDS}`, ROOT)).stdout);
}

/** @type {Client} */
async function aiperf(url, dir) {
  // Without the last two flags it polls other ports of this machine.
  const words = `profile --model scripted --tokenizer HuggingFaceTB/SmolLM2-135M-Instruct --url ${url} --endpoint-type chat
    --streaming --request-count ${STREAMS * ROUNDS} --concurrency ${STREAMS} --isl 40 --ui none --artifact-dir out
    --no-gpu-telemetry --no-server-metrics`;
  const { seconds } = await timed(`${pythonTool("aiperf==0.13.0")}/bin/aiperf`, words, dir);
  const rows = readRows(`${dir}/out/profile_export.jsonl`).map(({ metadata, metrics }) => ({
    response_id: metadata.x_request_id,
    first_token_ms: metrics.time_to_first_token.value,
    time: metadata.request_start_ns / 1e6,
  }));
  return { seconds, rows };
}

test(`the error in TTFT and the CPU time, at ${STREAMS} streams`, async (context) => {
  const server = await startServer();
  context.after(server.close);
  const measure = async (/** @type {Client} */ client) => {
    const { rows, seconds } = await client(server.url, scratch());
    assert.equal(rows.length, STREAMS * ROUNDS);
    const pairs = rows.map((row) => ({
      ...row,
      ...(server.times.get(row.response_id) ?? assert.fail(row.response_id)),
    }));
    // The first includes the time that the server takes to get to a request. The second is the client's alone.
    const errors = pairs.map(({ first_token_ms, read, written }) => Math.abs(first_token_ms - (written - read)));
    const lags = pairs.map(({ time, first_token_ms, written }) => Math.abs(time + first_token_ms - written));
    const [error, lag] = [errors, lags].map((all) =>
      [0.5, 0.99].map((share) => percentile(all, share).toFixed(1)).join(" / "),
    );
    context.diagnostic(
      `${client.name}: p50 / p99 error ${error} ms, stamp late by ${lag} ms; CPU ${seconds.toFixed(2)} s`,
    );
    return { error: percentile(errors, 0.99), seconds };
  };
  // A first run that counts for nothing, since Node compiles the server's code as it goes.
  await firstink(server.url, scratch());
  const [ours, theirs] = [await measure(firstink), await measure(openai)];
  await measure(aiperf);
  const ratios = [ours.error / theirs.error, ours.seconds / theirs.seconds];
  context.diagnostic(`ours over openai's: p99 error ${ratios[0].toFixed(4)}, CPU ${ratios[1].toFixed(4)}`);
  assert.ok(ratios[0] <= 0.1 && ratios[1] <= 0.2);
});
