// axe-core, in Chromium.

import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";

const AXE = fs.readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** Checks the page that `lab` shows, in both themes. */
export async function assertNoViolation(lab, state) {
  await lab.run((source) => void (window.axe ?? window.eval(source)), AXE);
  for (const theme of ["light", "dark"]) {
    await lab.emulate("prefers-color-scheme", theme);
    const found = await lab.run(async () =>
      (await window.axe.run()).violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target}`)),
    );
    assert.deepEqual(found, [], `${state}, ${theme}`);
  }
}
