// `firstink edge --inject`, in front of an app that has no tag.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import zlib from "node:zlib";
import { startEdge } from "../support/firstink.js";
import { until } from "../support/processes.js";
import { CHAT, assertFields, inBrowsers } from "../support/rig.js";
import { DONE, gate, reply, words } from "../support/site.js";

/** The whole app. It keeps `fetch` at once, as the `openai` client does. */
const APP = `const send = fetch;
  window.violations = [];
  // The test itself tries eval in Firefox.
  addEventListener("securitypolicyviolation", ({ blockedURI }) => blockedURI == "eval" || violations.push(blockedURI));
  addEventListener("click", async () => {
    const text = await (await send("${CHAT}", { method: "POST" })).text();
    document.querySelector("p").textContent = [...text.matchAll(/"content":"(.*?)"/g)].map((match) => match[1]).join("");
  });`;
const HASH = `'sha256-${createHash("sha256").update(APP).digest("base64")}'`;

const page = (head = "") => `<!doctype html><html><head><meta charset="utf-8"><link rel="icon" href="/icon">${head}
  <script nonce="apps">${APP}</script><title>茶</title></head><body><button>Ask</button><p></p></body></html>`;

const POLICIES = {
  "no policy": reply(page(), { type: "text/html" }),
  "a nonce and strict-dynamic": reply(page(), {
    headers: { "content-security-policy": "script-src 'nonce-apps' 'strict-dynamic'; connect-src 'self'" },
  }),
  "unsafe-inline, gzipped": reply(zlib.gzipSync(page()), {
    headers: {
      "content-encoding": "gzip",
      "content-security-policy": "default-src 'self'; script-src 'unsafe-inline'",
    },
  }),
  "a hash in a meta element": reply(
    page(`<meta http-equiv="Content-Security-Policy" content="default-src 'self'; script-src ${HASH}">`),
  ),
};

inBrowsers("an injected kit", (rig) => {
  for (const [name, handler] of Object.entries(POLICIES)) {
    test(`measures a page with ${name}, and its record joins the edge's`, async (context) => {
      rig.site.route("/app", handler);
      rig.script(CHAT, [200, ...words("Hello from an app that nobody changed.", 1), DONE]);
      const edge = await startEdge(context, rig.site.url, rig.collector, [
        "--inject",
        "--kit-option",
        `surface=<"${name}">`,
      ]);
      await rig.browser.goto(`${edge.url}/app`);
      await rig.run(() => firstink.ready);
      await rig.browser.click("button");
      await until("the answer", () => rig.run(() => document.querySelector("p").textContent));
      const record = await rig.collector.find(({ surface }) => surface === `<"${name}">`);
      assertFields(record, { outcome: "completed", first_paint_ms: [195, 2500] });
      assert.deepEqual(
        await rig.run(() => [document.title, window.violations, document.querySelectorAll("script[src]").length]),
        ["茶", [], 0],
      );
      assertFields(await rig.collector.waterfall(record.id, 2), { "records.1.hop": "edge" });
    });
  }

  if (rig.engine !== "chromium") return;

  test("a page streams on, and what is no page or allows no script stays as it is", async (context) => {
    const [edge, held] = [await startEdge(context, rig.site.url, rig.collector, ["--inject"]), gate()];
    rig.script("/slow", ["<!-- <head> --><!DOCTYPE html><ti", 20, "tle>\xff</title>", held, "<p>end"], {
      headers: { "content-type": "text/html" },
    });
    const reader = (await fetch(`${edge.url}/slow`)).body.pipeThrough(new TextDecoderStream()).getReader();
    let html = "";
    while (!html.includes("</title>")) html += (await reader.read()).value;
    assert.match(
      html,
      /^<!-- <head> --><!DOCTYPE html><script src="\/__firstink\/firstink.js" nonce="\w+"><\/script><title>\xff</,
    );
    held.open();

    for (const [body, headers] of [
      ["<li>a fragment</li>"],
      [page(), { "content-security-policy": "default-src 'none'" }],
      [page(), { "content-disposition": "attachment" }],
    ]) {
      rig.site.route("/other", reply(body, { headers }));
      assert.equal(await (await fetch(`${edge.url}/other`)).text(), body);
    }
    const foreign = await fetch(`${edge.url}/__firstink/v1/beacon`, {
      method: "POST",
      body: "[]",
      headers: { origin: "https://other.example" },
    });
    assert.equal(foreign.status, 403);
  });
});
