// A shard with two replicas. tests/full/replicas.test.js has the slower cases.

import assert from "node:assert/strict";
import { test } from "node:test";
import { loseReplicaUnderLoad } from "./support/failover.js";
import { assertCountedOnce } from "./support/senders.js";
import { until } from "./support/processes.js";

test("with a replica killed and its disk deleted, ingest goes on and each record counts once", async (context) => {
  const { a, db, load, collector } = await loseReplicaUnderLoad(context, { requestsInBatch: 50, batchesInPhase: 6 });
  await assertCountedOnce(context, { sent: await load.stop(), db, collector });

  assert.equal((await fetch(`${collector.url}/readyz`)).status, 200);
  const metrics = async () => (await fetch(`${collector.url}/metrics`)).text();
  await until("the lost replica in /metrics", async () => /^firstink_store_unfit_replicas 1$/m.test(await metrics()));
  assert.match(collector.output(), new RegExp(`without a ClickHouse replica.*${a.host}`));
});
