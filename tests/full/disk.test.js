// What needs more of the system than a test may usually ask: a mount, and tracing a process.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { startFirstink } from "../support/firstink.js";
import { audit, startLoad } from "../support/load.js";
import { scratch, until, which } from "../support/processes.js";

test("a full disk gives 503 with Retry-After, reading goes on, and it recovers", async (context) => {
  // The small disk is mounted where only the collector sees it.
  const mount =
    'mount -t tmpfs -o size=64m disk "$PWD" && cd "$PWD" && head -c 64300000 /dev/zero >ballast && exec "$@"';
  const collector = await startFirstink("serve", [], { before: [which("unshare"), "-rm", "sh", "-c", mount, "sh"] });
  const [disk, load] = [`/proc/${collector.child.pid}/cwd`, startLoad(() => collector.url)];
  context.after(() => Promise.all([load.stop(), collector.stop()]));
  await until("a 503", () => load.statuses.has(503));
  const refused = await collector.post(
    "/v1/beacon",
    Array.from({ length: 900 }, (_, n) => ({ id: `${n}`, model: "m".repeat(200) })),
  );
  assert.deepEqual(
    [refused.status, refused.headers.get("retry-after"), (await fetch(`${collector.url}/v1/report`)).status],
    [503, "5", 200],
  );
  assert.match(collector.output(), /disk is full/);

  const before = load.acknowledged.size;
  fs.rmSync(`${disk}/ballast`);
  await until("recovery", () => load.acknowledged.size > before + 1000);
  await load.stop();
  for (const name of ["firstink.db", "firstink.db-wal"])
    fs.copyFileSync(`${disk}/${name}`, collector.db.replace("firstink.db", name));
  assert.deepEqual(audit(load, collector), { lost: [], twice: 0 });
});

test("each 200 follows a sync of the write-ahead log", async (context) => {
  const trace = `${scratch()}/trace`;
  const collector = await startFirstink("serve", [], {
    before: [which("strace"), "-fy", "-e", "trace=fsync,fdatasync,writev,recvfrom", "-o", trace],
  });
  context.after(collector.stop);
  for (let n = 0; n < 10; n++) await collector.post("/v1/beacon", [{ id: `${n}` }]);
  await collector.stop();
  const letters = { "POST /v1": "P", "db-wal>": "S", "HTTP/1.1 200": "R" };
  const order = fs
    .readFileSync(trace, "utf8")
    .match(/POST \/v1|db-wal>|HTTP\/1.1 200/g)
    .map((call) => letters[call])
    .join("");
  assert.match(order, /^S*(PS+R){10}S*$/);
});
