// A release, and its npm package as a user gets it.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { BINARY } from "./firstink.js";
import { ROOT, scratch } from "./processes.js";

/** Makes a release of the binary under test. `file` finds one of its files by a pattern. */
export function release() {
  const dir = scratch();
  execFileSync(path.join(ROOT, "scripts/dist"), [dir], { env: { ...process.env, FIRSTINK: BINARY } });
  const names = fs.readdirSync(dir);
  return { dir, names, file: (pattern) => `${dir}/${names.find((name) => pattern.test(name))}` };
}

/** Unpacks a release's tarball into `project`. */
export function installPackage(project = scratch()) {
  const installed = path.join(project, "node_modules/firstink");
  fs.mkdirSync(installed, { recursive: true });
  execFileSync("tar", ["-xzf", release().file(/\.tgz$/), "--strip-components=1", "-C", installed]);
  return installed;
}
