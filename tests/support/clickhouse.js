// Real ClickHouse servers, one for each shard.

import fs from "node:fs";
import { once } from "node:events";
import { ROOT, freePort, scratch, start, stop, until, which } from "./processes.js";

/**
 * With `tls`, a key and a certificate, it speaks only HTTPS. `settings` are further XML for its configuration.
 * `kill` and `revive` keep its data, and `wipe` deletes them.
 */
export async function startShard({ password = "", tls, settings = "" } = {}) {
  const [cwd, port] = [scratch(), await freePort()];
  let ports = `<http_port>${port}</http_port>`;
  if (tls) {
    for (const name of ["key", "cert"]) fs.writeFileSync(`${cwd}/${name}.pem`, tls[name]);
    const files = "<certificateFile>cert.pem</certificateFile><privateKeyFile>key.pem</privateKeyFile>";
    ports = `<https_port>${port}</https_port><openSSL><server>${files}<verificationMode>none</verificationMode></server></openSSL>`;
  }
  const config = fs.readFileSync(`${ROOT}/tests/support/clickhouse.xml`, "utf8");
  fs.writeFileSync(`${cwd}/config.xml`, config.replace("$PORTS", ports + settings).replace("$PASSWORD", password));
  let child;
  const shard = {
    host: `127.0.0.1:${port}`,
    pid: () => child.pid,
    async revive() {
      child = await start(which("clickhouse-server"), ["--config-file=config.xml"], { cwd });
      // Over TLS it is enough that somebody is there.
      const isUp = () =>
        fetch(`http://${shard.host}/ping`).catch((error) => tls && error.cause.code !== "ECONNREFUSED");
      await until("ClickHouse", isUp, 60_000);
    },
    kill: () => (child.kill("SIGKILL"), once(child, "exit")),
    wipe: () => fs.promises.rm(`${cwd}/data`, { recursive: true }),
    stop: () => stop(child),
    sql: async (body) => (await (await fetch(`http://${shard.host}`, { method: "POST", body })).text()).trim(),
  };
  await shard.revive();
  return shard;
}

/** Two shards that end with the test, and their `--db`. */
export async function startShards(context) {
  const shards = [await startShard(), await startShard()];
  context.after(() => Promise.all(shards.map((shard) => shard.stop())));
  return { shards, db: `clickhouse://${shards.map(({ host }) => host)}/firstink` };
}
