// The npm package, as a user gets it.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { BINARY } from "./firstink.js";
import { ROOT, scratch } from "./processes.js";

/** Packs `pkg/` with the kit of the binary under test, and unpacks the tarball into `project`. */
export function installPackage(project = scratch()) {
  const source = scratch();
  fs.cpSync(path.join(ROOT, "pkg"), source, { recursive: true, filter: (file) => path.basename(file) !== "dist" });
  execFileSync(BINARY, ["kit", "--npm", "--out", path.join(source, "dist")]);
  const tarball = execFileSync("npm", ["pack", "--ignore-scripts", "--silent"], {
    cwd: source,
    encoding: "utf8",
  }).trim();
  const installed = path.join(project, "node_modules/firstink");
  fs.mkdirSync(installed, { recursive: true });
  execFileSync("tar", ["-xzf", path.join(source, tarball), "--strip-components=1", "-C", installed]);
  return installed;
}
