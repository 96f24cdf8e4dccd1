// Rotel, an OTLP receiver that others wrote. It prints what it has read.

import { execFileSync } from "node:child_process";
import { freePort, pythonTool, start, stop } from "./processes.js";

/** `signal` is `metrics` or `traces`. */
export async function startRotel(context, signal) {
  const where = "import rotel; print(rotel.__path__[0], end='')";
  const agent = `${execFileSync(`${pythonTool("rotel==0.0.1a15")}/bin/python`, ["-c", where])}/rotel-agent`;
  const [http, grpc] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
  const flags = `start --otlp-http-endpoint ${http} --otlp-grpc-endpoint ${grpc} --exporter blackhole --debug-log ${signal} --debug-log-verbosity detailed`;
  const receiver = await start(agent, flags.split(" "), { stdio: ["ignore", "pipe", "inherit"] });
  context.after(() => stop(receiver));
  let log = "";
  receiver.stdout.on("data", (text) => (log += text));
  return { url: `http://${http}`, log: () => log };
}
