// The built binary.

import { spawnSync } from "node:child_process";
import path from "node:path";
import { ROOT, scratch, start, stop, until } from "./processes.js";

export const BINARY = process.env.FIRSTINK ?? path.join(ROOT, "target/debug/firstink");

/** Runs a command to its end. */
export const run = (...args) => spawnSync(BINARY, args, { encoding: "utf8", timeout: 30_000, maxBuffer: 1e9 });

/** Starts `firstink serve`, `demo` or `edge` on a free port, in a folder of its own. `before` is a command that runs it. */
export async function startFirstink(
  command = "serve",
  args = [],
  { binary = BINARY, env, cwd = scratch(), before = [] } = {},
) {
  const options = { cwd, env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] };
  const [program, ...rest] = [
    ...before,
    binary,
    command,
    ...(args.includes("--listen") ? [] : ["--listen", "127.0.0.1:0"]),
    ...args,
  ];
  const child = await start(program, rest, options);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const [url] = await until("firstink's URL", () => /http:\/\/[\d.:]+/.exec(output)).catch(async (error) => {
    await stop(child);
    throw new Error(output, { cause: error });
  });

  const db = path.join(cwd, "firstink.db");
  const stored = (vantage = "browser") =>
    run("export", "--db", db)
      .stdout.split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line))
      .filter((record) => record.vantage === vantage);
  return {
    url,
    db,
    child,
    stored,
    output: () => output,
    /** Waits for a stored record. */
    find: (test = () => true, vantage) => until("a stored record", () => stored(vantage).find(test)),
    /** Waits until a request has this many records, and returns its waterfall with `ms` by segment. */
    async waterfall(id, count) {
      const ask = () => JSON.parse(run("diagnose", "--db", db, "--request", id, "--format", "json").stdout);
      await until(`${count} joined records`, () => ask().records.length >= count);
      const waterfall = ask();
      return { ...waterfall, ms: Object.fromEntries(waterfall.segments.map(({ name, ms }) => [name, ms])) };
    },
    post: (route, records, headers) => fetch(url + route, { method: "POST", body: JSON.stringify(records), headers }),
    stop: () => stop(child),
  };
}

/** Starts an edge that ends with the test. */
export async function startEdge(context, upstream, collector, args = [], options) {
  const edge = await startFirstink("edge", ["--upstream", upstream, "--collector", collector.url, ...args], options);
  context.after(edge.stop);
  return edge;
}
