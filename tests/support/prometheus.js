// A real Prometheus that scrapes four times a second.

import fs from "node:fs";
import { freePort, scratch, start, stop, until, which } from "./processes.js";

/** `targets` are URLs. `settings` are further keys of its configuration. It ends with the test. */
export async function startPrometheus(context, { targets, token, ...settings }) {
  const job = {
    job_name: "firstink",
    authorization: token && { credentials: token },
    static_configs: [{ targets: targets.map((url) => new URL(url).host) }],
  };
  const global = { scrape_interval: "250ms", evaluation_interval: "500ms" };
  const dir = scratch();
  fs.writeFileSync(`${dir}/prometheus.yml`, JSON.stringify({ global, scrape_configs: [job], ...settings }));
  const address = `127.0.0.1:${await freePort()}`;
  const flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", `--web.listen-address=${address}`];
  const prometheus = await start(which("prometheus"), flags, { cwd: dir });
  context.after(() => stop(prometheus));
  const ask = async (query) =>
    (await (await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`)).json()).data.result;
  /** Waits until a query has a series whose value is a number, and returns that. */
  const answer = async (query) => {
    const isNumber = ({ value }) => value[1] !== "NaN";
    return (await until(query, async () => (await ask(query)).find(isNumber), 60_000)).value[1];
  };
  return { answer };
}
