// Copies of `examples/` with the packed tarball installed, built by the real tools.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { installPackage } from "./package.js";
import { ROOT, freePort, scratch, start, stop, until } from "./processes.js";

const tool = (name) => path.join(ROOT, "node_modules/.bin", name);

/** The copy lies below the repository, so that it finds the repository's other packages. */
export function copyExample(name, collectorUrl) {
  fs.mkdirSync(path.join(ROOT, "target/tmp"), { recursive: true });
  const dir = scratch(path.join(ROOT, "target/tmp"));
  const source = path.join(ROOT, "examples", name);
  for (const entry of fs.readdirSync(source, { withFileTypes: true }).filter((entry) => entry.isFile())) {
    const text = fs.readFileSync(path.join(source, entry.name), "utf8");
    fs.writeFileSync(path.join(dir, entry.name), text.replaceAll("http://127.0.0.1:4747", collectorUrl));
  }
  installPackage(dir);
  return dir;
}

export const build = (dir, name, ...args) => execFileSync(tool(name), args, { cwd: dir, stdio: "pipe" });

export async function startVite(dir, env) {
  const port = await freePort();
  const server = await start(tool("vite"), ["--host=127.0.0.1", `--port=${port}`], {
    cwd: dir,
    env: { ...process.env, ...env },
  });
  const url = `http://127.0.0.1:${port}`;
  await until("Vite", () => fetch(url), 60_000);
  return { url, stop: () => stop(server) };
}
