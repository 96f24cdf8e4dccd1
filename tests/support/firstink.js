// The built binary.

import { spawnSync } from "node:child_process";
import path from "node:path";
import { ROOT, scratch, start, stop, until } from "./processes.js";

export const BINARY = process.env.FIRSTINK ?? path.join(ROOT, "target/release/firstink");

/** Runs a command to its end. */
export const run = (...args) => spawnSync(BINARY, args, { encoding: "utf8", timeout: 30_000, maxBuffer: 1e9 });

/** Starts `firstink serve` or `firstink demo` on a free port, in a folder of its own. */
export async function startFirstink(command = "serve", args = [], { binary = BINARY, env } = {}) {
  const cwd = scratch();
  const options = { cwd, env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] };
  const child = await start(binary, [command, "--listen", "127.0.0.1:0", ...args], options);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const [url] = await until("firstink's URL", () => /http:\/\/[\d.:]+/.exec(output)).catch(async (error) => {
    await stop(child);
    throw new Error(output, { cause: error });
  });

  const db = path.join(cwd, "firstink.db");
  const stored = () =>
    run("export", "--db", db)
      .stdout.split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  return {
    url,
    db,
    child,
    stored,
    output: () => output,
    /** Waits for a stored record. */
    find: (test = () => true) => until("a stored record", () => stored().find(test)),
    stop: () => stop(child),
  };
}
