// The sizes of the kit and the app, as the collector sends them. A commit may raise a figure in size.json, with its reason.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { test } from "node:test";
import { startFirstink } from "./support/firstink.js";

/**
 * Three parts miss their budgets, as docs/figures.md says: the loader, the script tag in all, and the worker.
 * Their figures here keep them from growing unnoticed.
 */
const { worker: WORKER, ...KIT } = JSON.parse(fs.readFileSync(new URL("size.json", import.meta.url)));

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

  for (const [name, most] of Object.entries(KIT)) {
    const size = await (name.endsWith(".js") ? part(name) : inAll());
    context.diagnostic(`${name}: ${size} bytes`);
    assert.ok(size <= most, `${name} is ${size} bytes; size.json allows ${most}`);
  }
});

test("the lab's first load is within 600 KB, and the worker for dropped files has not grown", async (context) => {
  const collector = await startFirstink();
  context.after(collector.stop);
  /** The path of the file that another file names. */
  const namedIn = async (path, stem, extension) => {
    const text = await (await fetch(`${collector.url}/${path}`)).text();
    return `app/${new RegExp(`${stem}-\\w+\\.${extension}`).exec(text)}`;
  };
  const sizeOf = async (name, loadedBy, ...morePaths) => {
    const script = await namedIn(loadedBy, name, "js");
    const paths = [script, await namedIn(script, name, "wasm"), ...morePaths];
    const sizes = await Promise.all(paths.map((path) => compressedSize(`${collector.url}/${path}`)));
    const size = sizes.reduce((sum, size) => sum + size);
    context.diagnostic(`${name}: ${size} bytes`);
    return size;
  };
  const app = await namedIn("", "app", "js");
  assert.ok((await sizeOf("app", "", "", await namedIn("", "app", "css"))) <= 600_000);
  assert.ok((await sizeOf("dashboard", app)) <= 300_000);
  assert.ok((await sizeOf("analyst", app)) <= WORKER);
});
