// The guide for frontend teams, from the script tag to a budget that holds.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "../support/browser.js";
import { Guide } from "../support/guide.js";
import { Lab } from "../support/lab.js";
import { runNginx } from "../support/nginx.js";
import { ROOT, freePort, until, which } from "../support/processes.js";
import { assertFields } from "../support/rig.js";
import { DONE, reply, startSite, stream, words } from "../support/site.js";

/** A chat that knows nothing of firstink. */
const page = (tag) => `<!doctype html><html><head>${tag}<title>chat</title></head><input><button>Send</button><p></p>
  <script>
    document.querySelector("button").onclick = async () => {
      const { body } = await fetch("/v1/chat/completions", { method: "POST" });
      for await (const text of body.pipeThrough(new TextDecoderStream()))
        for (const [, word] of text.matchAll(/"content":"(.*?)"/g)) document.querySelector("p").append(word);
    };
  </script>`;

test("a buffering nginx is found, replayed, failed by a budget, and mended", async (context) => {
  const [app, browser] = [await startSite(), await launch("chromium", { width: 1440, height: 1000 })];
  context.after(() => (app.close(), browser.close()));
  const [collector, edge, front] = [await freePort(), await freePort(), await freePort()];
  const swaps = {
    ":3000": `:${new URL(app.url).port}`,
    ":4747": `:${collector}`,
    ":4748": `:${edge}`,
    ":8080": `:${front}`,
  };
  const guide = new Guide(
    context,
    "frontend",
    { ...swaps, "examples/": `${ROOT}/examples/` },
    {
      FIRSTINK_LISTEN: `127.0.0.1:${collector}`,
      FIRSTINK_EDGE_LISTEN: `127.0.0.1:${edge}`,
      FIRSTINK_COLLECTOR: `http://127.0.0.1:${collector}`,
      CHROME: which("chromium"),
    },
  );
  const lab = new Lab(browser, await guide.serve(guide.command("firstink serve")));
  app.route("/", reply(page(guide.blocks("html")[0])));
  app.route("/v1/chat/completions", stream([100, ...words("word ".repeat(40), 35), DONE]));
  const ask = async (url) => {
    await browser.goto(url);
    await browser.run(async () => {
      await firstink.ready;
      window.measured = new Promise((resolve) => addEventListener("firstink:record", (it) => resolve(it.detail)));
    });
    await browser.click("button");
    return browser.run(async () => [await window.measured, await firstink.flush()][0]);
  };
  const behind = async (location) => {
    const nginx = await runNginx(front, `access_log off; server { listen 127.0.0.1:${front}; ${location} }`);
    context.after(nginx.stop);
    return nginx;
  };

  await ask(app.url);
  assert.match(await guide.run("firstink report"), /wait_ms.*chat +scripted +\*?1 /s);

  await guide.serve(guide.command("firstink edge"));
  const [faulty, mended] = guide.blocks("nginx");
  const nginx = await behind(faulty);
  const held = await ask(nginx.url);
  guide.swaps.REQUEST_ID = held.request_id;
  const joined = async () => (await (await fetch(`${lab.url}/v1/requests/${held.id}`)).json()).records.length === 2;
  await until("the edge's record", joined);
  assert.match(
    await guide.run("firstink diagnose"),
    /network .*█{20}.*Something between edge app and the browser buffers/s,
  );

  await lab.goto(`#/dashboard?request=${held.id}`, ".waterfall .dominant");
  assert.ok(guide.text.includes(`**${await lab.text(".waterfall .play")}**`));
  await browser.click(".waterfall .play");
  await lab.shown(".stage");
  const [replayed] = await lab.play("#pane-A .solo");
  assertFields(replayed, { first_content_ms: [held.first_content_ms - 100, held.first_content_ms + 150] });
  await browser.goto("about:blank");

  assert.match(await guide.run("gate", 1), /\| BROKEN \|/);
  await nginx.stop();
  await behind(mended);
  assert.match(await guide.run("gate"), /\| holds \|/);
  const [{ n }] = await (await fetch(`${lab.url}/v1/report`)).json();
  assert.equal(n, 2, "the builds' records went to the app's own collector");
  guide.assertFollowed();
});
