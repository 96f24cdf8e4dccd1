// A real ZooKeeper, and ClickHouse servers that replicate through it.

import { execFile } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { promisify } from "node:util";
import { startShard } from "./clickhouse.js";
import { freePort, scratch, start, stop, until, which } from "./processes.js";

const JAVA_ARGS = ["-XX:TieredStopAtLevel=1", "-Xmx256m", "-cp", "/usr/share/java/zookeeper.jar"];

async function startZooKeeper() {
  const cwd = scratch();
  const port = await freePort();
  const config = fs.readFileSync(new URL("zookeeper.cfg", import.meta.url), "utf8");
  fs.writeFileSync(`${cwd}/zoo.cfg`, config.replace("$PORT", port));
  let child;
  const zooKeeper = {
    port,
    async revive() {
      const main = "org.apache.zookeeper.server.ZooKeeperServerMain";
      child = await start(which("java"), [...JAVA_ARGS, main, "zoo.cfg"], { cwd });
      await until("ZooKeeper", () => isServing(port), 60_000);
    },
    pid: () => child.pid,
    stop: () => stop(child),
    /** Runs one command of ZooKeeper's own client. */
    command: (...words) =>
      promisify(execFile)("/usr/share/zookeeper/bin/zkCli.sh", ["-server", `127.0.0.1:${port}`, ...words], { cwd }),
  };
  await zooKeeper.revive();
  return zooKeeper;
}

/** While it starts, ZooKeeper can take a connection and then never answer on it. */
async function isServing(port) {
  const socket = net.connect(port, "127.0.0.1");
  socket.write("srvr");
  try {
    const [reply] = await once(socket, "data", { signal: AbortSignal.timeout(1000) });
    return `${reply}`.includes("Mode:");
  } finally {
    socket.destroy();
  }
}

async function startReplica(zooKeeper, { shard, name }) {
  const settings = fs
    .readFileSync(new URL("replica.xml", import.meta.url), "utf8")
    .replace("$TCP_PORT", await freePort())
    .replace("$INTERSERVER_PORT", await freePort())
    .replace("$ZOOKEEPER_PORT", zooKeeper.port)
    .replace("$SHARD", shard)
    .replace("$REPLICA", name);
  return { ...(await startShard({ settings })), shard, name };
}

/** The replicas `a` and `b` of one shard, which end with the test, and their `--db`. */
export async function startReplicas(context) {
  const zooKeeper = await startZooKeeper();
  const servers = [];
  context.after(() => Promise.all([zooKeeper, ...servers].map((it) => it.stop())));
  const addReplica = async (name, shard = "1") => {
    servers.push(await startReplica(zooKeeper, { shard, name }));
    return servers.at(-1);
  };
  const a = await addReplica("a");
  const b = await addReplica("b");
  return {
    zooKeeper,
    a,
    b,
    addReplica,
    db: `clickhouse://${a.host}|${b.host}/firstink`,

    /** The step that docs/clickhouse.md gives for a lost disk. */
    async dropFromZooKeeper({ shard, name }) {
      for (const table of ["firstink", "records", "joined", "keys", "batches", "votes", "degraded_writes"]) {
        await zooKeeper.command("deleteall", `/clickhouse/tables/${shard}/firstink/${table}/replicas/${name}`);
      }
    },
  };
}
