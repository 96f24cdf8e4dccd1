// The collector's settings with the SLOs that the docs show.

import fs from "node:fs";
import path from "node:path";
import { ROOT, scratch } from "./processes.js";

const FROM_DOCS = /```toml\n(.*?)```/s.exec(fs.readFileSync(path.join(ROOT, "docs/slos.md"), "utf8"))[1];

/** Returns the arguments that name the file. */
export function settings(more = "") {
  const file = path.join(scratch(), "firstink.toml");
  fs.writeFileSync(file, `${FROM_DOCS}\n${more}`);
  return ["--config", file];
}
