// The failover of tests/clickhouse.test.js, with so many records that reports are approximate.

import { test } from "node:test";
import { checkFailover } from "../support/failover.js";

test("with a collector killed and a shard restarted under heavy load, each record counts once", (context) =>
  checkFailover(context, { requestsInBatch: 2000, batchesInPhase: 40 }));
