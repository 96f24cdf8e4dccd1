// Programs and folders that belong to a test, and end with it however it ends.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export { sleep };

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Where `scripts/setup` puts the programs that Debian lacks. */
const TOOLS = path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), ".cache"), "firstink/tools/bin");

const running = new Set();
const folders = [];

process.on("exit", () => {
  for (const child of running) signalGroup(child, "SIGTERM");
  for (const folder of folders) fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});
for (const name of ["SIGINT", "SIGTERM"]) process.on(name, () => process.exit(1));

export function scratch(parent = os.tmpdir()) {
  folders.push(fs.mkdtempSync(path.join(parent, "firstink-test-")));
  return folders.at(-1);
}

/** The path of the first of these programs that is installed. */
export function which(...names) {
  const dirs = [...process.env.PATH.split(path.delimiter), TOOLS, "/usr/sbin"];
  const found = names.flatMap((name) => dirs.map((dir) => path.join(dir, name))).find(fs.existsSync);
  if (!found) throw new Error(`${names.join(" or ")} is not installed; run scripts/setup`);
  return found;
}

/** The folder of a Python environment that has these packages. */
export const pythonTool = (...packages) => `${execFileSync(path.join(ROOT, "scripts/python-tool"), packages)}`.trim();

/** Starts a program in a process group of its own, so that `stop` ends its children too. */
export async function start(program, args, options = {}) {
  const child = spawn(program, args, { stdio: "ignore", ...options, detached: true });
  await once(child, "spawn");
  running.add(child);
  return child;
}

export const isRunning = (child) => child.exitCode === null && child.signalCode === null;

export async function stop(child) {
  signalGroup(child, "SIGTERM");
  for (let waited = 0; waited < 3000 && isRunning(child); waited += 20) await sleep(20);
  signalGroup(child, "SIGKILL");
  running.delete(child);
}

function signalGroup(child, signal) {
  try {
    process.kill(-child.pid, signal);
  } catch {
    // It has ended already.
  }
}

export async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Polls until `probe` gives something truthy, and returns that. */
export async function until(what, probe, timeoutMs = 10_000) {
  let cause;
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(40)) {
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
  }
  throw new Error(`gave up waiting for ${what}`, { cause });
}
