// One-record beacons into the collector, beside nginx writing the same bodies to a log.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import { promisify } from "node:util";
import { run } from "../../tests/support/firstink.js";
import { runNginx } from "../../tests/support/nginx.js";
import { ROOT, freePort, scratch, which } from "../../tests/support/processes.js";
import { LENGTH_MS, START_MS } from "./traffic.js";

const [CONNECTIONS, SECONDS] = [256, 20];

/** @param {string} url */
async function load(url) {
  const words = `-t1 -c${CONNECTIONS} -d${SECONDS}s --timeout 10s -s bench/scale/beacons.lua ${url} -- ${START_MS} ${LENGTH_MS}`;
  const { stdout } = await promisify(execFile)(which("wrk"), words.split(" "), { cwd: ROOT });
  assert.doesNotMatch(stdout, /Non-2xx|Socket errors/);
  return Number(/(\d+) requests in/.exec(stdout)?.[1]);
}

/** nginx reads a body only if it passes the request on, so a second server of its own takes it and answers. */
async function startLogger() {
  const [dir, port] = [scratch(), await freePort()];
  const nginx = await runNginx(
    port,
    `log_format body escape=none '$request_body'; keepalive_requests 100000000;
      upstream sink { server unix:${dir}/sink; keepalive ${CONNECTIONS}; keepalive_requests 100000000; }
      server { listen unix:${dir}/sink; access_log off; return 204; }
      server { listen 127.0.0.1:${port} backlog=4096; access_log ${dir}/beacons.log body;
        location / { proxy_pass http://sink; proxy_http_version 1.1; proxy_set_header Connection ""; proxy_pass_request_body off; proxy_set_header Content-Length ""; } }`,
  );
  return { ...nginx, log: `${dir}/beacons.log` };
}

/** @param {{ url: string, db: string }} collector */
export async function compareIngest(collector) {
  const nginx = await startLogger();
  const theirs = await load(nginx.url).finally(nginx.stop);
  assert.ok(fs.statSync(nginx.log).size > theirs * 500);
  const ours = await load(collector.url);
  const [{ n }] = JSON.parse(run("report", "--db", collector.db, "--since", "1h", "--format", "json").stdout);
  assert.ok(n >= ours && n <= ours + CONNECTIONS, `${n} stored, ${ours} acknowledged`);
  return { name: "beacons a second", ours: ours / SECONDS, theirs: theirs / SECONDS };
}
