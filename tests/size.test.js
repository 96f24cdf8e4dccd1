// The sizes of the kit and the app, as the collector sends them. A commit may raise a figure in size.json, with its reason.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { test } from "node:test";
import { run, startFirstink } from "./support/firstink.js";
import { scratch } from "./support/processes.js";

const COMMITTED = JSON.parse(fs.readFileSync(new URL("size.json", import.meta.url)));

/**
 * What no commit may raise a figure past. The script tag in all has a budget too, of 60,000 bytes,
 * which it misses. Its figure in size.json keeps it from growing unnoticed.
 */
const BUDGETS = { "firstink.js": 4000 };

async function compressedSize(url) {
  const [response] = await once(http.get(url, { headers: { "accept-encoding": "br" } }), "response");
  assert.equal(response.headers["content-encoding"], "br", url);
  return Buffer.concat(await response.toArray()).length;
}

test("the kit has not grown", async (context) => {
  const collector = await startFirstink();
  context.after(collector.stop);
  const part = (name) => compressedSize(`${collector.url}/${name === "firstink.js" ? "" : "kit/v1/"}${name}`);
  const [wasm] = /firstink-\w+\.wasm/.exec(await (await fetch(`${collector.url}/kit/v1/module.js`)).text());
  const inAll = async () => (await part("firstink.js")) + (await part("module.js")) + (await part(wasm));

  for (const [name, most] of Object.entries(COMMITTED)) {
    const size = await (name.endsWith(".js") ? part(name) : inAll());
    context.diagnostic(`${name}: ${size} bytes`);
    assert.ok(size <= most && most <= (BUDGETS[name] ?? most), `${name} is ${size} bytes; size.json allows ${most}`);
  }
});

test("the app is within 600 KB, and what a dropped file loads within 300 KB", async (context) => {
  const [collector, site] = [await startFirstink(), scratch()];
  context.after(collector.stop);
  run("lab", "--out", site);
  const paths = ["", ...fs.readdirSync(`${site}/app`).map((name) => `app/${name}`)];
  assert.ok(paths.some((path) => path.endsWith(".wasm")));
  const sizes = await Promise.all(paths.map((path) => compressedSize(`${collector.url}/${path}`)));
  const size = sizes.reduce((sum, size) => sum + size);
  context.diagnostic(`the app: ${size} bytes`);
  assert.ok(size <= 600_000, `the app is ${size} bytes`);

  let script = paths.find((path) => path.endsWith(".js"));
  const named = async (kind) =>
    `app/${new RegExp(`analyst-\\w+\\.${kind}`).exec(await (await fetch(`${collector.url}/${script}`)).text())}`;
  script = await named("js");
  const more =
    (await compressedSize(`${collector.url}/${script}`)) +
    (await compressedSize(`${collector.url}/${await named("wasm")}`));
  context.diagnostic(`the worker for dropped files: ${more} bytes`);
  assert.ok(more <= 300_000, `the worker is ${more} bytes`);
});
