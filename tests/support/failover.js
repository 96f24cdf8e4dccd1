// Two collectors on ClickHouse, with parts of that killed under load.

import { once } from "node:events";
import { startShards } from "./clickhouse.js";
import { startFirstink } from "./firstink.js";
import { SENDERS, assertCountedOnce, startSenders } from "./senders.js";
import { until } from "./processes.js";
import { startReplicas } from "./replicas.js";

async function startCollectors(context, db) {
  const collectors = await Promise.all([0, 1].map(() => startFirstink("serve", ["--db", db])));
  context.after(() => Promise.all(collectors.map((collector) => collector.stop())));
  return collectors;
}

/** Restarts one of two shards, and then kills a collector. */
export async function checkFailover(context, size) {
  const { shards, db } = await startShards(context);
  const collectors = await startCollectors(context, db);
  const load = startSenders(context, collectors, size);
  await load.phase();
  await shards[1].kill();
  await until("a 503", () => load.statuses.get(503) > SENDERS, 60_000);
  await shards[1].revive();
  await load.phase();
  collectors[0].child.kill("SIGKILL");
  await once(collectors[0].child, "exit");
  await load.phase();
  await assertCountedOnce(context, { sent: await load.stop(), db, collector: collectors[1] });
}

/** Kills the replica that takes the inserts, and deletes its disk. Returns with the load still running. */
export async function loseReplicaUnderLoad(context, size) {
  const cluster = await startReplicas(context);
  const collectors = await startCollectors(context, cluster.db);
  const load = startSenders(context, collectors, size);
  await load.phase();
  await loseDisk(context, cluster.a, load);
  await load.phase();
  return { ...cluster, load, collector: collectors[0] };
}

/** The kill comes just after an insert's keys have reached the replica, so mostly in the middle of that insert. */
export async function loseDisk(context, replica, load) {
  const lastKeys = () => replica.sql("SELECT max(max_block_number) FROM system.parts WHERE table = 'keys'");
  const before = await lastKeys();
  await until("an insert", async () => (await lastKeys()) !== before, 60_000);
  await replica.kill();
  const killedAt = performance.now();
  const wiping = replica.wipe();
  // Each sender may have had one batch stored whose reply was still on its way.
  await load.phase(SENDERS + 1);
  const pause = Math.round(performance.now() - killedAt);
  context.diagnostic(
    `${SENDERS + 1} more batches were acknowledged within ${pause} ms after ${replica.name} was killed`,
  );
  await wiping;
}
