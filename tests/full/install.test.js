// `cargo install --git`, of what is committed.

import { execFileSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { startFirstink } from "../support/firstink.js";
import { ROOT, scratch, until } from "../support/processes.js";
import { assertFields, inBrowsers } from "../support/rig.js";

const root = scratch();
execFileSync("cargo", ["install", "--quiet", "--git", pathToFileURL(ROOT).href, "--root", root, "firstink"], {
  cwd: root,
  stdio: "inherit",
});

inBrowsers(
  "the installed binary",
  (rig) => {
    test("runs the demo from another directory, with nothing on PATH", async (context) => {
      const demo = await startFirstink("demo", [], { binary: path.join(root, "bin/firstink"), env: { PATH: "" } });
      context.after(demo.stop);
      await rig.browser.goto(`${demo.url}/#/chat`);
      await until("the app", () => rig.browser.click(".send").then(() => true));
      assertFields(await until("a record", () => demo.stored()[0], 30_000), {
        model: "simulated",
        wait_ms: [1900, 3000],
      });
    });
  },
  { engines: ["chromium"] },
);
