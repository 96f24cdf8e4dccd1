// The edge beside nginx with buffering off, in one run. `.ci/full edge` runs it.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { after, before, test } from "node:test";
import { median, percentile } from "../tests/support/figures.js";
import { startEdge, startFirstink } from "../tests/support/firstink.js";
import { startNginx } from "../tests/support/nginx.js";
import { sleep, until } from "../tests/support/processes.js";
import { CHAT } from "../tests/support/rig.js";
import { DONE, content, startSite } from "../tests/support/site.js";

const CHUNKS = 5000;
const STREAMS = 2000;

const [site, collector] = [await startSite(), await startFirstink()];
const nginx = await startNginx(site.url);
/** @type {Map<string, http.ServerResponse>} */
const upstreams = new Map();
before(() =>
  site.route(CHAT, (/** @type {http.IncomingMessage} */ request, /** @type {http.ServerResponse} */ response) => {
    upstreams.set(`${request.headers["x-request-id"]}`, response);
    response.writeHead(200, { "content-type": "text/event-stream" }).write(content("Hello"));
  }),
);
after(() => Promise.all([site.close(), collector.stop(), nginx.stop()]));

/**
 * Both ends of a stream that has had its first chunk.
 * @param {string} url
 */
async function open(url) {
  const id = crypto.randomUUID();
  const [client] = await once(
    http.request(url + CHAT, { method: "POST", agent: false, headers: { "x-request-id": id } }).end("{}"),
    "response",
  );
  await once(client, "data");
  return { client, server: /** @type {http.ServerResponse} */ (upstreams.get(id)) };
}

test("the delay that each adds to a chunk", async (context) => {
  const edge = await startEdge(context, site.url, collector);
  const paths = await Promise.all([site.url, `${nginx.url}/passed`, edge.url].map(open));
  const delays = paths.map(() => /** @type {number[]} */ ([]));
  for (let n = 0; n < CHUNKS * paths.length; n++) {
    // The order turns, so that no path always follows the same other.
    const index = (n + Math.floor(n / paths.length)) % paths.length;
    const [from, arrival] = [performance.now(), once(paths[index].client, "data")];
    paths[index].server.write(content(` word${n}`));
    await arrival;
    delays[index].push((performance.now() - from) * 1000);
    await sleep(1);
  }
  paths.forEach(({ server }) => server.end(DONE));
  const [direct, ...proxied] = delays;
  const [theirs, ours] = proxied.map((values) => median(values) - median(direct));
  const tails = delays.map((values) => percentile(values, 0.99).toFixed(0)).join(" / ");
  context.diagnostic(
    `added at the median: edge ${ours.toFixed(0)} µs, nginx ${theirs.toFixed(0)} µs: ${(ours / theirs).toFixed(2)} times. p99 in all, direct / nginx / edge: ${tails} µs`,
  );
  assert.ok(ours <= 1.5 * theirs);
});

test(`the memory for ${STREAMS} open streams`, async (context) => {
  const edge = await startEdge(context, site.url, collector, ["--hop", "many"]);
  const peaks = [];
  for (const [url, pid] of [
    [edge.url, edge.child.pid],
    [`${nginx.url}/passed`, nginx.process.pid],
  ]) {
    const streams = [];
    while (streams.length < STREAMS) streams.push(...(await Promise.all(Array.from({ length: 100 }, () => open(url)))));
    for (let n = 0; n < 200; n++) {
      await Promise.all(
        streams.map(({ client, server }) => (server.write(content(` word${n}`)), once(client, "data"))),
      );
    }
    streams.forEach(({ server }) => server.end(DONE));
    await until("every record", () => collector.stored("edge").filter(({ hop }) => hop === "many").length === STREAMS);
    peaks.push(Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1.024e-3);
  }
  context.diagnostic(`peak resident memory: edge ${peaks[0].toFixed(0)} MB, nginx ${peaks[1].toFixed(0)} MB`);
  assert.ok(peaks[0] < 150);
});
